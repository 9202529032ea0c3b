/* identifier.h: the name of a table, a branch of it or one of its system tables. Identifiers live in an arena.
 * I1. No part is blank, "." or "..", or holds "/" or a control character. */
#ifndef CN_CATALOG_IDENTIFIER_H
#define CN_CATALOG_IDENTIFIER_H

#include "base/arena.h"

#define CN_DEFAULT_DATABASE "default"

typedef struct {
    const char *database; /* NULL for a table known by its path; `table` is then that store path */
    const char *table;
    const char *branch;       /* NULL for main */
    const char *system_table; /* or NULL */
} cn_identifier;

/* With a database, `name` is the object as it is. Without one it is text, which may leave out `default_database`. */
CN_CHECKED cenote_status cn_identifier_parse(const char *database, const char *name, const char *default_database,
                                             cn_arena *arena, cn_identifier *out, cenote_error *err);
/* From a location as a user gave it. A "$" in its last part starts a suffix if `with_suffixes` is set. */
CN_CHECKED cenote_status cn_identifier_of_location(const char *location, bool with_suffixes, cn_arena *arena,
                                                   cn_identifier *out, cenote_error *err);
/* Copies the parts into the arena. */
CN_CHECKED cenote_status cn_identifier_keep(cn_identifier *identifier, cn_arena *arena, cenote_error *err);
CN_CHECKED cenote_status cn_identifier_set_branch(cn_identifier *identifier, const char *branch, cenote_error *err);

/* I1 for one name. `kind` is for the message. */
CN_CHECKED cenote_status cn_identifier_check_part(const char *kind, const char *name, cenote_error *err);
/* Refuses a branch or a system table. `action` is for the message: "create", "drop"... */
CN_CHECKED cenote_status cn_identifier_check_plain(const cn_identifier *identifier, const char *action,
                                                   cenote_error *err);

/* "db.table" or the path, for messages; cut short if need be. */
typedef struct {
    char text[400];
} cn_identifier_label;
cn_identifier_label cn_identifier_name(const cn_identifier *identifier);

#endif
