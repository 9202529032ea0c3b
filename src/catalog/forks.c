/* forks.c: makes, renames and drops the tags at which branches fork. */
#include "catalog/forks.h"

#include "catalog/tables.h"

/* With its prefix, the longest name of a tag. */
#define MAX_FORK_NAME_BYTES 188

static const cn_history_ops *history_of(const cn_subject *subject) { return subject->catalog->ops->history; }

cenote_status cn_fork_find(const cn_subject *subject, const char *name, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_branches branches;
    CN_TRY(history_of(subject)->list_branches(subject, &arena, &branches, err));
    for (size_t i = 0; i < branches.count; i++)
        if (strcmp(branches.items[i].name, name) == 0) return CENOTE_OK;
    return cn_site_fail(err, CENOTE_NOT_FOUND, "branch", name);
}

/* A tag of this name is left from a branch that another program dropped, or whose creation was cut short. */
static cenote_status put_tag(const cn_subject *subject, const char *name, int64_t snapshot_id, cenote_error *err) {
    const cn_history_ops *history = history_of(subject);
    cn_tag_request request = {name, snapshot_id, CN_ABSENT};
    cenote_status status = history->create_tag(subject, &request, err);
    if (status != CENOTE_EXISTS) return status;
    CN_TRY(history->drop_tag(subject, name, err));
    return history->create_tag(subject, &request, err);
}

static cenote_status check_fits_tag(const char *name, cenote_error *err) {
    if (strlen(name) <= MAX_FORK_NAME_BYTES) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID,
                   "the branch name '%.40s...' is too long: one that forks at the latest snapshot may have %d bytes",
                   name, MAX_FORK_NAME_BYTES);
}

cenote_status cn_fork_at_latest(const cn_subject *subject, const char *name, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    const cn_history_ops *history = history_of(subject);
    cn_ledger *ledger = subject->table->ledger;
    const cn_snapshot *latest;
    const char *tag;
    if (!history->on_server) CN_TRY(cn_site_check_new_name("branch", name, err));
    cenote_status status = cn_fork_find(subject, name, err);
    if (status != CENOTE_NOT_FOUND)
        return status == CENOTE_OK ? cn_site_fail(err, CENOTE_EXISTS, "branch", name) : status;
    CN_TRY(ledger->latest(ledger, NULL, &arena, &latest, err));
    if (!latest) return history->create_branch(subject, name, NULL, err);
    CN_SET(tag, cn_arena_printf(&arena, CN_FORK_TAG_PREFIX "%s", name), err);
    CN_TRY(check_fits_tag(name, err));
    CN_TRY(put_tag(subject, tag, 0, err));
    status = history->create_branch(subject, name, tag, err);
    /* If the branch is there after all, by a lost reply or a rival, the tag is in use. */
    if (status != CENOTE_OK && cn_fork_find(subject, name, NULL) == CENOTE_NOT_FOUND)
        (void)history->drop_tag(subject, tag, NULL);
    return status;
}

static cenote_status move_tag_on(const cn_subject *subject, const char *branch, const char *name, const char *new_name,
                                 cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    CN_AUTO(cn_table_ref) table = NULL;
    cn_identifier identifier = *subject->identifier;
    cn_tag tag;
    identifier.branch = branch;
    CN_TRY(cn_catalog_open_table(subject->catalog, &identifier, NULL, &table, err));
    cn_subject holder = {subject->catalog, &identifier, table};
    CN_TRY(history_of(subject)->load_tag(&holder, name, &arena, &tag, err));
    if (new_name) CN_TRY(put_tag(&holder, new_name, tag.snapshot.id, err));
    return history_of(subject)->drop_tag(&holder, name, err);
}

/* The tag is on the branch that was forked from, on the fork, and wherever a fast-forward has copied it. */
static cenote_status move_tags(const cn_subject *subject, const char *name, const char *new_name, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_branches branches;
    CN_SET(name, cn_arena_printf(&arena, CN_FORK_TAG_PREFIX "%s", name), err);
    if (new_name) CN_SET(new_name, cn_arena_printf(&arena, CN_FORK_TAG_PREFIX "%s", new_name), err);
    CN_TRY(history_of(subject)->list_branches(subject, &arena, &branches, err));
    for (size_t i = 0; i <= branches.count; i++) {
        cenote_status status = move_tag_on(subject, i ? branches.items[i - 1].name : NULL, name, new_name, err);
        if (status != CENOTE_NOT_FOUND) CN_TRY(status);
    }
    return CENOTE_OK;
}

void cn_fork_move_tag(const cn_subject *subject, const char *name, const char *new_name) {
    cenote_error problem;
    if (move_tags(subject, name, new_name, &problem) == CENOTE_OK) return;
    cn_log(subject->catalog->context, CENOTE_LOG_WARNING, "the tag '" CN_FORK_TAG_PREFIX "%s' may be left behind: %s",
           name, problem.message);
}

void cn_fork_warn_of_drop(const cn_subject *subject, const char *tag) {
    CN_AUTO(cn_arena) arena = {0};
    const cn_site *site = &subject->table->site;
    cn_branches branches;
    if (history_of(subject)->on_server || cn_site_list_branches(site, &arena, &branches, NULL) != CENOTE_OK) return;
    for (size_t i = 0; i <= branches.count; i++) {
        cn_site other;
        cn_tag twin;
        if (cn_site_sibling(site, i ? branches.items[i - 1].name : NULL, &arena, &other, NULL) == CENOTE_OK &&
            cn_tag_load(&other, tag, &arena, &twin, NULL) == CENOTE_OK)
            cn_log(site->context, CENOTE_LOG_WARNING,
                   "the branch '%s' has the tag '%s' too; if it forked there, expiry by Java Paimon on %s can now "
                   "delete its files",
                   other.branch, tag, site->branch);
    }
}
