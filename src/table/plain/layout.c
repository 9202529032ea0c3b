/* layout.c: finds partitions in the catalog or a directory level at a time, and lists their files in parallel. */
#include "table/plain/layout.h"

#include "base/pool.h"
#include "base/utf8.h"
#include "column/java_text.h"
#include "column/type_text.h"
#include "column/value_text.h"
#include "format/text/cell.h"

typedef struct {
    const cn_table *table;
    const cn_predicate *filter;
    bool only_values;
    cn_arena *arena;
    cn_stats *known; /* of the partition at hand: a value for each level entered, and unknown below */
    CN_VEC(cn_plain_partition) found;
    cn_arena *file_arenas;
} search;

static void search_clear(search *self) {
    for (size_t i = 0; self->file_arenas && i < self->found.count; i++)
        cn_arena_adopt(self->arena, &self->file_arenas[i]);
    free(self->found.items);
}

static bool is_hidden(const char *name) { return *name == '.' || *name == '_'; }

static cenote_status has_only_values(const cn_table *table, bool *out, cenote_error *err) {
    return cn_options_bool(&table->config.options, "format-table.partition-path-only-value", false, out, err);
}

cenote_status cn_plain_partition_value(const cn_table_config *config, size_t column, const char *text, cn_value *out,
                                       cenote_error *err) {
    const cn_field *field = &config->partition.type->fields[column];
    *out = (cn_value){.bytes = cn_bytes_of(text), .is_null = strcmp(text, config->default_partition_name) == 0};
    if (out->is_null) return CENOTE_OK;
    if (cn_type_layout(field->type) == CN_LAYOUT_FIXED ? cn_java_parse(field->type, cn_bytes_of(text), out)
                                                       : cn_utf8_valid_size(out->bytes) == out->bytes.size)
        return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "'%s' is not a value of the partition column %s %s",
                   cn_text_excerpt(cn_bytes_of(text)).text, field->name, cn_type_name(field->type).text);
}

cenote_status cn_plain_directory(const cn_table *table, const cn_options *spec, cn_arena *arena, const char **out,
                                 cenote_error *err) {
    bool only_values;
    CN_AUTO(cn_buffer) name = {0};
    CN_TRY(has_only_values(table, &only_values, err));
    CN_TRY(cn_partition_name(&table->config, spec, only_values, &name, err));
    for (size_t i = 0; i < table->config.partition.count; i++) {
        const char *column = table->config.partition.type->fields[i].name, *value = cn_options_text(spec, column, "");
        bool is_null = strcmp(value, table->config.default_partition_name) == 0;
        if (only_values ? !*value || (is_hidden(value) && !is_null) : is_hidden(column))
            return cn_fail(err, CENOTE_INVALID, "the directory of the partition %s=%s would be hidden", column, value);
    }
    CN_SET(*out, cn_arena_printf(arena, "%s%s%s", table->site.root, name.size ? "/" : "", cn_buffer_text(&name)), err);
    return CENOTE_OK;
}

/* Sets the value of one level, and says whether a partition below it can match. */
static cenote_status enter(search *self, size_t level, const char *text, bool *may_match, cenote_error *err) {
    const cn_table_config *config = &self->table->config;
    cn_value value;
    CN_TRY(cn_plain_partition_value(config, level, text, &value, err));
    self->known[level] = (cn_stats){value, value, value.is_null};
    for (size_t i = level + 1; i < config->partition.count; i++)
        self->known[i] = (cn_stats){CN_NULL_VALUE, CN_NULL_VALUE, -1};
    *may_match = !self->filter || cn_predicate_may_match(self->filter, self->known, 1);
    return CENOTE_OK;
}

static cenote_status add_partition(search *self, cn_options spec, const char *directory, cenote_error *err) {
    const cn_column_set *columns = &self->table->config.partition;
    cn_value *values;
    CN_NEW(values, self->arena, columns->count, err);
    for (size_t i = 0; i < columns->count; i++) values[i] = self->known[i].min;
    if (self->filter && !cn_predicate_test(self->filter, values)) return CENOTE_OK;
    CN_AUTO(cn_buffer) row = {0};
    cn_row_encode(columns->type, values, &row);
    CN_TRY(cn_buffer_check(&row, err));
    cn_plain_partition partition = {.spec = spec, .row.size = row.size, .directory = directory};
    CN_SET(partition.row.data, cn_arena_copy(self->arena, row.data, row.size), err);
    return CN_VEC_PUSH(&self->found, partition, err);
}

/* In place. As in Hive, a "%" that starts no escape stands for itself. */
static char *unescape(char *text) {
    char *to = text;
    for (const char *from = text; *from; from++) {
        int high = *from == '%' ? cn_hex_digit((uint8_t)from[1]) : -1;
        int low = high < 0 ? -1 : cn_hex_digit((uint8_t)from[2]);
        bool is_escape = low >= 0 && (high || low);
        *to++ = (char)(is_escape ? high * 16 + low : *from);
        from += is_escape ? 2 : 0;
    }
    *to = '\0';
    return text;
}

