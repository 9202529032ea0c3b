/* history.c: the routes of branches, tags and consumers. The library does the work, under the table's lock. */
#include "history/branches.h"
#include "history/fast_forward.h"
#include "history/tags.h"
#include "server/catalog/routes/handlers.h"

#define FORGET_PARTITIONS "DELETE FROM cenote_partitions WHERE table_id = $1 AND branch = $2"

static const cn_site *site_of(const cn_serve_call *call) { return &call->table.site; }
static cn_commit_lock *lock_of(cn_serve_call *call) { return &call->table.lock.base; }

cenote_status cn_serve_list_branches(cn_serve_call *call, cenote_error *err) {
    cn_branches branches;
    json_auto_t *names = json_array();
    CN_TRY(cn_site_list_branches(site_of(call), call->arena, &branches, err));
    /* A directory whose name is not UTF-8 is left out. */
    for (size_t i = 0; i < branches.count; i++) json_array_append_new(names, json_string(branches.items[i].name));
    return cn_serve_reply(call, json_pack("{s:O}", "branches", names), err);
}

cenote_status cn_serve_create_branch(cn_serve_call *call, cenote_error *err) {
    const char *name, *tag = NULL;
    CN_TRY(cn_serve_text(call, "branch", true, &name, err));
    CN_TRY(cn_serve_text(call, "fromTag", false, &tag, err));
    return cn_history_create_branch(site_of(call), lock_of(call), name, tag, err);
}

cenote_status cn_serve_drop_branch(cn_serve_call *call, cenote_error *err) {
    CN_TRY(cn_history_drop_branch(site_of(call), lock_of(call), cn_serve_item(call), false, err));
    return cn_state_run(call->state, CN_STATEMENT(FORGET_PARTITIONS, call->object.id, cn_serve_item(call)), NULL, NULL,
                        err);
}

cenote_status cn_serve_forward_branch(cn_serve_call *call, cenote_error *err) {
    cn_forward_request request = {cn_serve_item(call),
                                  .keep_commits = json_is_true(cn_serve_member(call, CN_REST_GUARD_FIELD))};
    cn_forward_result result;
    return cn_history_fast_forward(site_of(call), lock_of(call), &request, call->arena, &result, err);
}

cenote_status cn_serve_rename_branch(cn_serve_call *call, cenote_error *err) {
    const char *name;
    CN_TRY(cn_serve_text(call, "toBranch", true, &name, err));
    CN_TRY(cn_history_rename_branch(site_of(call), lock_of(call), cn_serve_item(call), name, false, err));
    const cn_statement statements[] = {
        CN_STATEMENT(FORGET_PARTITIONS, call->object.id, name),
        CN_STATEMENT("UPDATE cenote_partitions SET branch = $3 WHERE table_id = $1 AND branch = $2", call->object.id,
                     cn_serve_item(call), name)};
    return cn_state_run_all(call->state, statements, CN_COUNT(statements), err);
}

cenote_status cn_serve_list_tags(cn_serve_call *call, cenote_error *err) {
    CN_AUTO(cn_page) page = {.field = "tags"};
    const char *prefix = cn_serve_parameter(call, "tagNamePrefix");
    size_t prefix_size = prefix ? strlen(prefix) - cn_ends_with(prefix, "%") : 0;
    cn_names names;
    CN_TRY(cn_site_list_names(site_of(call), "tag", call->arena, &names, err));
    for (size_t i = 0; i < names.count; i++)
        if (!prefix || strncmp(names.items[i], prefix, prefix_size) == 0)
            CN_TRY(cn_page_add(&page, names.items[i], NULL, err));
    return cn_page_reply(call, &page, err);
}

cenote_status cn_serve_create_tag(cn_serve_call *call, cenote_error *err) {
    cn_tag_request request = {.snapshot_id = CN_ABSENT, .retained_ms = CN_ABSENT};
    const char *retained = NULL;
    CN_TRY(cn_serve_text(call, "tagName", true, &request.name, err));
    CN_TRY(cn_serve_int(call, "snapshotId", false, &request.snapshot_id, err));
    CN_TRY(cn_serve_text(call, "timeRetained", false, &retained, err));
    if (retained && *retained && !cn_parse_duration(retained, &request.retained_ms))
        return cn_fail(err, CENOTE_INVALID, "'timeRetained' is not a duration, such as \"7 d\"");
    if (request.snapshot_id == CN_ABSENT)
        request.snapshot_id = 0;
    else if (request.snapshot_id <= 0)
        return cn_site_fail(err, CENOTE_NOT_FOUND, "snapshot", cn_state_number_of(request.snapshot_id).text);
    return cn_history_create_tag(site_of(call), lock_of(call), &request, err);
}

cenote_status cn_serve_get_tag(cn_serve_call *call, cenote_error *err) {
    cn_tag tag;
    cenote_status status = cn_tag_load(site_of(call), cn_serve_item(call), call->arena, &tag, err);
    if (status == CENOTE_NOT_FOUND) return cn_site_fail(err, status, "tag", cn_serve_item(call));
    return status == CENOTE_OK ? cn_serve_reply(call, cn_rest_tag_to_json(&tag), err) : status;
}

cenote_status cn_serve_drop_tag(cn_serve_call *call, cenote_error *err) {
    return cn_history_drop_tag(site_of(call), lock_of(call), cn_serve_item(call), err);
}

static cenote_status render_consumer(cn_serve_call *call, const cn_page_entry *entry, json_t **out, cenote_error *err) {
    (void)call, (void)err;
    const cn_consumer *consumer = entry->item;
    *out = json_pack("{s:s,s:I}", "consumerId", consumer->name, "nextSnapshot", (json_int_t)consumer->next_snapshot_id);
    return CENOTE_OK;
}

cenote_status cn_serve_list_consumers(cn_serve_call *call, cenote_error *err) {
    CN_AUTO(cn_page) page = {"consumers", .render = render_consumer};
    cn_consumers consumers;
    CN_TRY(cn_consumers_load(site_of(call), call->arena, &consumers, err));
    for (size_t i = 0; i < consumers.count; i++)
        CN_TRY(cn_page_add(&page, consumers.items[i].name, &consumers.items[i], err));
    return cn_page_reply(call, &page, err);
}

cenote_status cn_serve_reset_consumer(cn_serve_call *call, cenote_error *err) {
    const char *name;
    int64_t next_id = CN_ABSENT;
    CN_TRY(cn_serve_text(call, "consumerId", true, &name, err));
    CN_TRY(cn_serve_int(call, "nextSnapshotId", false, &next_id, err));
    CN_AUTO(cn_state_hold) hold = NULL;
    CN_TRY(cn_state_hold_take(&call->table.lock, &hold, err));
    cenote_status status = cn_consumer_save(site_of(call), name, next_id, err);
    /* The protocol has no "no such consumer": a 404 would say that the table is gone. */
    return status == CENOTE_NOT_FOUND && next_id == CN_ABSENT ? CENOTE_OK : status;
}
