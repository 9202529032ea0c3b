/* partitions.c: a table's partitions are those that the state lists and, if it has manifests, those that they name.
 * Manifests are the truth about totals. The state has the marks, and the totals that writers report for format tables.
 */
#include "base/json_load.h"
#include "meta/manifest.h"
#include "server/catalog/routes/handlers.h"

#define MAX_NAMED 1000
#define MANAGED_OPTION "metastore.partitioned-table"

typedef struct {
    cn_serve_call *call;
    cn_schema schema;
    cn_table_config config;
    bool is_managed;
    cn_map names;
    CN_VEC(cn_partition) partitions; /* by the number of a name */
    CN_VEC(cn_statement) changes;
    cn_state_hold hold;
} registry;

static void registry_clear(registry *self) {
    cn_state_hold_clear(&self->hold);
    cn_map_clear(&self->names);
    free(self->partitions.items);
    free(self->changes.items);
}

static const char *name_at(const registry *self, size_t number) {
    return (const char *)self->names.keys.items[number].data;
}

static cn_partition unknown_partition(const cn_options *spec, bool done) {
    return (cn_partition){*spec, CN_ABSENT, CN_ABSENT, CN_ABSENT, CN_ABSENT, CN_ABSENT, done, NULL};
}

/* The partition's number, under which it is added with unknown totals if it is new. */
static cenote_status find(registry *self, const cn_options *spec, size_t *number, bool *is_new, cenote_error *err) {
    CN_AUTO(cn_buffer) name = {0};
    if (spec->count != self->config.partition.count || spec->count == 0)
        return cn_fail(err, CENOTE_INVALID, "a partition needs a value for each of the table's partition columns");
    CN_TRY(cn_serve_read(cn_partition_name(&self->config, spec, false, &name, err), err));
    CN_TRY(cn_map_add(&self->names, cn_buffer_bytes(&name), number, is_new, err));
    return *is_new ? CN_VEC_PUSH(&self->partitions, unknown_partition(spec, false), err) : CENOTE_OK;
}

static cenote_status add_listed(registry *self, cenote_error *err) {
    cn_serve_call *call = self->call;
    cn_sql_result found;
    CN_TRY(cn_state_run(call->state,
                        CN_STATEMENT("SELECT body FROM cenote_partitions WHERE table_id = $1 AND branch = $2",
                                     call->object.id, call->table.site.branch),
                        call->arena, &found, err));
    for (size_t i = 0, number; i < found.row_count; i++) {
        json_auto_t *json = cn_json_from_text(found.cells[i], 0);
        cn_partitions one;
        bool is_new;
        CN_TRY(cn_rest_partitions_from_json(json, false, call->arena, &one, err));
        /* One that does not fit is from before the table was replaced. */
        if (one.count == 1 && find(self, &one.items->spec, &number, &is_new, NULL) == CENOTE_OK)
            self->partitions.items[number] = *one.items;
    }
    return CENOTE_OK;
}

static cenote_status add_stored(registry *self, cenote_error *err) {
    const cn_site *site = &self->call->table.site;
    CN_AUTO(cn_arena) scratch = {0};
    const cn_snapshot *latest;
    cn_manifests manifests;
    cn_manifest_entries live;
    cn_partitions totals;
    CN_TRY(cn_snapshot_latest(site, &scratch, &latest, err));
    CN_TRY(cn_snapshot_manifests(site, latest, &scratch, &manifests, err));
    CN_TRY(cn_live_entries(site, manifests, &(cn_entry_filter){.drop_stats = true}, &scratch, &live, err));
    CN_TRY(cn_partition_totals(&self->config, live, self->call->arena, &totals, err));
    for (size_t i = 0, number; i < totals.count; i++) {
        bool is_new;
        CN_TRY(find(self, &totals.items[i].spec, &number, &is_new, err));
        totals.items[i].done = self->partitions.items[number].done;
        self->partitions.items[number] = totals.items[i];
    }
    return CENOTE_OK;
}

typedef enum { TO_LIST, TO_MARK, TO_REGISTER } purpose;

static cenote_status registry_open(cn_serve_call *call, purpose wanted, registry *self, cenote_error *err) {
    self->call = call;
    if (wanted != TO_LIST) CN_TRY(cn_state_hold_take(&call->table.lock, &self->hold, err));
    CN_TRY(cn_served_schema(&call->table, &call->object, call->arena, &self->schema, err));
    CN_TRY(cn_table_config_parse(&self->schema, NULL, call->arena, &self->config, err));
    CN_TRY(cn_options_bool(&self->schema.options, MANAGED_OPTION, false, &self->is_managed, err));
    if (!self->is_managed && (wanted == TO_REGISTER || call->object.body))
        return cn_fail(err, CENOTE_UNSUPPORTED, "the catalog keeps a table's partitions only with " MANAGED_OPTION);
    if (self->config.partition.count == 0) return CENOTE_OK;
    CN_TRY(add_listed(self, err));
    return call->object.body ? CENOTE_OK : add_stored(self, err);
}

