/* sample_table.c: the fixture of the metadata and commit tests. */
#include "support/sample_table.h"

#include "base/map.h"
#include "column/type_text.h"
#include "column/value_text.h"
#include "support/memory_store.h"

#define ROOT "/lake/db.db/t"

struct sample_table table;

static void close_store(void) {
    if (!table.memory) return;
    cn_ledger_ref_clear(&table.ledger);
    cn_ledger_ref_clear(&table.direct_ledger);
    faulty_store_clear(&table.faulty);
    cn_store_ref_clear(&table.memory);
    memset(&table.faulty, 0, sizeof table.faulty);
}

int sample_table_tear_down(void **state) {
    close_store();
    return sample_tear_down(state);
}

cenote_status sample_define(const char *columns, const char *options) {
    cn_table_definition definition = {0};
    cn_options parsed = {0};
    cn_names pairs;
    SAMPLE_OK(cn_type_parse_columns(columns, &sample.arena, &definition.type, &sample.error));
    SAMPLE_OK(cn_names_split(options, ';', &sample.arena, &pairs, &sample.error));
    for (size_t i = 0; i < pairs.count; i++) {
        if (!*pairs.items[i]) continue;
        size_t key_size = strcspn(pairs.items[i], "=");
        SAMPLE_OK(cn_options_set(&parsed, &sample.arena, cn_arena_copy(&sample.arena, pairs.items[i], key_size),
                                 pairs.items[i] + key_size + 1, &sample.error));
    }
    definition.options = parsed.items;
    CN_TRY(cn_schema_define(&definition, 1000, &sample.arena, &table.schema, &sample.error));
    return cn_table_config_parse(&table.schema, NULL, &sample.arena, &table.config, &sample.error);
}

void sample_table_create(const char *columns, const char *options) {
    close_store();
    SAMPLE_OK(sample_define(columns, options));
    table.config.commit_min_wait_ms = 0;
    table.memory = memory_store_open(sample.context);
    faulty_store_init(&table.faulty, sample.context, table.memory);
    SAMPLE_OK(cn_site_init(sample.context, table.faulty.store, ROOT, NULL, &sample.arena, &table.site, &sample.error));
    table.direct = table.site;
    table.direct.store = table.memory;
    SAMPLE_OK(cn_store_ledger_open(&table.site, NULL, &table.ledger, &sample.error));
    SAMPLE_OK(cn_store_ledger_open(&table.direct, NULL, &table.direct_ledger, &sample.error));
    SAMPLE_OK(cn_schema_create(&table.direct, &table.schema, &sample.error));
}

static cn_bytes parse_hex(cn_bytes text) {
    uint8_t *bytes = cn_arena_alloc(&sample.arena, text.size / 2, 1);
    for (size_t i = 0; i < text.size / 2; i++)
        bytes[i] = (uint8_t)strtol((char[]){(char)text.data[2 * i], (char)text.data[2 * i + 1], 0}, NULL, 16);
    return (cn_bytes){bytes, text.size / 2};
}

cn_value *sample_values(const cn_type *row, const char *texts) {
    cn_value *values = cn_arena_alloc(&sample.arena, row->field_count, sizeof *values);
    for (size_t i = 0; i < row->field_count; i++) {
        const cn_type *type = row->fields[i].type;
        cn_bytes text = {(const uint8_t *)texts, strcspn(texts, "|")};
        bool is_count =
            cn_type_layout(type) == CN_LAYOUT_FIXED && !cn_type_is_float(type) && type->id != CN_TYPE_DECIMAL;
        texts += text.size + (texts[text.size] == '|');
        if (cn_bytes_equal(text, cn_bytes_of("~")))
            values[i] = CN_NULL_VALUE;
        else if (type->id == CN_TYPE_VARBINARY)
            values[i].bytes = parse_hex(text);
        else if (!is_count || !cn_text_to_int(text, &values[i].integer))
            SAMPLE_OK(cn_value_parse(type, text, &values[i], &sample.error));
    }
    return values;
}

cn_bytes sample_row(const cn_type *row, const char *texts) {
    CN_AUTO(cn_buffer) bytes = {0};
    cn_row_encode(row, sample_values(row, texts), &bytes);
    return (cn_bytes){cn_arena_copy(&sample.arena, bytes.data, bytes.size), bytes.size};
}

