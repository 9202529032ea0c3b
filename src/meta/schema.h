/* schema.h: a table's columns, keys and options, as kept in schema/schema-<id>. A schema lives in an arena. */
#ifndef CN_META_SCHEMA_H
#define CN_META_SCHEMA_H

#include "column/type.h"
#include "meta/site.h"

#include <jansson.h>

#define CN_SCHEMA_VERSION 3

typedef struct {
    int32_t version;
    int64_t id;
    const cn_type *type; /* a NOT NULL ROW, with field ids */
    int32_t highest_field_id;
    cn_names partition_keys, primary_keys;
    cn_options options;  /* with the defaults of versions 1 and 2 written out */
    const char *comment; /* or NULL */
    int64_t time_ms;
} cn_schema;

/* What a user gives to create a table. */
typedef struct {
    const cn_type *type; /* a ROW; any field ids are ignored */
    cn_names partition_keys, primary_keys;
    const cenote_option *options; /* may be NULL; `primary-key` and `partition` here stand for the two lists */
    const char *comment;          /* or NULL */
    bool is_for_others;           /* a server's client will use it, so Cenote's own refusals do not apply */
} cn_table_definition;

/* Schema 0 of a new table, sharing nothing with the definition: ids are assigned as Java does and key columns become
 * NOT NULL. A definition that Java would reject is CENOTE_INVALID, and one that Cenote refuses CENOTE_UNSUPPORTED. */
CN_CHECKED cenote_status cn_schema_define(const cn_table_definition *definition, int64_t now_ms, cn_arena *arena,
                                          cn_schema *out, cenote_error *err);
/* The steps of a definition that a change to a schema repeats. The first gives a new field and all inside it the ids
 * after `last_id`. The last takes keys from options, makes key columns NOT NULL and rejects what Java would. */
CN_CHECKED cenote_status cn_field_number(cn_field *field, int32_t *last_id, cn_arena *arena, cenote_error *err);
CN_CHECKED cenote_status cn_field_check_default(const cn_field *field, cenote_error *err);
CN_CHECKED cenote_status cn_schema_settle(cn_schema *schema, cn_arena *arena, cenote_error *err);

CN_CHECKED cenote_status cn_schema_parse(cn_bytes json, cn_arena *arena, cn_schema *out, cenote_error *err);
/* Appends the file's content, as the current version. */
CN_CHECKED cenote_status cn_schema_format(const cn_schema *schema, cn_buffer *out, cenote_error *err);
/* Whether both differ at most in their time of creation, so that files written by one are right under the other. */
CN_CHECKED cenote_status cn_schemas_equal(const cn_schema *a, const cn_schema *b, bool *out, cenote_error *err);
/* The `fields` array of a schema to and from a NOT NULL ROW. The JSON is a new reference, or NULL without memory. */
CN_CHECKED cenote_status cn_fields_from_json(const json_t *fields, cn_arena *arena, const cn_type **out,
                                             cenote_error *err);
json_t *cn_fields_to_json(const cn_type *row);

/* Both are CENOTE_NOT_FOUND if there is none. List the ids with cn_site_list_ids(site, "schema", ...). */
CN_CHECKED cenote_status cn_schema_load(const cn_site *site, int64_t id, cn_arena *arena, cn_schema *out,
                                        cenote_error *err);
CN_CHECKED cenote_status cn_schema_latest(const cn_site *site, cn_arena *arena, cn_schema *out, cenote_error *err);
/* Creates the schema's file, with the outcomes of cn_store_create. */
CN_CHECKED cenote_status cn_schema_create(const cn_site *site, const cn_schema *schema, cenote_error *err);

#endif
