/* history.c: the slots of history_ops.h as requests. The server does the work, and the client touches no file.
 * I1. An external table's snapshots are not the server's, so its history is changed on the store, as Java does. */
#include "catalog/rest/catalog.h"

#include "catalog/rest/ledger.h"
#include "catalog/rest/wire/changes.h"
#include "catalog/rest/wire/forms.h"
#include "meta/refusals.h"

static bool is_external(const cn_subject *subject) { return !subject->table->ledger->on_server; }

/* Takes `body`. */
static cenote_status ask(const cn_subject *subject, cn_rest_call call, json_t *body, json_t **reply,
                         cenote_error *err) {
    json_auto_t *taken = body;
    CN_TRY(cn_rest_aim(&call, subject->identifier, err));
    return cn_rest_invoke(cn_rest_client_of(subject->catalog), &call, json_incref(taken), reply, err);
}

static cenote_status list(const cn_subject *subject, cn_rest_route route, const char *key, json_t **out,
                          cenote_error *err) {
    cn_rest_call call = {.route = route};
    CN_TRY(cn_rest_aim(&call, subject->identifier, err));
    return cn_rest_list(cn_rest_client_of(subject->catalog), &call, key, out, err);
}

static cenote_status list_names(const cn_subject *subject, cn_rest_route route, const char *key, cn_arena *arena,
                                cn_names *out, cenote_error *err) {
    json_auto_t *names = NULL;
    CN_TRY(list(subject, route, key, &names, err));
    return cn_context(cn_rest_names_from_json(names, arena, out, err), err, "the catalog's %s", key);
}

static json_t *id_or_null(int64_t id) { return id > 0 ? json_integer(id) : json_null(); }

static cenote_status alter(const cn_subject *subject, cn_schema_changes changes, cenote_error *err) {
    if (is_external(subject) && !cn_schema_is_plain(&subject->table->schema))
        return cn_store_history.alter(subject, changes, err);
    cn_rest_call call = {
        .route = CN_ROUTE_ALTER_TABLE, .missing = {{"column", NULL, true}}, .taken = {.type = "column"}};
    return ask(subject, call, json_pack("{s:o}", "changes", cn_rest_changes_to_json(changes)), NULL, err);
}

static cenote_status list_tags(const cn_subject *subject, cn_arena *arena, cn_names *out, cenote_error *err) {
    if (is_external(subject)) return cn_store_history.list_tags(subject, arena, out, err);
    return list_names(subject, CN_ROUTE_LIST_TAGS, "tags", arena, out, err);
}

static cn_rest_call about_tag(cn_rest_route route, const char *name) {
    return (cn_rest_call){.route = route, .item = name, .missing = {{"tag", name, true}}};
}

static cenote_status load_tag(const cn_subject *subject, const char *name, cn_arena *arena, cn_tag *out,
                              cenote_error *err) {
    if (is_external(subject)) return cn_store_history.load_tag(subject, name, arena, out, err);
    json_auto_t *reply = NULL;
    CN_TRY(ask(subject, about_tag(CN_ROUTE_GET_TAG, name), NULL, &reply, err));
    return cn_context(cn_rest_tag_from_json(reply, arena, out, err), err, "the catalog's tag %s", name);
}

static cenote_status create_tag(const cn_subject *subject, const cn_tag_request *request, cenote_error *err) {
    if (is_external(subject)) return cn_store_history.create_tag(subject, request, err);
    cn_rest_call call = {.route = CN_ROUTE_CREATE_TAG,
                         .missing = {{"snapshot", NULL, true}},
                         .taken = {.type = "tag", .name = request->name}};
    json_t *retained =
        request->retained_ms == CN_ABSENT ? json_null() : json_sprintf("%" PRId64 " ms", request->retained_ms);
    return ask(subject, call,
               json_pack("{s:s,s:o,s:o}", "tagName", request->name, "snapshotId", id_or_null(request->snapshot_id),
                         "timeRetained", retained),
               NULL, err);
}

static cenote_status drop_tag(const cn_subject *subject, const char *name, cenote_error *err) {
    if (is_external(subject)) return cn_store_history.drop_tag(subject, name, err);
    return ask(subject, about_tag(CN_ROUTE_DROP_TAG, name), NULL, NULL, err);
}

static cenote_status list_branches(const cn_subject *subject, cn_arena *arena, cn_branches *out, cenote_error *err) {
    if (is_external(subject)) return cn_store_history.list_branches(subject, arena, out, err);
    cn_names names;
    CN_TRY(list_names(subject, CN_ROUTE_LIST_BRANCHES, "branches", arena, &names, err));
    CN_NEW(out->items, arena, names.count, err);
    for (size_t i = 0; i < names.count; i++) out->items[i] = (cn_branch){names.items[i], CN_ABSENT};
    out->count = names.count;
    return CENOTE_OK;
}

