/* predicate.h: the inside of cenote_predicate. It is immutable and counted, and keeps its parts alive. */
#ifndef CN_API_PREDICATE_H
#define CN_API_PREDICATE_H

#include "api/api.h"
#include "column/expression.h"

struct cenote_predicate {
    const cn_expression *expression;
    cenote_predicate **parts;
    size_t part_count;
    unsigned depth; /* of handles within handles, which closing recurses through */
    cn_arena arena;
    atomic_size_t references;
};

#endif
