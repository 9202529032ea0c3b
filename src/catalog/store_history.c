/* store_history.c: the history of a catalog that keeps it on the store, under the lock of the table's ledger. */
#include "catalog/history_ops.h"
#include "history/alter.h"
#include "history/branches.h"

static const cn_site *site_of(const cn_subject *subject) { return &subject->table->site; }
static cn_commit_lock *lock_of(const cn_subject *subject) { return subject->table->ledger->lock; }

static cenote_status alter(const cn_subject *subject, cn_schema_changes changes, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_schema schema;
    return cn_history_alter(site_of(subject), lock_of(subject), changes, false, &arena, &schema, err);
}

static cenote_status list_tags(const cn_subject *subject, cn_arena *arena, cn_names *out, cenote_error *err) {
    return cn_site_list_names(site_of(subject), "tag", arena, out, err);
}

static cenote_status load_tag(const cn_subject *subject, const char *name, cn_arena *arena, cn_tag *out,
                              cenote_error *err) {
    return cn_tag_load(site_of(subject), name, arena, out, err);
}

static cenote_status create_tag(const cn_subject *subject, const cn_tag_request *request, cenote_error *err) {
    return cn_history_create_tag(site_of(subject), lock_of(subject), request, err);
}

static cenote_status drop_tag(const cn_subject *subject, const char *name, cenote_error *err) {
    return cn_history_drop_tag(site_of(subject), lock_of(subject), name, err);
}

static cenote_status list_branches(const cn_subject *subject, cn_arena *arena, cn_branches *out, cenote_error *err) {
    return cn_site_list_branches(site_of(subject), arena, out, err);
}

static cenote_status create_branch(const cn_subject *subject, const char *name, const char *tag, cenote_error *err) {
    return cn_history_create_branch(site_of(subject), lock_of(subject), name, tag, err);
}

static cenote_status rename_branch(const cn_subject *subject, const char *name, const char *new_name,
                                   cenote_error *err) {
    return cn_history_rename_branch(site_of(subject), lock_of(subject), name, new_name, false, err);
}

static cenote_status drop_branch(const cn_subject *subject, const char *name, cenote_error *err) {
    return cn_history_drop_branch(site_of(subject), lock_of(subject), name, false, err);
}

static cenote_status fast_forward(const cn_subject *subject, const cn_forward_request *request, cn_arena *arena,
                                  cn_forward_result *out, cenote_error *err) {
    return cn_history_fast_forward(site_of(subject), lock_of(subject), request, arena, out, err);
}

static cenote_status rollback(const cn_subject *subject, const cn_rollback_request *request, cn_arena *arena,
                              cn_rollback_result *out, cenote_error *err) {
    return cn_history_rollback(site_of(subject), lock_of(subject), request, arena, out, err);
}

static cenote_status list_consumers(const cn_subject *subject, cn_arena *arena, cn_consumers *out, cenote_error *err) {
    return cn_consumers_load(site_of(subject), arena, out, err);
}

static cenote_status reset_consumer(const cn_subject *subject, const char *name, int64_t next_snapshot_id,
                                    cenote_error *err) {
    return cn_consumer_save(site_of(subject), name, next_snapshot_id, err);
}

const cn_history_ops cn_store_history = {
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
};
