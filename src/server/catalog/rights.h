/* rights.h: what one user may do.
 * I1. Nothing is allowed unless the user is an admin, owns the thing or its database, or has a grant that covers it.
 * I2. Grants name ids, so they follow a rename and never pass to a later thing of the same name. */
#ifndef CN_SERVER_CATALOG_RIGHTS_H
#define CN_SERVER_CATALOG_RIGHTS_H

#include "base/map.h"
#include "server/catalog/state/names.h"
#include "server/catalog/state/users.h"

/* A sum of these. UPDATE brings SELECT, and any access to a thing brings DESCRIBE. */
typedef unsigned cn_access_set;
enum {
    CN_MAY_DESCRIBE = 1 << 0,
    CN_MAY_LIST = 1 << 1,
    CN_MAY_SELECT = 1 << 2,
    CN_MAY_UPDATE = 1 << 3,
    CN_MAY_ALTER = 1 << 4,
    CN_MAY_DROP = 1 << 5,
    CN_MAY_CREATE_DATABASE = 1 << 6,
    CN_MAY_CREATE_TABLE = 1 << 7,
    CN_MAY_CREATE_VIEW = 1 << 8,
    CN_MAY_CREATE_FUNCTION = 1 << 9,
    CN_MAY_GRANT = 1 << 10,
    CN_MAY_ALL = (1 << 11) - 1,
};
/* Of the protocol's word, such as "SELECT"; 0 for any other text. */
cn_access_set cn_access_named(const char *name);
/* The word for the first in the set. */
const char *cn_access_name(cn_access_set set);

/* The resource types that are not kinds of object. The two "_ALL" cover everything inside. */
#define CN_TYPE_CATALOG "CATALOG"
#define CN_TYPE_CATALOG_ALL "CATALOG_ALL"
#define CN_TYPE_DATABASE "DATABASE"
#define CN_TYPE_DATABASE_ALL "DATABASE_ALL"

/* All-zero is empty. */
typedef struct {
    const cn_user *user;
    cn_map ids;
    struct cn_granted *granted; /* by the number of an id */
} cn_rights;
void cn_rights_clear(cn_rights *rights);

/* Loads the grants on the catalog and on those two ids, either of which may be NULL. */
CN_CHECKED cenote_status cn_rights_load(cn_state *state, const cn_user *user, const char *database_id,
                                        const char *object_id, cn_rights *out, cenote_error *err);
CN_CHECKED cenote_status cn_rights_load_all(cn_state *state, const cn_user *user, cn_rights *out, cenote_error *err);

cn_access_set cn_rights_on_catalog(const cn_rights *rights);
cn_access_set cn_rights_in_catalog(const cn_rights *rights);
cn_access_set cn_rights_on_database(const cn_rights *rights, const cn_database_row *database);
cn_access_set cn_rights_in_database(const cn_rights *rights, const cn_database_row *database);
cn_access_set cn_rights_on_object(const cn_rights *rights, const cn_database_row *database,
                                  const cn_object_row *object);
/* A database is also seen by whoever has access to something in it. */
CN_CHECKED cenote_status cn_rights_see_database(cn_state *state, const cn_rights *rights,
                                                const cn_database_row *database, bool *out, cenote_error *err);

#endif
