/* ledger.c: snapshots, consent to read, and partitions, as the server tells them.
 * I1. An internal table's latest snapshot is the server's word. No failure falls back to the files.
 * I2. A commit counts as not made only if it was never sent, or if the server clearly refused it and its snapshot is
 *     not on the store. Something in between may have sent it twice, and report only the second answer. */
#include "catalog/rest/ledger.h"

#include "catalog/rest/wire/forms.h"

#include <strings.h>

typedef struct {
    cn_ledger base;
    cn_rest_table table;
    const cn_site *site;
    cn_ledger *stored; /* of an external table */
    cn_arena arena;
} rest_ledger;

static cenote_status ask(const rest_ledger *self, cn_rest_call call, json_t *body, json_t **reply, cenote_error *err) {
    json_auto_t *taken = body;
    CN_TRY(cn_rest_aim(&call, &self->table.identifier, err));
    return cn_rest_invoke(self->table.client, &call, json_incref(taken), reply, err);
}

static cenote_status ledger_latest(cn_ledger *base, const cn_snapshot *known, cn_arena *arena, const cn_snapshot **out,
                                   cenote_error *err) {
    const rest_ledger *self = (rest_ledger *)base;
    if (self->stored) return self->stored->latest(self->stored, known, arena, out, err);
    json_auto_t *reply = NULL;
    cenote_error failure = {0};
    cn_rest_call call = {.route = CN_ROUTE_GET_TABLE_SNAPSHOT, .missing = {{"snapshot", NULL, true}}};
    cenote_status status = self->table.is_plain ? CENOTE_OK : ask(self, call, NULL, &reply, &failure);
    if (status != CENOTE_OK && !(status == CENOTE_NOT_FOUND && strcasecmp(failure.resource_type, "snapshot") == 0))
        return cn_error_forward(&failure, err);
    const json_t *described = json_object_get(reply, "snapshot");
    if (!described || json_is_null(described)) {
        *out = NULL;
        return CENOTE_OK;
    }
    return cn_context(cn_rest_snapshot_from_json(json_object_get(described, "snapshot"), arena, out, err), err,
                      "the catalog's latest snapshot");
}

static bool is_clear_refusal(int code) {
    return code == 400 || code == 401 || code == 403 || code == 404 || code == 413 || code == 429 || code == 501;
}

/* I2, after a reply that says no. */
static cenote_status confirm_refusal(const rest_ledger *self, const cn_snapshot *snapshot, cenote_error *refusal,
                                     cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    const cn_snapshot *stored;
    if (cn_snapshot_find(self->site, snapshot->id, &arena, &stored, NULL) != CENOTE_OK)
        refusal->code = CENOTE_OUTCOME_UNKNOWN;
    else if (cn_snapshot_same(stored, snapshot))
        return CENOTE_OK;
    return cn_error_forward(refusal, err);
}

static cenote_status ledger_publish(cn_ledger *base, const cn_publication *publication, bool *exclusive,
                                    cenote_error *err) {
    const rest_ledger *self = (rest_ledger *)base;
    if (self->table.is_plain) return cn_fail(err, CENOTE_UNSUPPORTED, "a format table has no snapshots");
    if (self->stored) return self->stored->publish(self->stored, publication, exclusive, err);
    CN_AUTO(cn_arena) arena = {0};
    cn_partitions deltas;
    CN_TRY(cn_partition_totals(publication->config, publication->delta, &arena, &deltas, err));
    json_t *body =
        json_pack("{s:s?,s:s?,s:o,s:o}", "tableId", self->table.id, "baseSnapshotUuid",
                  publication->parent ? publication->parent->uuid : NULL, "snapshot",
                  cn_rest_snapshot_to_json(publication->snapshot), "statistics", cn_rest_partitions_to_json(deltas));
    json_auto_t *reply = NULL;
    cenote_error failure = {0};
    cenote_status status = ask(self, (cn_rest_call){.route = CN_ROUTE_COMMIT_TABLE}, body, &reply, &failure);
    const json_t *success = json_object_get(reply, "success");
    if (json_is_true(success)) return CENOTE_OK;
    if (json_is_false(success))
        cn_error_set(&failure, CENOTE_CONFLICT, "another writer committed snapshot %" PRId64 " first",
                     publication->snapshot->id);
    else if (status == CENOTE_OK)
        cn_error_set(&failure, CENOTE_OUTCOME_UNKNOWN, "the catalog's reply to a commit does not say if it succeeded");
    if (json_is_false(success) || is_clear_refusal(failure.http_status))
        return confirm_refusal(self, publication->snapshot, &failure, err);
    if (failure.http_status || status == CENOTE_CORRUPT || status == CENOTE_NO_MEMORY)
        failure.code = CENOTE_OUTCOME_UNKNOWN;
    return cn_error_forward(&failure, err);
}

