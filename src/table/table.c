/* table.c: opening a table, and choosing which of its snapshots to read. */
#include "table/table.h"

#include "column/value_text.h"
#include "meta/tag.h"

static cenote_status copy_schema(const cn_schema *schema, cn_arena *arena, cn_schema *out, cenote_error *err) {
    CN_AUTO(cn_buffer) json = {0};
    CN_TRY(cn_schema_format(schema, &json, err));
    CN_TRY(cn_buffer_check(&json, err));
    return cn_schema_parse(cn_buffer_bytes(&json), arena, out, err);
}

cenote_status cn_table_open(cenote_context *context, const cn_table_spec *spec, cn_table **out, cenote_error *err) {
    CN_AUTO(cn_table_ref) table = NULL;
    CN_SET(table, calloc(1, sizeof *table), err);
    atomic_init(&table->references, 1);
    cn_arena *arena = &table->arena;
    cn_site site;
    CN_TRY(cn_site_init(context, spec->store, spec->root, spec->branch, arena, &site, err));
    table->site = site;
    cn_context_retain(context);
    cn_store_retain(spec->store);
    CN_TRY(spec->schema ? copy_schema(spec->schema, arena, &table->schema, err)
                        : cn_schema_latest(&table->site, arena, &table->schema, err));
    CN_TRY(cn_options_set_all(&table->overrides, arena, spec->overrides, err));
    CN_TRY(cn_table_config_parse(&table->schema, table->overrides.items, arena, &table->config, err));
    CN_TRY(spec->open_ledger ? spec->open_ledger(spec->ledger_state, &table->site, &table->ledger, err)
                             : cn_store_ledger_open(&table->site, NULL, &table->ledger, err));
    *out = CN_MOVE(table);
    return CENOTE_OK;
}

static cenote_status lend_ledger(void *ledger, const cn_site *site, cn_ledger **out, cenote_error *err) {
    (void)site, (void)err;
    *out = ledger;
    return CENOTE_OK;
}

cenote_status cn_table_with_schema(const cn_table *table, const cn_schema *schema, cn_table **out, cenote_error *err) {
    const cn_site *site = &table->site;
    cn_table_spec spec = {site->store, site->root,   site->branch, schema, table->overrides.items,
                          lend_ledger, table->ledger};
    CN_TRY(cn_table_open(site->context, &spec, out, err));
    (*out)->borrows_ledger = true;
    return CENOTE_OK;
}

cn_table *cn_table_retain(cn_table *table) {
    atomic_fetch_add(&table->references, 1);
    return table;
}

void cn_table_release(cn_table *table) {
    if (!table || atomic_fetch_sub(&table->references, 1) != 1) return;
    if (!table->borrows_ledger) cn_ledger_ref_clear(&table->ledger);
    cn_store_release(table->site.store);
    cenote_context_close(table->site.context);
    cn_arena_clear(&table->arena);
    free(table);
}

static cenote_status parse_time(const char *text, int64_t *out_ms, cenote_error *err) {
    cn_instant instant;
    if (cn_parse_int(text, out_ms)) return CENOTE_OK;
    if (!cn_text_to_instant(cn_bytes_of(text), &instant))
        return cn_fail(err, CENOTE_INVALID, "'%s' is neither a time such as '2024-05-01 12:00:00' nor milliseconds",
                       text);
    *out_ms = instant.seconds * 1000 + instant.nanos / 1000000;
    return CENOTE_OK;
}

static int selectors_set(cn_selector selector) { return !!selector.snapshot_id + !!selector.tag + !!selector.as_of; }

cenote_status cn_table_selector(const cn_table *table, cn_selector *out, cenote_error *err) {
    const cn_options *options = &table->config.options;
    if (selectors_set(*out)) return CENOTE_OK;
    out->tag = cn_options_text(options, "scan.tag-name", NULL);
    out->as_of = cn_options_text(options, "scan.timestamp-millis", cn_options_text(options, "scan.timestamp", NULL));
    return cn_options_int(options, "scan.snapshot-id", 0, &out->snapshot_id, err);
}

static cenote_status travel(const cn_site *site, cn_selector selector, cn_arena *arena, const cn_snapshot **out,
                            cenote_error *err) {
    if (selectors_set(selector) > 1) return cn_fail(err, CENOTE_INVALID, "choose only one of snapshot, tag and time");
    if (selector.snapshot_id) return cn_snapshot_at_id(site, selector.snapshot_id, arena, out, err);
    if (selector.as_of) {
        int64_t time_ms;
        CN_TRY(parse_time(selector.as_of, &time_ms, err));
        return cn_snapshot_at_time(site, time_ms, arena, out, err);
    }
    cn_tag *tag;
    CN_NEW(tag, arena, 1, err);
    CN_TRY(cn_tag_load(site, selector.tag, arena, tag, err));
    *out = &tag->snapshot;
    return CENOTE_OK;
}

static cenote_status config_at(const cn_table *table, int64_t schema_id, cn_arena *arena, const cn_table_config **out,
                               cenote_error *err) {
    cn_schema *schema;
    cn_table_config *config;
    CN_NEW(schema, arena, 1, err);
    CN_NEW(config, arena, 1, err);
    CN_TRY(cn_schema_load(&table->site, schema_id, arena, schema, err));
    cn_options own_options = schema->options;
    schema->options = table->schema.options;
    cenote_status status = cn_table_config_parse(schema, table->overrides.items, arena, config, err);
    if (status != CENOTE_OK && status != CENOTE_NO_MEMORY) {
        /* The current options name columns that this schema lacks. */
        schema->options = own_options;
        status = cn_table_config_parse(schema, table->overrides.items, arena, config, err);
    }
    *out = config;
    return status;
}

cenote_status cn_table_version(const cn_table *table, cn_selector selector, cn_arena *arena, cn_version *out,
                               cenote_error *err) {
    cn_version version = {.config = &table->config};
    CN_TRY(cn_table_selector(table, &selector, err));
    if (!selectors_set(selector)) {
        CN_TRY(table->ledger->latest(table->ledger, NULL, arena, &version.snapshot, err));
        if (!version.snapshot) CN_TRY(cn_snapshot_check_never_had_one(&table->site, err));
    } else {
        CN_TRY(travel(&table->site, selector, arena, &version.snapshot, err));
        if (version.snapshot->schema_id != table->schema.id)
            CN_TRY(config_at(table, version.snapshot->schema_id, arena, &version.config, err));
    }
    *out = version;
    return CENOTE_OK;
}
