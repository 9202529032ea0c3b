/* alter.c: cenote_table_alter, from changes given as text to those of meta/schema_change.h. */
#include "history/alter.h"
#include "api/history.h"
#include "column/sql_lexer.h"
#include "column/type_text.h"
#include "meta/option_names.h"

/* Reads "a.`b.c`.d" from `*text`, to its end or to the first of `stops` outside backticks. */
static cenote_status parse_path(const char **text, const char *stops, cn_arena *arena, cn_names *out,
                                cenote_error *err) {
    const char *from = *text;
    char *to;
    bool quoted = false;
    CN_NEW(to, arena, strlen(from) + 1, err);
    CN_NEW(out->items, arena, strlen(from) + 1, err);
    out->items[0] = to;
    out->count = 1;
    for (; *from && (quoted || !strchr(stops, *from)); from++) {
        if (*from == '`' && !(quoted && from[1] == '`')) {
            quoted = !quoted;
        } else if (*from == '.' && !quoted) {
            out->items[out->count++] = ++to;
        } else {
            *to++ = *from;
            from += *from == '`';
        }
    }
    if (quoted) return cn_fail(err, CENOTE_INVALID, "a backtick in '%s' is not closed", *text);
    *text = from;
    return CENOTE_OK;
}

static cenote_status parse_name(const char *text, cn_arena *arena, const char **out, cenote_error *err) {
    cn_names path;
    const char *rest = text;
    CN_TRY(parse_path(&rest, "", arena, &path, err));
    *out = path.items[0];
    if (path.count == 1) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "'%s' must be one name; put it in backticks if the dot is part of it", text);
}

typedef struct {
    cn_schema_change *items;
    size_t count;
    cn_arena *arena;
} change_list;

static cenote_status add_column(cenote_schema_change given, change_list *list, cenote_error *err) {
    cn_schema_change change = {.action = CN_ADD_COLUMN};
    const char *sql = given.value + strspn(given.value, " \t\n");
    const cn_type *row;
    CN_TRY(given.name ? parse_path(&given.name, "", list->arena, &change.path, err)
                      : parse_path(&sql, " \t\n", list->arena, &change.path, err));
    CN_AUTO(cn_buffer) column = {0};
    cn_sql_quote(cn_bytes_of(change.path.items[change.path.count - 1]), '`', &column);
    cn_buffer_printf(&column, " %s", sql + strspn(sql, " \t\n"));
    CN_TRY(cn_buffer_check(&column, err));
    CN_TRY(cn_type_parse_columns(cn_buffer_text(&column), list->arena, &row, err));
    if (row->field_count != 1) return cn_fail(err, CENOTE_INVALID, "'%s' is more than one column", given.value);
    change.type = row->fields->type;
    change.text = row->fields->description;
    list->items[list->count++] = change;
    if (row->fields->default_value)
        list->items[list->count++] =
            (cn_schema_change){CN_UPDATE_COLUMN_DEFAULT, change.path, .text = row->fields->default_value};
    return CENOTE_OK;
}

static cenote_status change_column(cenote_schema_change given, cn_arena *arena, cn_schema_change *out,
                                   cenote_error *err) {
    CN_TRY(parse_path(&given.name, "", arena, &out->path, err));
    switch (given.action) {
    case CENOTE_SET_COMMENT: out->action = CN_UPDATE_COLUMN_COMMENT; return CENOTE_OK;
    case CENOTE_SET_DEFAULT: out->action = CN_UPDATE_COLUMN_DEFAULT; return CENOTE_OK;
    case CENOTE_DROP_COLUMN: out->action = CN_DROP_COLUMN; return CENOTE_OK;
    case CENOTE_RENAME_COLUMN: out->action = CN_RENAME_COLUMN; return parse_name(given.value, arena, &out->text, err);
    case CENOTE_SET_TYPE:
        out->action = CN_UPDATE_COLUMN_TYPE;
        CN_TRY(cn_type_parse(given.value, arena, &out->type, err));
        out->keep_nullability = out->type->nullable;
        return CENOTE_OK;
    case CENOTE_SET_NULLABLE:
        out->action = CN_UPDATE_COLUMN_NULLABILITY;
        out->nullable = strcmp(given.value, "true") == 0;
        if (out->nullable || strcmp(given.value, "false") == 0) return CENOTE_OK;
        return cn_fail(err, CENOTE_INVALID, "nullability is 'true' or 'false', not '%s'", given.value);
    default:
        if (out->path.count > 1) return cn_fail(err, CENOTE_INVALID, "only a top-level column can be moved");
        out->action = CN_UPDATE_COLUMN_POSITION;
        out->move = given.value ? CN_MOVE_AFTER : CN_MOVE_FIRST;
        return given.value ? parse_name(given.value, arena, &out->reference, err) : CENOTE_OK;
    }
}