cn_data_files sample_file(const char *name) {
    cn_data_file file = cn_data_file_blank();
    file.name = name;
    file.row_count = 10;
    file.size_bytes = 100;
    return (cn_data_files){cn_arena_copy(&sample.arena, &file, sizeof file), 1};
}

cn_message sample_message(const char *partition, int32_t bucket, const char *name) {
    return (cn_message){sample_row(table.config.partition.type, partition), bucket, table.config.bucket_count,
                        .new_files = name ? sample_file(name) : (cn_data_files){0}};
}

cenote_status sample_commit(cn_commit_spec spec, cn_message *message) {
    if (message) spec.messages = (cn_messages){message, 1};
    spec.fresh_files = true;
    return cn_commit(&table.site, table.ledger, &table.config, &spec, &table.result, &sample.error);
}

void sample_append(const char *partition, int32_t bucket, const char *name) {
    cn_message message = sample_message(partition, bucket, name);
    cn_commit_spec spec = {{&message, 1}, .fresh_files = true};
    cn_commit_result result;
    SAMPLE_OK(cn_commit(&table.direct, table.direct_ledger, &table.config, &spec, &result, &sample.error));
}

const cn_snapshot *sample_latest(void) {
    const cn_snapshot *latest = NULL;
    SAMPLE_OK(cn_snapshot_latest(&table.direct, &sample.arena, &latest, &sample.error));
    return latest;
}

cn_manifests sample_manifests(void) {
    cn_manifests manifests;
    SAMPLE_OK(cn_snapshot_manifests(&table.direct, sample_latest(), &sample.arena, &manifests, &sample.error));
    return manifests;
}

const char *sample_live_files(void) {
    CN_AUTO(cn_buffer) names = {0};
    cn_manifest_entries live;
    SAMPLE_OK(cn_live_entries(&table.direct, sample_manifests(), NULL, &sample.arena, &live, &sample.error));
    for (size_t i = 0; i < live.count; i++) cn_buffer_printf(&names, "%s ", live.items[i].file.name);
    return cn_arena_text(&sample.arena, cn_buffer_text(&names));
}

static void reach(cn_map *reached, const char *name) {
    if (!name) return;
    assert_true(sample_get(cn_arena_printf(&sample.arena, "manifest/%s", name)).size > 0);
    SAMPLE_OK(cn_map_add(reached, cn_bytes_of(name), NULL, NULL, &sample.error));
}

size_t sample_orphan_count(void) {
    CN_AUTO(cn_map) reached = {0};
    cn_ids ids;
    cn_listing files;
    SAMPLE_OK(cn_site_list_ids(&table.direct, "snapshot", &sample.arena, &ids, &sample.error));
    for (size_t i = 0; i < ids.count; i++) {
        const cn_snapshot *snapshot;
        SAMPLE_OK(cn_snapshot_load(&table.direct, ids.items[i], &sample.arena, &snapshot, &sample.error));
        cn_list_file lists[] = {snapshot->base_list, snapshot->delta_list, snapshot->changelog_list};
        for (size_t l = 0; l < CN_COUNT(lists); l++) {
            cn_manifests manifests;
            reach(&reached, lists[l].name);
            SAMPLE_OK(cn_manifest_list_read(&table.direct, lists[l], &sample.arena, &manifests, &sample.error));
            for (size_t m = 0; m < manifests.count; m++) reach(&reached, manifests.items[m].name);
        }
        reach(&reached, snapshot->index_manifest);
    }
    SAMPLE_OK(cn_store_list(table.memory, ROOT "/manifest", false, &sample.arena, &files, &sample.error));
    return files.count - reached.keys.count;
}

void sample_put(const char *path, const char *text) {
    path = cn_arena_printf(&sample.arena, ROOT "/%s", path);
    SAMPLE_OK(text ? cn_store_put(table.memory, path, cn_bytes_of(text), CN_PUT_REPLACE, &sample.error)
                   : cn_store_delete(table.memory, &path, 1, &sample.error));
}

cn_bytes sample_get(const char *path) {
    CN_AUTO(cn_buffer) bytes = {0};
    SAMPLE_OK(cn_store_read_all(table.memory, cn_arena_printf(&sample.arena, ROOT "/%s", path), &bytes, &sample.error));
    return (cn_bytes){cn_arena_copy(&sample.arena, bytes.data, bytes.size), bytes.size};
}