static cenote_status ledger_authorize(cn_ledger *base, cn_names columns, cn_arena *arena, cn_read_rules *out,
                                      cenote_error *err) {
    json_auto_t *reply = NULL;
    CN_TRY(ask((rest_ledger *)base, (cn_rest_call){.route = CN_ROUTE_AUTH_TABLE_QUERY},
               json_pack("{s:o}", "select", cn_rest_names_to_json(columns)), &reply, err));
    *out = (cn_read_rules){0};
    CN_TRY(cn_context(cn_rest_names_from_json(json_object_get(reply, "filter"), arena, &out->filters, err), err,
                      "the catalog's row filters"));
    return cn_meta_json_options(reply, "columnMasking", arena, &out->masks, err);
}

cenote_status cn_rest_list_partitions(cn_rest_client *client, const cn_identifier *table, cn_arena *arena,
                                      cn_partitions *out, cenote_error *err) {
    cn_rest_call call = {.route = CN_ROUTE_LIST_PARTITIONS};
    json_auto_t *list = NULL;
    CN_TRY(cn_rest_aim(&call, table, err));
    CN_TRY(cn_rest_list(client, &call, "partitions", &list, err));
    return cn_context(cn_rest_partitions_from_json(list, false, arena, out, err), err, "the catalog's partitions");
}

static cenote_status ledger_list_partitions(cn_ledger *base, cn_arena *arena, cn_partitions *out, cenote_error *err) {
    const cn_rest_table *table = &((rest_ledger *)base)->table;
    return cn_rest_list_partitions(table->client, &table->identifier, arena, out, err);
}

static cenote_status ledger_report_partitions(cn_ledger *base, cn_partitions partitions, bool replace,
                                              cenote_error *err) {
    json_t *body =
        json_pack("{s:o,s:b,s:o,s:b}", "partitionSpecs", cn_rest_specs_to_json(partitions), "ignoreIfExists", true,
                  "partitionStatistics", cn_rest_partitions_to_json(partitions), "replaceStatistics", replace);
    return ask((rest_ledger *)base, (cn_rest_call){.route = CN_ROUTE_CREATE_PARTITIONS}, body, NULL, err);
}

static void ledger_close(cn_ledger *base) {
    rest_ledger *self = (rest_ledger *)base;
    cn_ledger_ref_clear(&self->stored);
    cn_rest_client_release(self->table.client);
    cn_arena_clear(&self->arena);
    free(self);
}

cenote_status cn_rest_ledger_open(void *table, const cn_site *site, cn_ledger **out, cenote_error *err) {
    const cn_rest_table *given = table;
    bool is_managed = given->is_plain && given->keeps_partitions && !given->is_external;
    bool is_stored = given->is_external && !given->is_plain;
    rest_ledger *self;
    CN_SET(self, malloc(sizeof *self), err);
    *self = (rest_ledger){.base = {.latest = ledger_latest,
                                   .publish = ledger_publish,
                                   .close = ledger_close,
                                   .on_server = !is_stored,
                                   .authorize = ledger_authorize,
                                   .list_partitions = is_managed ? ledger_list_partitions : NULL,
                                   .report_partitions = is_managed ? ledger_report_partitions : NULL},
                          .table = *given,
                          .site = site};
    cn_rest_client_retain(given->client);
    CN_AUTO(cn_ledger_ref) ledger = &self->base;
    CN_TRY(cn_identifier_keep(&self->table.identifier, &self->arena, err));
    if (given->id) CN_SET(self->table.id, cn_arena_text(&self->arena, given->id), err);
    if (is_stored) CN_TRY(cn_store_ledger_open(site, NULL, &self->stored, err));
    *out = CN_MOVE(ledger);
    return CENOTE_OK;
}
