/* flags.h: flags as data, and the values that a command line gives them.
 * I1. A value is checked and converted while it is parsed, so looking one up cannot fail.
 * I2. Only a pair may be given more than once. */
#ifndef CN_CLI_FLAGS_H
#define CN_CLI_FLAGS_H

#include "cli/support.h"

typedef enum {
    CN_FLAG_SWITCH,   /* --count */
    CN_FLAG_TEXT,     /* --where EXPR */
    CN_FLAG_OPTIONAL, /* --overwrite, or --overwrite=all */
    CN_FLAG_NUMBER,   /* --limit 10; never negative */
    CN_FLAG_AGE,      /* --older-than 7d; a number of milliseconds */
    CN_FLAG_NAMES,    /* --columns a,`b,c` */
    CN_FLAG_PAIR,     /* --set KEY=VALUE */
} cn_flag_kind;

/* A group of flags is an array that ends at a NULL name. */
typedef struct {
    const char *name;
    cn_flag_kind kind;
    const char *value_name; /* such as "EXPR"; or the only values allowed, as "csv|tsv" */
    const char *help;
} cn_flag;

/* -w, -o, --threads, --help and the like, which every command accepts. */
extern const cn_flag cn_global_flags[];
/* The one-letter form of a global flag, or 0. */
char cn_flag_letter(const cn_flag *flag);

typedef struct cn_given_flag cn_given_flag;

typedef struct {
    cn_cli_heap *heap;
    cn_given_flag *given;
    size_t given_count;
    const char **operands; /* what is not a flag, in order */
    size_t operand_count;
    bool flags_ended; /* by "--" */
} cn_arguments;

/* With room for `word_count` words. */
cn_arguments cn_arguments_new(cn_cli_heap *heap, size_t word_count);
/* Consumes one operand, or one flag and its value, from the NULL-ended `*words`. The flag is global or in one of the
 * NULL-ended `groups`, which may be NULL. */
CN_CLI_CHECKED cenote_status cn_arguments_take(cn_arguments *arguments, const cn_flag *const *groups,
                                               char *const **words, cenote_error *err);

bool cn_flag_given(const cn_arguments *arguments, const char *name);
/* NULL if the flag was not given; "" for an optional value that was left out. */
const char *cn_flag_text(const cn_arguments *arguments, const char *name);
/* 0 if the flag was not given. */
int64_t cn_flag_number(const cn_arguments *arguments, const char *name);
/* Both lists end at NULL, and are NULL if the flag was not given. */
const char *const *cn_flag_names(const cn_arguments *arguments, const char *name);
const cenote_option *cn_flag_pairs(const cn_arguments *arguments, const char *name);

#endif
