/* json_shape.h: what the values at one place in JSON rows have looked like, and the type that holds them all.
 * Values of different kinds, and objects that never have a key, are kept as JSON text in a STRING. */
#ifndef CN_FORMAT_TEXT_JSON_SHAPE_H
#define CN_FORMAT_TEXT_JSON_SHAPE_H

#include "base/map.h"
#include "format/text/columns.h"
#include "format/text/json_lex.h"

/* All-zero has seen nothing. */
typedef struct cn_json_shape {
    cn_evidence scalars;
    struct cn_json_shape *element; /* NULL until an array is seen */
    bool has_objects;
    bool is_map; /* the objects have too many keys to be a ROW; `members` is then empty */
    cn_map keys; /* in the order of their first appearance */
    CN_VEC(struct cn_json_shape) members;
    const cn_type *given; /* a column's type, if the options have it: then only spellings are looked at */
} cn_json_shape;

void cn_json_shape_clear(cn_json_shape *shape);
/* Adds the lexer's next value, which must be an object. */
CN_CHECKED cenote_status cn_json_shape_add_row(cn_json_shape *shape, cn_json_lexer *lexer,
                                               const cn_text_read_options *options, cenote_error *err);
CN_CHECKED cenote_status cn_json_shape_merge(cn_json_shape *shape, const cn_json_shape *other, cenote_error *err);
/* Merges `other` into the member of that key, which may be new. `*member` is valid until the next change. */
CN_CHECKED cenote_status cn_json_shape_merge_member(cn_json_shape *shape, cn_bytes key, const cn_json_shape *other,
                                                    const cn_json_shape **member, cenote_error *err);
/* A nullable type that shares nothing with the shape. */
CN_CHECKED cenote_status cn_json_shape_type(const cn_json_shape *shape, cn_arena *arena, const cn_type **out,
                                            cenote_error *err);

#endif
