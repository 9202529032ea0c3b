/* handlers.h: the handlers, by the file that has them. routes.c says what each may count on. */
#ifndef CN_SERVER_CATALOG_ROUTES_HANDLERS_H
#define CN_SERVER_CATALOG_ROUTES_HANDLERS_H

#include "server/catalog/paging.h"

#define CN_HANDLER(name) cenote_status cn_serve_##name(cn_serve_call *call, cenote_error *err)

/* databases.c */
CN_HANDLER(config);
CN_HANDLER(list_databases);
CN_HANDLER(create_database);
CN_HANDLER(get_database);
CN_HANDLER(alter_database);
CN_HANDLER(drop_database);

/* objects.c: tables, views and functions alike. */
CN_HANDLER(list_names);
CN_HANDLER(list_details);
CN_HANDLER(list_everywhere);
CN_HANDLER(rename_object);
CN_HANDLER(drop_object);

/* tables.c */
CN_HANDLER(create_table);
CN_HANDLER(register_table);
CN_HANDLER(get_table);
CN_HANDLER(get_table_by_id);
CN_HANDLER(alter_table);
CN_HANDLER(replace_table);
CN_HANDLER(rollback_schema);
CN_HANDLER(authorize_query);
CN_HANDLER(get_token);
/* The reply about a table, at the branch of `table`. */
CN_CHECKED cenote_status cn_serve_table_json(cn_serve_call *call, const cn_object_row *row, const char *name,
                                             const cn_schema *schema, json_t **out, cenote_error *err);

/* documents.c: views and functions. */
CN_HANDLER(create_view);
CN_HANDLER(create_function);
CN_HANDLER(get_document);
CN_HANDLER(alter_document);
/* NULL when memory runs out. */
json_t *cn_serve_document_json(const cn_object_row *row);

/* snapshots.c */
CN_HANDLER(commit);
CN_HANDLER(rollback);
CN_HANDLER(latest_snapshot);
CN_HANDLER(list_snapshots);
CN_HANDLER(get_snapshot);

/* history.c */
CN_HANDLER(list_branches);
CN_HANDLER(create_branch);
CN_HANDLER(drop_branch);
CN_HANDLER(forward_branch);
CN_HANDLER(rename_branch);
CN_HANDLER(list_tags);
CN_HANDLER(create_tag);
CN_HANDLER(get_tag);
CN_HANDLER(drop_tag);
CN_HANDLER(list_consumers);
CN_HANDLER(reset_consumer);

/* partitions.c */
CN_HANDLER(list_partitions);
CN_HANDLER(list_named_partitions);
CN_HANDLER(create_partitions);
CN_HANDLER(drop_partitions);
CN_HANDLER(mark_partitions);

/* permissions.c */
CN_HANDLER(list_permissions);
CN_HANDLER(grant);
CN_HANDLER(revoke);

/* users.c */
CN_HANDLER(list_users);
CN_HANDLER(add_user);
CN_HANDLER(rotate_user);
CN_HANDLER(revoke_user);

#endif
