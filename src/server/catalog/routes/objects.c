/* objects.c: listing, renaming and dropping, which are alike for tables, views and functions.
 * A name is listed for whoever has access to the object or LIST on its database. Details need the former. */
#include "server/catalog/routes/handlers.h"

#include <strings.h>

typedef struct {
    const char *names_field, *details_field, *pattern_parameter;
    cn_access_set to_create;
} kind_words;

static bool is_table(const cn_serve_call *call) { return strcmp(call->kind, CN_KIND_TABLE) == 0; }

static kind_words words_of(const cn_serve_call *call) {
    if (is_table(call)) return (kind_words){"tables", "tableDetails", "tableNamePattern", CN_MAY_CREATE_TABLE};
    if (strcmp(call->kind, CN_KIND_VIEW) == 0)
        return (kind_words){"views", "viewDetails", "viewNamePattern", CN_MAY_CREATE_VIEW};
    return (kind_words){"functions", "functionDetails", "functionNamePattern", CN_MAY_CREATE_FUNCTION};
}

typedef enum { AS_NAMES, AS_DETAILS, AS_IDENTIFIERS } listing_form;

static cenote_status add_objects(cn_serve_call *call, const cn_database_row *database, listing_form form, cn_page *page,
                                 cenote_error *err) {
    cn_name_pattern pattern;
    cn_object_rows rows;
    CN_TRY(
        cn_name_pattern_parse(cn_serve_parameter(call, words_of(call).pattern_parameter), call->arena, &pattern, err));
    CN_TRY(cn_warehouse_objects(call->server, database->name, call->kind, call->arena, &rows, err));
    bool sees_all = form != AS_DETAILS && (cn_rights_on_database(&call->rights, database) & CN_MAY_LIST);
    for (const cn_object_row *row = rows.items; row < rows.items + rows.count; row++) {
        if (!cn_name_pattern_matches(pattern, row->name)) continue;
        if (!sees_all && !cn_rights_on_object(&call->rights, database, row)) continue;
        /* No name holds a slash, so these keys are unique. */
        const char *key =
            form == AS_IDENTIFIERS ? cn_arena_printf(call->arena, "%s/%s", row->database, row->name) : row->name;
        CN_TRY(cn_page_add(page, key, row, err));
    }
    return CENOTE_OK;
}

/* A table whose schema cannot be read is passed over, so that it does not hide the others. */
static cenote_status load_if_of_type(cn_serve_call *call, const cn_object_row *row, cn_arena *arena, cn_schema *schema,
                                     bool *is_wanted, cenote_error *err) {
    CN_AUTO(cn_served_table) table = {0};
    cenote_status status = cn_served_table_open(call->server, row, NULL, arena, &table, err);
    if (status == CENOTE_OK) status = cn_served_schema(&table, row, arena, schema, err);
    const char *type = cn_serve_parameter(call, "tableType");
    *is_wanted =
        status == CENOTE_OK && (!type || strcasecmp(type, cn_options_text(&schema->options, "type", "table")) == 0);
    return status == CENOTE_IO || status == CENOTE_NO_MEMORY ? status : CENOTE_OK;
}

static cenote_status render_name(cn_serve_call *call, const cn_page_entry *entry, json_t **out, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    cn_schema schema;
    bool is_wanted = true;
    if (is_table(call) && cn_serve_parameter(call, "tableType"))
        CN_TRY(load_if_of_type(call, entry->item, &scratch, &schema, &is_wanted, err));
    if (is_wanted) CN_SET(*out, json_string(entry->key), err);
    return CENOTE_OK;
}

static cenote_status render_details(cn_serve_call *call, const cn_page_entry *entry, json_t **out, cenote_error *err) {
    const cn_object_row *row = entry->item;
    if (!is_table(call)) {
        CN_SET(*out, cn_serve_document_json(row), err);
        return CENOTE_OK;
    }
    CN_AUTO(cn_arena) scratch = {0};
    cn_schema schema;
    bool is_wanted;
    CN_TRY(load_if_of_type(call, row, &scratch, &schema, &is_wanted, err));
    return is_wanted ? cn_serve_table_json(call, row, row->name, &schema, out, err) : CENOTE_OK;
}

static cenote_status render_identifier(cn_serve_call *call, const cn_page_entry *entry, json_t **out,
                                       cenote_error *err) {
    (void)call;
    const cn_object_row *row = entry->item;
    CN_SET(*out, cn_rest_identifier_to_json(row->database, row->name), err);
    return CENOTE_OK;
}

static cenote_status list_in_database(cn_serve_call *call, listing_form form, cn_page *page, cenote_error *err) {
    CN_TRY(cn_rights_load_all(call->state, &call->user, &call->rights, err));
    CN_TRY(add_objects(call, &call->database, form, page, err));
    return cn_page_reply(call, page, err);
}

cenote_status cn_serve_list_names(cn_serve_call *call, cenote_error *err) {
    CN_AUTO(cn_page) page = {words_of(call).names_field, .render = render_name};
    return list_in_database(call, AS_NAMES, &page, err);
}

cenote_status cn_serve_list_details(cn_serve_call *call, cenote_error *err) {
    CN_AUTO(cn_page) page = {words_of(call).details_field, .render = render_details};
    return list_in_database(call, AS_DETAILS, &page, err);
}

cenote_status cn_serve_list_everywhere(cn_serve_call *call, cenote_error *err) {
    CN_AUTO(cn_page) page = {words_of(call).names_field, .render = render_identifier};
    cn_name_pattern pattern;
    cn_database_rows databases;
    CN_TRY(cn_name_pattern_parse(cn_serve_parameter(call, "databaseNamePattern"), call->arena, &pattern, err));
    CN_TRY(cn_warehouse_databases(call->server, call->arena, &databases, err));
    CN_TRY(cn_rights_load_all(call->state, &call->user, &call->rights, err));
    for (size_t i = 0; i < databases.count; i++)
        if (cn_name_pattern_matches(pattern, databases.items[i].name))
            CN_TRY(add_objects(call, &databases.items[i], AS_IDENTIFIERS, &page, err));
    return cn_page_reply(call, &page, err);
}

cenote_status cn_serve_rename_object(cn_serve_call *call, cenote_error *err) {
    cn_identifier source, destination;
    CN_TRY(cn_serve_identifier(call, "source", &source, err));
    CN_TRY(cn_serve_identifier(call, "destination", &destination, err));
    /* Moving it out of a database takes it from those who have rights in there, and gives it to others. */
    bool moves = strcmp(source.database, destination.database) != 0;
    CN_TRY(cn_serve_enter_object(call, source, CN_MAY_ALTER | (moves ? CN_MAY_DROP | CN_MAY_GRANT : 0), err));
    CN_TRY(cn_serve_enter_database(call, destination.database, moves ? words_of(call).to_create : 0, err));
    cn_state_lock lock;
    CN_AUTO(cn_state_hold) hold = NULL;
    cn_object_row row;
    CN_TRY(cn_serve_claim_name(call, &destination, &lock, &hold, err));
    CN_TRY(cn_object_find(call->state, (cn_object_row){.id = call->object.id}, call->arena, &row, err));
    if (!row.id || strcmp(row.database, source.database) != 0 || strcmp(row.name, source.table) != 0)
        return cn_serve_fail_object(call, CENOTE_NOT_FOUND, &source, err);
    row.database = destination.database;
    row.name = destination.table;
    return cn_object_rename(call->state, &row, call->user.name, err);
}

cenote_status cn_serve_drop_object(cn_serve_call *call, cenote_error *err) {
    return cn_warehouse_drop_object(call->server, &call->object, err);
}