static cenote_status create_branch(const cn_subject *subject, const char *name, const char *tag, cenote_error *err) {
    if (is_external(subject)) return cn_store_history.create_branch(subject, name, tag, err);
    cn_rest_call call = {
        .route = CN_ROUTE_CREATE_BRANCH, .missing = {{"tag", tag, true}}, .taken = {.type = "branch", .name = name}};
    CN_TRY(cn_rest_aim(&call, subject->identifier, err));
    call.missing[1].by_type = true; /* any other 404 is left as the server gave it */
    return cn_rest_invoke(cn_rest_client_of(subject->catalog), &call,
                          json_pack("{s:s,s:s?}", "branch", name, "fromTag", tag), NULL, err);
}

static cn_rest_call about_branch(cn_rest_route route, const char *name) {
    return (cn_rest_call){.route = route, .item = name, .missing = {{"branch", name, false}}};
}

/* Paimon's reference server answers 200 to this route, and does nothing. */
static cenote_status confirm_rename(const cn_subject *subject, const char *name, const char *new_name,
                                    cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_names names;
    cenote_status status = list_names(subject, CN_ROUTE_LIST_BRANCHES, "branches", &arena, &names, err);
    if (status != CENOTE_OK) {
        if (err) err->code = CENOTE_OUTCOME_UNKNOWN;
        return cn_context(CENOTE_OUTCOME_UNKNOWN, err, "confirming that branch %s was renamed", name);
    }
    if (cn_names_find(names, new_name) >= 0 && cn_names_find(names, name) < 0) return CENOTE_OK;
    return cn_fail(err, CENOTE_UNSUPPORTED, "this catalog does not support renaming branches: it did nothing");
}

/* A server without the route answers 501, 405, or a 404 that is about nothing. */
static cenote_status rename_branch(const cn_subject *subject, const char *name, const char *new_name,
                                   cenote_error *err) {
    if (is_external(subject)) return cn_store_history.rename_branch(subject, name, new_name, err);
    cn_rest_call call = {.route = CN_ROUTE_RENAME_BRANCH,
                         .item = name,
                         .missing = {{"branch", name, true}},
                         .taken = {.type = "branch", .name = new_name}};
    CN_TRY(cn_rest_aim(&call, subject->identifier, err));
    call.missing[1].by_type = true;
    cenote_error failure = {0};
    json_t *body = json_pack("{s:s}", "toBranch", new_name);
    if (cn_rest_invoke(cn_rest_client_of(subject->catalog), &call, body, NULL, &failure) == CENOTE_OK)
        return confirm_rename(subject, name, new_name, err);
    int code = failure.http_status;
    if (code == 501 || code == 405 || (code == 404 && !*failure.resource_type)) {
        cn_error_set(&failure, CENOTE_UNSUPPORTED, "this catalog does not support renaming branches (HTTP %d)", code);
        failure.http_status = code;
    }
    return cn_error_forward(&failure, err);
}

static cenote_status drop_branch(const cn_subject *subject, const char *name, cenote_error *err) {
    if (is_external(subject)) return cn_store_history.drop_branch(subject, name, err);
    return ask(subject, about_branch(CN_ROUTE_DROP_BRANCH, name), NULL, NULL, err);
}

static cenote_status fast_forward(const cn_subject *subject, const cn_forward_request *request, cn_arena *arena,
                                  cn_forward_result *out, cenote_error *err) {
    if (is_external(subject)) return cn_store_history.fast_forward(subject, request, arena, out, err);
    if (request->keep_commits && !cn_rest_client_of(subject->catalog)->guards_fast_forward)
        return cn_fail(err, CENOTE_UNSUPPORTED,
                       "this catalog's fast-forward may discard the target's commits, even one made after any check. "
                       "`branch merge` keeps them; --discard accepts the risk");
    json_t *body = request->keep_commits ? json_pack("{s:b}", CN_REST_GUARD_FIELD, true) : json_object();
    cenote_status status = ask(subject, about_branch(CN_ROUTE_FAST_FORWARD_BRANCH, request->branch), body, NULL, err);
    if (status != CENOTE_EXISTS) return status;
    if (err) err->code = CENOTE_CONFLICT;
    return CENOTE_CONFLICT;
}

static cenote_status rollback(const cn_subject *subject, const cn_rollback_request *request, cn_arena *arena,
                              cn_rollback_result *out, cenote_error *err) {
    if (is_external(subject)) return cn_store_history.rollback(subject, request, arena, out, err);
    /* Servers report a stale `fromSnapshot` as a mere failure, so the usual case is told apart here. */
    const cn_snapshot *latest = NULL;
    cn_ledger *ledger = subject->table->ledger;
    if (request->if_snapshot_id) CN_TRY(ledger->latest(ledger, NULL, arena, &latest, err));
    if (request->if_snapshot_id != (latest ? latest->id : 0))
        return cn_fail(err, CENOTE_CONFLICT, "the latest snapshot is not %" PRId64, request->if_snapshot_id);
    json_t *instant = request->tag
                          ? json_pack("{s:s,s:s}", "type", "tag", "tagName", request->tag)
                          : json_pack("{s:s,s:I}", "type", "snapshot", "snapshotId", (json_int_t)request->snapshot_id);
    cn_rest_call call = {.route = CN_ROUTE_ROLLBACK_TO_SNAPSHOT,
                         .missing = {{"snapshot", NULL, true}, {"tag", request->tag, true}}};
    json_t *body = json_pack("{s:o,s:o}", "instant", instant, "fromSnapshot", id_or_null(request->if_snapshot_id));
    cenote_status status = ask(subject, call, body, NULL, err);
    if (status == CENOTE_OK) out->snapshot_id = request->snapshot_id;
    if (status != CENOTE_EXISTS) return status;
    if (err) err->code = CENOTE_CONFLICT;
    return CENOTE_CONFLICT;
}