static cenote_status check_given(const cenote_schema_change *given, cenote_error *err) {
    uint64_t action = given->action;
    if (action < CENOTE_SET_OPTION || action > CENOTE_MOVE_COLUMN)
        return cn_fail(err, CENOTE_INVALID, "%" PRIu64 " is not a cenote_schema_action", action);
    if (!given->name && action != CENOTE_SET_COMMENT && action != CENOTE_ADD_COLUMN)
        return cn_fail(err, CENOTE_INVALID, "this schema change needs a `name`");
    bool needs_value = action == CENOTE_SET_OPTION || action == CENOTE_ADD_COLUMN || action == CENOTE_RENAME_COLUMN ||
                       action == CENOTE_SET_TYPE || action == CENOTE_SET_NULLABLE;
    return needs_value && !given->value ? cn_fail(err, CENOTE_INVALID, "this schema change needs a `value`")
                                        : CENOTE_OK;
}

static cenote_status add_change(const void *user, change_list *list, cenote_error *err) {
    cenote_schema_change given;
    CN_TRY(cn_sized_struct_read(user, "cenote_schema_change", &given, sizeof given, err));
    CN_TRY(check_given(&given, err));
    if (given.action == CENOTE_ADD_COLUMN) return add_column(given, list, err);
    cn_schema_change *change = &list->items[list->count++];
    change->text = given.value;
    if (given.action == CENOTE_SET_OPTION || given.action == CENOTE_UNSET_OPTION) {
        change->action = given.action == CENOTE_SET_OPTION ? CN_SET_OPTION : CN_REMOVE_OPTION;
        change->key = given.name;
        return CENOTE_OK;
    }
    change->action = CN_UPDATE_COMMENT;
    return given.name ? change_column(given, list->arena, change, err) : CENOTE_OK;
}

/* Removing a mistyped option that is stored is no slip. */
static void warn_of_options(const cn_table *table, cn_schema_changes changes) {
    for (const cn_schema_change *change = changes.items; change < changes.items + changes.count; change++)
        if (change->action == CN_SET_OPTION ||
            (change->action == CN_REMOVE_OPTION && !cn_options_text(&table->schema.options, change->key, NULL)))
            cn_warn_of_table_option(table->site.context, change->key);
}

/* A server's table need not have its schemas on the store. */
static cenote_status rehearse(const cenote_table *handle, cn_schema_changes changes, cn_arena *arena,
                              cenote_error *err) {
    const cn_table *table = handle->table;
    const cn_snapshot *latest;
    cn_schema next;
    if (!cn_api_history(handle)->on_server)
        return cn_history_alter(&table->site, NULL, changes, true, arena, &next, err);
    CN_TRY(table->ledger->latest(table->ledger, NULL, arena, &latest, err));
    return cn_schema_apply(&table->schema, changes, latest != NULL, 0, arena, &next, err);
}

cenote_status cenote_table_alter(cenote_table *table, const cenote_schema_change *changes, size_t count, uint64_t flags,
                                 cenote_error *err) {
    CN_REQUIRE(err, table);
    CN_TRY(cn_api_check_flags(flags, CENOTE_DRY_RUN, err));
    CN_AUTO(cn_arena) arena = {0};
    cn_subject subject;
    CN_TRY(cn_api_subject(table, &subject, err));
    if (count == 0) return CENOTE_OK;
    CN_REQUIRE(err, changes);
    change_list list = {.arena = &arena};
    CN_SET(list.items, cn_arena_alloc(&arena, count, 2 * sizeof *list.items), err); /* a column and its default */
    for (size_t i = 0; i < count; i++)
        CN_TRY(add_change((const uint8_t *)changes + i * changes->struct_size, &list, err));
    cn_schema_changes all = {list.items, list.count};
    warn_of_options(table->table, all);
    return flags & CENOTE_DRY_RUN ? rehearse(table, all, &arena, err)
                                  : cn_api_history(table)->alter(&subject, all, err);
}
