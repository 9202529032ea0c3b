/* remote_ops.h: what only a catalog server has. JSON is in the forms of the REST protocol; a slot borrows what it is
 * given, and what it returns is a new reference. */
#ifndef CN_CATALOG_REMOTE_OPS_H
#define CN_CATALOG_REMOTE_OPS_H

#include "catalog/identifier.h"
#include "cenote/catalog.h"
#include "store/credential_source.h"

#include <jansson.h>

typedef enum { CN_OBJECT_VIEW, CN_OBJECT_FUNCTION } cn_object_kind;

/* A view or a function. `name.table` is its own name. */
typedef struct {
    cn_object_kind kind;
    cn_identifier name;
} cn_object;

typedef struct {
    /* As cenote_catalog_request. */
    cenote_status (*request)(cenote_catalog *self, const char *method, const char *target, const char *body,
                             cn_buffer *reply, cenote_error *err);
    cenote_status (*load_database)(cenote_catalog *self, const char *database, cn_arena *arena, cn_options *out,
                                   cenote_error *err);
    /* A NULL value removes its key. */
    cenote_status (*alter_database)(cenote_catalog *self, const char *database, const cenote_option *changes,
                                    cenote_error *err);

    /* Sorted. */
    cenote_status (*list_objects)(cenote_catalog *self, cn_object_kind kind, const char *database, cn_arena *arena,
                                  cn_names *out, cenote_error *err);
    cenote_status (*create_object)(cenote_catalog *self, const cn_object *object, json_t *definition,
                                   cenote_error *err);
    cenote_status (*load_object)(cenote_catalog *self, const cn_object *object, json_t **out, cenote_error *err);
    cenote_status (*alter_object)(cenote_catalog *self, const cn_object *object, json_t *changes, cenote_error *err);
    cenote_status (*drop_object)(cenote_catalog *self, const cn_object *object, cenote_error *err);
    cenote_status (*rename_view)(cenote_catalog *self, const cn_identifier *from, const cn_identifier *to,
                                 cenote_error *err);

    /* The table's data token. It sends nothing yet. */
    cenote_status (*open_credentials)(cenote_catalog *self, const cn_identifier *table, cenote_credential_source **out,
                                      cenote_error *err);
} cn_remote_ops;

#endif