/* Notes that a partition is to be stored as it now is, or else deleted. */
static cenote_status note(registry *self, size_t number, bool stays, cenote_error *err) {
    cn_serve_call *call = self->call;
    const char **values;
    CN_NEW(values, call->arena, 4, err);
    values[0] = call->object.id;
    values[1] = call->table.site.branch;
    values[2] = name_at(self, number);
    if (stays) {
        cn_partition kept = self->partitions.items[number];
        if (!call->object.body) kept = unknown_partition(&kept.spec, kept.done);
        json_auto_t *json = cn_rest_partitions_to_json((cn_partitions){&kept, 1});
        CN_TRY(cn_serve_dump(call, json, &values[3], err));
    }
    const char *text = stays ? "INSERT INTO cenote_partitions VALUES ($1, $2, $3, $4) "
                               "ON CONFLICT (table_id, branch, name) DO UPDATE SET body = $4"
                             : "DELETE FROM cenote_partitions WHERE table_id = $1 AND branch = $2 AND name = $3";
    return CN_VEC_PUSH(&self->changes, ((cn_statement){text, values, stays ? 4 : 3}), err);
}

static cenote_status store_changes(const registry *self, cenote_error *err) {
    return cn_state_run_all(self->call->state, self->changes.items, self->changes.count, err);
}

/* A mark outlives its partition's files, but alone it does not make a partition of a table that the catalog does not
 * manage. */
static bool exists(const registry *self, size_t number) {
    return self->is_managed || self->partitions.items[number].file_count != CN_ABSENT;
}

/* Unlike a commit's statistics, a listed partition always says whether it is done. */
static json_t *listed_json(const cn_partition *partition) {
    json_auto_t *list = cn_rest_partitions_to_json((cn_partitions){(cn_partition *)partition, 1});
    json_t *json = json_array_get(list, 0);
    return json_object_set_new(json, "done", json_boolean(partition->done)) == 0 ? json_incref(json) : NULL;
}

static cenote_status render(cn_serve_call *call, const cn_page_entry *entry, json_t **out, cenote_error *err) {
    (void)call;
    CN_SET(*out, listed_json(entry->item), err);
    return CENOTE_OK;
}

/* The protocol lets the listing by filter give more than matches, so the filter is left to the client. */
cenote_status cn_serve_list_partitions(cn_serve_call *call, cenote_error *err) {
    CN_AUTO(registry) self = {0};
    CN_AUTO(cn_page) page = {"partitions", render, .descending = true};
    const char *text = cn_serve_parameter(call, "partitionNamePattern");
    cn_name_pattern pattern;
    CN_TRY(cn_serve_text(call, "partitionNamePattern", false, &text, err));
    CN_TRY(cn_name_pattern_parse(text, call->arena, &pattern, err));
    CN_TRY(registry_open(call, TO_LIST, &self, err));
    for (size_t i = 0; i < self.partitions.count; i++)
        if (exists(&self, i) && cn_name_pattern_matches(pattern, name_at(&self, i)))
            CN_TRY(cn_page_add(&page, name_at(&self, i), &self.partitions.items[i], err));
    return cn_page_reply(call, &page, err);
}

/* Gives each spec of a list in the body its number. Those from `*known_count` on were not there before. */
static cenote_status read_specs(registry *self, const char *key, size_t **numbers, size_t *count, size_t *known_count,
                                cenote_error *err) {
    const json_t *list = cn_serve_member(self->call, key);
    if (!json_is_array(list)) return cn_fail(err, CENOTE_INVALID, "'%s' must be a list", key);
    *count = json_array_size(list);
    *known_count = self->partitions.count;
    CN_NEW(*numbers, self->call->arena, *count, err);
    for (size_t i = 0; i < *count; i++) {
        json_auto_t *holder = json_pack("{s:O}", key, json_array_get(list, i));
        cn_options spec = {0};
        bool is_new;
        CN_TRY(cn_serve_read(cn_meta_json_options(holder, key, self->call->arena, &spec, err), err));
        CN_TRY(find(self, &spec, &(*numbers)[i], &is_new, err));
    }
    return CENOTE_OK;
}

cenote_status cn_serve_list_named_partitions(cn_serve_call *call, cenote_error *err) {
    if (json_array_size(cn_serve_member(call, "specs")) > MAX_NAMED)
        return cn_fail(err, CENOTE_INVALID, "at most %d partitions may be named", MAX_NAMED);
    CN_AUTO(registry) self = {0};
    size_t *numbers, count, known_count;
    CN_TRY(registry_open(call, TO_LIST, &self, err));
    CN_TRY(read_specs(&self, "specs", &numbers, &count, &known_count, err));
    json_auto_t *found = json_array();
    for (size_t i = 0; i < count; i++)
        if (numbers[i] < known_count && exists(&self, numbers[i]) &&
            json_array_append_new(found, listed_json(&self.partitions.items[numbers[i]])) != 0)
            return cn_no_memory(err);
    return cn_serve_reply(call, json_pack("{s:O}", "partitions", found), err);
}