/* The value that a directory's name gives to the column, or NULL if it is no partition of it. Changes `name`. */
static const char *value_of_name(const search *self, const char *column, char *name) {
    if (self->only_values)
        return is_hidden(name) && strcmp(name, self->table->config.default_partition_name) != 0 ? NULL : unescape(name);
    if (is_hidden(name)) return NULL;
    char *key = strsep(&name, "=");
    return name && *name && strcmp(unescape(key), column) == 0 ? unescape(name) : NULL;
}

static cenote_status walk(search *self, size_t level, cn_options spec, const char *directory, cenote_error *err) {
    const cn_column_set *columns = &self->table->config.partition;
    if (level == columns->count) return add_partition(self, spec, directory, err);
    const char *column = columns->type->fields[level].name;
    cn_listing children;
    CN_TRY(cn_store_list(self->table->site.store, directory, false, self->arena, &children, err));
    for (const cn_entry *child = children.items; child < children.items + children.count; child++) {
        char *name, *path;
        CN_SET(name, cn_arena_text(self->arena, child->name), err);
        const char *text = child->is_directory ? value_of_name(self, column, name) : NULL;
        if (!text) continue;
        bool may_match;
        CN_SET(path, cn_arena_printf(self->arena, "%s/%s", directory, child->name), err);
        CN_TRY(cn_context(enter(self, level, text, &may_match, err), err, "%s", path));
        if (!may_match) continue;
        cn_options deeper = {0};
        CN_TRY(cn_options_set_all(&deeper, self->arena, spec.items, err));
        CN_TRY(cn_options_set(&deeper, self->arena, column, text, err));
        CN_TRY(walk(self, level + 1, deeper, path, err));
    }
    return CENOTE_OK;
}

cenote_status cn_plain_check_location(const cn_partition *partition, const char *directory, cenote_error *err) {
    if (!partition->location || strcmp(partition->location, directory) == 0) return CENOTE_OK;
    return cn_fail(err, CENOTE_UNSUPPORTED,
                   "a partition with a path of its own is not supported: the catalog has moved %s", directory);
}

static cenote_status ask_catalog(search *self, cenote_error *err) {
    const cn_table *table = self->table;
    cn_partitions listed;
    CN_TRY(table->ledger->list_partitions(table->ledger, self->arena, &listed, err));
    for (const cn_partition *partition = listed.items; partition < listed.items + listed.count; partition++) {
        const char *directory;
        bool may_match = true;
        CN_TRY(cn_plain_directory(table, &partition->spec, self->arena, &directory, err));
        for (size_t i = 0; may_match && i < table->config.partition.count; i++) {
            const char *text = cn_options_text(&partition->spec, table->config.partition.type->fields[i].name, "");
            CN_TRY(cn_context(enter(self, i, text, &may_match, err), err, "the catalog's partitions"));
        }
        size_t count = self->found.count;
        if (may_match) CN_TRY(add_partition(self, partition->spec, directory, err));
        if (self->found.count > count) CN_TRY(cn_plain_check_location(partition, directory, err));
    }
    return CENOTE_OK;
}

static cenote_status list_files(void *argument, size_t index, cenote_error *err) {
    const search *self = argument;
    cn_plain_partition *partition = &self->found.items[index];
    cn_listing all;
    CN_TRY(cn_store_list(self->table->site.store, partition->directory, true, &self->file_arenas[index], &all, err));
    partition->files.items = all.items;
    for (size_t i = 0; i < all.count; i++) {
        const char *name = all.items[i].name;
        if (!is_hidden(name) && !strstr(name, "/.") && !strstr(name, "/_"))
            all.items[partition->files.count++] = all.items[i];
    }
    return CENOTE_OK;
}

cenote_status cn_plain_list(const cn_table *table, const cn_predicate *filter, cn_arena *arena,
                            cn_plain_partitions *out, cenote_error *err) {
    CN_AUTO(search) self = {.table = table, .filter = filter, .arena = arena};
    CN_TRY(has_only_values(table, &self.only_values, err));
    CN_NEW(self.known, arena, table->config.partition.count, err);
    CN_TRY(table->ledger->list_partitions && table->config.partition.count
               ? ask_catalog(&self, err)
               : walk(&self, 0, (cn_options){0}, table->site.root, err));
    CN_NEW(self.file_arenas, arena, self.found.count, err);
    CN_TRY(cn_parallel_for(table->site.context, self.found.count, list_files, &self, err));
    out->count = self.found.count;
    CN_SET(out->items, cn_arena_copy(arena, self.found.items, out->count * sizeof *out->items), err);
    return CENOTE_OK;
}

cenote_status cn_plain_count_partitions(const cn_table *table, cn_arena *arena, cn_partitions *out, cenote_error *err) {
    cn_plain_partitions found;
    CN_TRY(cn_plain_list(table, NULL, arena, &found, err));
    CN_NEW(out->items, arena, found.count, err);
    out->count = found.count;
    for (size_t p = 0; p < found.count; p++) {
        cn_listing files = found.items[p].files;
        cn_partition *total = &out->items[p];
        *total =
            (cn_partition){found.items[p].spec, CN_ABSENT, 0, (int64_t)files.count, CN_ABSENT, CN_ABSENT, false, NULL};
        for (size_t i = 0; i < files.count; i++) {
            total->size_bytes += (int64_t)files.items[i].size_bytes;
            total->last_creation_ms = CN_MAX(total->last_creation_ms, files.items[i].modified_ms);
        }
    }
    return CENOTE_OK;
}
