/* input.h: opens the files that a command is given, as its flags describe them. */
#ifndef CN_CLI_INPUT_H
#define CN_CLI_INPUT_H

#include "cli/rejects.h"

/* --input-format, and the flags that override what is detected in text. */
extern const cn_flag cn_input_flags[];

/* Fails unless standard input is named at most once among the operands from `first` on. */
CN_CLI_CHECKED cenote_status cn_input_check(cn_session *session, size_t first);
/* Opens a NULL-ended list of files with the input flags and, where the command has them, --columns, --where and
 * --limit. Text is parsed by the types of `schema`, which may be NULL. */
CN_CLI_CHECKED cenote_status cn_input_open(cn_session *session, const char *const *files,
                                           const struct ArrowSchema *schema, cn_rejects *rejects,
                                           struct ArrowArrayStream *out);
/* The schema of an open stream, which the caller releases. */
CN_CLI_CHECKED cenote_status cn_input_schema(cn_session *session, struct ArrowArrayStream *rows,
                                             struct ArrowSchema *out);

/* For `__attribute__((cleanup))`. Both accept what is all-zero or already released. */
static inline void cn_input_close(struct ArrowArrayStream *rows) {
    if (rows->release) rows->release(rows);
}
static inline void cn_input_release_schema(struct ArrowSchema *schema) {
    if (schema->release) schema->release(schema);
}

#endif