static void take_total(int64_t *total, int64_t reported, bool replaces) {
    if (reported == CN_ABSENT) return;
    if (replaces || *total == CN_ABSENT)
        *total = reported;
    else if (__builtin_add_overflow(*total, reported, total))
        *total = INT64_MAX;
}

static cenote_status take_statistics(registry *self, cenote_error *err) {
    cn_serve_call *call = self->call;
    bool replaces = json_is_true(cn_serve_member(call, "replaceStatistics")), is_new;
    cn_partitions reports;
    CN_TRY(cn_serve_read(
        cn_rest_partitions_from_json(cn_serve_member(call, "partitionStatistics"), false, call->arena, &reports, err),
        err));
    for (const cn_partition *report = reports.items; report < reports.items + reports.count; report++) {
        size_t number;
        CN_TRY(find(self, &report->spec, &number, &is_new, err));
        if (is_new)
            return cn_fail(err, CENOTE_INVALID, "there are statistics for %s, which is not named",
                           name_at(self, number));
        cn_partition *partition = &self->partitions.items[number];
        take_total(&partition->record_count, report->record_count, replaces);
        take_total(&partition->size_bytes, report->size_bytes, replaces);
        take_total(&partition->file_count, report->file_count, replaces);
        take_total(&partition->total_buckets, report->total_buckets, true);
        if (replaces || report->last_creation_ms > partition->last_creation_ms)
            take_total(&partition->last_creation_ms, report->last_creation_ms, true);
        CN_TRY(note(self, number, true, err));
    }
    return CENOTE_OK;
}

/* A partition's own `path` would lead readers out of the table's directory, so none has options. */
static cenote_status refuse_options(const cn_serve_call *call, cenote_error *err) {
    const json_t *options = cn_serve_member(call, "partitionOptions");
    const json_t *reports = cn_serve_member(call, "partitionStatistics");
    size_t count = json_object_size(options);
    for (size_t i = 0; i < json_array_size(options); i++) count += json_object_size(json_array_get(options, i));
    for (size_t i = 0; i < json_array_size(reports); i++)
        count += json_object_size(json_object_get(json_array_get(reports, i), "options"));
    return count ? cn_fail(err, CENOTE_UNSUPPORTED, "a partition cannot have a path or other options") : CENOTE_OK;
}

/* Registers or unregisters a batch, all or nothing. */
static cenote_status change_batch(cn_serve_call *call, bool creates, cenote_error *err) {
    CN_AUTO(registry) self = {0};
    size_t *numbers, count, known_count;
    CN_TRY(registry_open(call, TO_REGISTER, &self, err));
    CN_TRY(read_specs(&self, "partitionSpecs", &numbers, &count, &known_count, err));
    const char *changed = creates ? "created" : "dropped", *unchanged = creates ? "existed" : "missing";
    bool is_lenient = json_is_true(cn_serve_member(call, creates ? "ignoreIfExists" : "ignoreIfNotExists"));
    CN_TRY(cn_serve_reply(call, json_pack("{s:[],s:[]}", changed, unchanged), err));
    for (size_t i = 0; i < count; i++) {
        bool changes = creates == (numbers[i] >= known_count);
        if (!changes && !is_lenient)
            return cn_site_fail(err, creates ? CENOTE_EXISTS : CENOTE_NOT_FOUND, "partition",
                                name_at(&self, numbers[i]));
        if (changes) CN_TRY(note(&self, numbers[i], creates, err));
        if (json_array_append_new(json_object_get(call->reply, changes ? changed : unchanged),
                                  cn_meta_json_of_options(&self.partitions.items[numbers[i]].spec)) != 0)
            return cn_no_memory(err);
    }
    if (creates) CN_TRY(take_statistics(&self, err));
    return store_changes(&self, err);
}

cenote_status cn_serve_create_partitions(cn_serve_call *call, cenote_error *err) {
    CN_TRY(refuse_options(call, err));
    return change_batch(call, true, err);
}

cenote_status cn_serve_drop_partitions(cn_serve_call *call, cenote_error *err) {
    return change_batch(call, false, err);
}

cenote_status cn_serve_mark_partitions(cn_serve_call *call, cenote_error *err) {
    CN_AUTO(registry) self = {0};
    size_t *numbers, count, known_count;
    CN_TRY(registry_open(call, TO_MARK, &self, err));
    CN_TRY(read_specs(&self, "specs", &numbers, &count, &known_count, err));
    for (size_t i = 0; i < count; i++) {
        cn_partition *partition = &self.partitions.items[numbers[i]];
        partition->done = true;
        CN_TRY(note(&self, numbers[i], true, err));
    }
    return store_changes(&self, err);
}
