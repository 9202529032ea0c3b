/* postgresql_uri.h: from a URI and properties of Java's PostgreSQL driver to libpq's connection settings. */
#ifndef CN_SQL_POSTGRESQL_URI_H
#define CN_SQL_POSTGRESQL_URI_H

#include "base/options.h"

/* In an arena. */
typedef struct {
    cn_options keywords; /* libpq's */
    const char *time_zone;
    const char *search_path; /* or NULL */
} cn_postgresql_settings;

/* `address` is what follows "jdbc:postgresql:". Its parameters win over `properties`, and those that libpq has no
 * counterpart for are ignored. */
CN_CHECKED cenote_status cn_postgresql_settings_of(const char *address, const cn_options *properties, cn_arena *arena,
                                                   cn_postgresql_settings *out, cenote_error *err);

#endif