static cenote_status list_consumers(const cn_subject *subject, cn_arena *arena, cn_consumers *out, cenote_error *err) {
    if (is_external(subject)) return cn_store_history.list_consumers(subject, arena, out, err);
    json_auto_t *entries = NULL;
    CN_TRY(list(subject, CN_ROUTE_LIST_CONSUMERS, "consumers", &entries, err));
    cn_consumers consumers = {.count = json_array_size(entries)};
    CN_NEW(consumers.items, arena, consumers.count, err);
    for (size_t i = 0; i < consumers.count; i++) {
        const json_t *entry = json_array_get(entries, i);
        CN_TRY(cn_meta_json_text(entry, "consumerId", true, arena, &consumers.items[i].name, err));
        CN_TRY(cn_meta_json_int(entry, "nextSnapshot", true, &consumers.items[i].next_snapshot_id, err));
    }
    *out = consumers;
    return CENOTE_OK;
}

static cenote_status reset_consumer(const cn_subject *subject, const char *name, int64_t next_snapshot_id,
                                    cenote_error *err) {
    if (is_external(subject)) return cn_store_history.reset_consumer(subject, name, next_snapshot_id, err);
    cn_rest_call call = {.route = CN_ROUTE_RESET_CONSUMER,
                         .missing = {{"snapshot", NULL, true}, {"consumer", name, true}}};
    return ask(subject, call,
               json_pack("{s:s,s:o}", "consumerId", name, "nextSnapshotId", id_or_null(next_snapshot_id)), NULL, err);
}

static cenote_status list_partitions(const cn_subject *subject, cn_arena *arena, cn_partitions *out,
                                     cenote_error *err) {
    return cn_rest_list_partitions(cn_rest_client_of(subject->catalog), subject->identifier, arena, out, err);
}

static cenote_status create_partitions(const cn_subject *subject, cn_partitions partitions, uint64_t flags,
                                       cenote_error *err) {
    json_t *body = json_pack("{s:o,s:b}", "partitionSpecs", cn_rest_specs_to_json(partitions), "ignoreIfExists",
                             (flags & CENOTE_IF_MISSING) != 0);
    return ask(subject, (cn_rest_call){.route = CN_ROUTE_CREATE_PARTITIONS}, body, NULL, err);
}

static cenote_status drop_partitions(const cn_subject *subject, cn_partitions partitions, uint64_t flags,
                                     cenote_error *err) {
    json_t *body = json_pack("{s:o,s:b}", "partitionSpecs", cn_rest_specs_to_json(partitions), "ignoreIfNotExists",
                             (flags & CENOTE_IF_EXISTS) != 0);
    cn_rest_call call = {.route = CN_ROUTE_DROP_PARTITIONS, .missing = {{"partition", NULL, true}}};
    return ask(subject, call, body, NULL, err);
}

/* As in Java, a server that keeps no such marks is no error. */
static cenote_status mark_partitions_done(const cn_subject *subject, cn_partitions partitions, cenote_error *err) {
    json_t *body = json_pack("{s:o}", "specs", cn_rest_specs_to_json(partitions));
    cenote_status status = ask(subject, (cn_rest_call){.route = CN_ROUTE_MARK_DONE_PARTITIONS}, body, NULL, err);
    if (status != CENOTE_UNSUPPORTED) return status;
    cn_log(subject->catalog->context, CENOTE_LOG_WARNING, "the catalog keeps no marks on this table's partitions");
    return CENOTE_OK;
}

const cn_history_ops cn_rest_history = {
    .on_server = true,
    .alter = alter,
    .list_tags = list_tags,
    .load_tag = load_tag,
    .create_tag = create_tag,
    .drop_tag = drop_tag,
    .list_branches = list_branches,
    .create_branch = create_branch,
    .rename_branch = rename_branch,
    .drop_branch = drop_branch,
    .fast_forward = fast_forward,
    .rollback = rollback,
    .list_consumers = list_consumers,
    .reset_consumer = reset_consumer,
    .list_partitions = list_partitions,
    .create_partitions = create_partitions,
    .drop_partitions = drop_partitions,
    .mark_partitions_done = mark_partitions_done,
};
