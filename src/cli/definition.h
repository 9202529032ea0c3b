/* definition.h: the flags that define a table, which `create` and `write --create` share. */
#ifndef CN_CLI_DEFINITION_H
#define CN_CLI_DEFINITION_H

#include "cli/session.h"

extern const cn_flag cn_definition_flags[];

/* Creates the table that the first operand names, with its database, and makes it the session's. Its columns are those
 * of `schema` if that is not NULL, else of --schema. */
CN_CLI_CHECKED cenote_status cn_definition_create(cn_session *session, const struct ArrowSchema *schema,
                                                  uint64_t flags);

#endif
