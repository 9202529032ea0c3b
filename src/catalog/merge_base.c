/* merge_base.c: a tag and a commit cannot be made in one step, so the tag only says where in the target to look.
 * I1. "cenote-merging-H-N-R-TARGET" is made before attempt R to merge snapshot H, which will be snapshot N or later.
 *     "cenote-merged-H-N-TARGET" is made after it became snapshot N.
 * I2. While the target retains those snapshots they decide, by their commit user, so a crash or a rollback misleads
 *     nobody. Once they have expired, only the second kind of tag is believed.
 * I3. A target can also have another's merge, by a fast-forward or by forking after it. */
#include "catalog/merge_base.h"

#include "catalog/catalog.h"
#include "catalog/forks.h"
#include "history/forward_trace.h"

#define ANNOUNCED "cenote-merging-"
#define CONFIRMED "cenote-merged-"
#define ATTEMPT_NUMBERS ((uint64_t)1 << 48)

typedef struct {
    bool confirmed, is_for_other; /* than this target */
    int64_t head_id, commit_id;
} mark;

static const cn_history_ops *history_of(const cn_subject *subject) { return subject->catalog->ops->history; }

static bool take_id(const char **text, int64_t *out) {
    char *end;
    *out = strtoll(*text, &end, 10);
    *text = end + 1;
    return *end == '-' && *out > 0 && *out < CN_ID_LIMIT;
}

static bool parse_mark(const cn_merge_pair *pair, const char *name, mark *out) {
    out->confirmed = cn_starts_with(name, CONFIRMED);
    if (!out->confirmed && !cn_starts_with(name, ANNOUNCED)) return false;
    name += out->confirmed ? strlen(CONFIRMED) : strlen(ANNOUNCED);
    bool parses = take_id(&name, &out->head_id) && take_id(&name, &out->commit_id) &&
                  (out->confirmed || take_id(&name, &(int64_t){0}));
    out->is_for_other = parses && strcmp(name, pair->target.table->site.branch) != 0;
    return parses;
}

const char *cn_merge_user(const cn_snapshot *head, cn_arena *arena) {
    return cn_arena_printf(arena, "cenote-merge-%s", head->uuid ? head->uuid : head->delta_list.name);
}

static cenote_status create_mark(const cn_merge_pair *pair, const char *name, int64_t head_id, cenote_error *err) {
    cenote_status status =
        history_of(&pair->source)->create_tag(&pair->source, &(cn_tag_request){name, head_id, CN_ABSENT}, err);
    return status == CENOTE_EXISTS ? CENOTE_OK : status;
}

static cenote_status drop_mark(const cn_merge_pair *pair, const char *name, cenote_error *err) {
    cenote_status status = history_of(&pair->source)->drop_tag(&pair->source, name, err);
    return status == CENOTE_NOT_FOUND ? CENOTE_OK : status;
}

cenote_status cn_merge_base_announce(const cn_merge_pair *pair, int64_t head_id, int64_t latest_id, cn_arena *arena,
                                     const char **tag, cenote_error *err) {
    const cn_site *target = &pair->target.table->site;
    CN_SET(*tag,
           cn_arena_printf(arena, ANNOUNCED "%" PRId64 "-%" PRId64 "-%" PRIu64 "-%s", head_id, latest_id + 1,
                           cn_random_below(target->context, ATTEMPT_NUMBERS) + 1, target->branch),
           err);
    return create_mark(pair, *tag, head_id, err);
}

void cn_merge_base_withdraw(const cn_merge_pair *pair, const char *tag) {
    cenote_error problem;
    if (tag && drop_mark(pair, tag, &problem) != CENOTE_OK)
        cn_log(pair->source.table->site.context, CENOTE_LOG_WARNING, "the branch's tag '%s' is left behind: %s", tag,
               problem.message);
}

cenote_status cn_merge_base_confirm(const cn_merge_pair *pair, int64_t head_id, int64_t commit_id, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_names names;
    const char *name;
    CN_SET(name,
           cn_arena_printf(&arena, CONFIRMED "%" PRId64 "-%" PRId64 "-%s", head_id, commit_id,
                           pair->target.table->site.branch),
           err);
    CN_TRY(create_mark(pair, name, head_id, err));
    CN_TRY(history_of(&pair->source)->list_tags(&pair->source, &arena, &names, err));
    for (size_t i = 0; i < names.count; i++) {
        mark old;
        if (!parse_mark(pair, names.items[i], &old) || old.is_for_other || old.head_id > head_id) continue;
        /* A merge that is not the last stays known for as long as the target could be rolled back to it. */
        bool retained = false;
        if (old.confirmed)
            CN_TRY(cn_site_id_exists(&pair->target.table->site, "snapshot", old.commit_id, &retained, err));
        if (old.confirmed && (retained || old.head_id == head_id)) continue;
        CN_TRY(drop_mark(pair, names.items[i], err));
    }
    return CENOTE_OK;
}

typedef struct {
    const cn_merge_pair *pair;
    int64_t latest_id;
    cn_arena *arena;
    cn_tags source_tags, target_tags;
    const cn_snapshot *base;
    int64_t unconfirmed_id;
    const cn_tag *doubtful; /* the newest mark of a merge that the target may have inherited; or NULL */
} search;

static int compare_tags(const void *left, const void *right) {
    const cn_tag *a = left, *b = right;
    int order = CN_COMPARE(b->snapshot.id, a->snapshot.id);
    return order ? order : strcmp(a->name, b->name);
}

/* The newest first, and a confirmed mark before its announcement. A tag that goes meanwhile starts it again. */
static cenote_status load_tags(const cn_subject *subject, cn_arena *arena, cn_tags *out, cenote_error *err) {
    for (const char *missed = "";;) {
        cenote_status status = CENOTE_OK;
        cn_names names;
        CN_TRY(history_of(subject)->list_tags(subject, arena, &names, err));
        CN_NEW(out->items, arena, names.count, err);
        for (out->count = 0; status == CENOTE_OK && out->count < names.count; out->count++)
            status =
                history_of(subject)->load_tag(subject, names.items[out->count], arena, &out->items[out->count], err);
        if (status == CENOTE_OK) qsort(out->items, out->count, sizeof *out->items, compare_tags);
        if (status != CENOTE_NOT_FOUND || strcmp(missed, names.items[out->count - 1]) == 0) return status;
        missed = names.items[out->count - 1];
    }
}

static bool is_fork_of(const cn_subject *subject, const char *tag) {
    return cn_starts_with(tag, CN_FORK_TAG_PREFIX) &&
           strcmp(tag + strlen(CN_FORK_TAG_PREFIX), subject->table->site.branch) == 0;
}

/* For the mark of a merge into another branch, where the target has expired its snapshot of that id. A target with no
 * fork tag of its own forked at one of its others, if at all. */
static cenote_status note_doubt(search *self, const cn_tag *tag, int64_t commit_id, cenote_error *err) {
    const cn_subject *target = &self->pair->target;
    const char *trace;
    int64_t fork_id = 0;
    for (size_t i = 0; strcmp(target->table->site.branch, CN_MAIN_BRANCH) != 0 && i < self->target_tags.count; i++) {
        fork_id = self->target_tags.items[i].snapshot.id;
        if (is_fork_of(target, self->target_tags.items[i].name)) break;
    }
    CN_TRY(cn_forward_trace_find(&target->table->site, (cn_traced_commit){.id = commit_id}, self->arena, &trace, err));
    if (!self->doubtful && (trace || fork_id >= commit_id)) self->doubtful = tag;
    return CENOTE_OK;
}

static cenote_status was_merged(search *self, const cn_tag *tag, mark made, bool *out, cenote_error *err) {
    const char *user;
    bool has_gaps = false;
    CN_SET(user, cn_merge_user(&tag->snapshot, self->arena), err);
    *out = false;
    for (int64_t id = made.commit_id;
         !*out && id <= (made.confirmed ? CN_MIN(made.commit_id, self->latest_id) : self->latest_id); id++) {
        CN_AUTO(cn_arena) scratch = {0};
        const cn_snapshot *commit;
        CN_TRY(cn_snapshot_find(&self->pair->target.table->site, id, &scratch, &commit, err));
        has_gaps |= !commit;
        *out = commit ? strcmp(commit->commit_user, user) == 0 : made.confirmed && !made.is_for_other;
        if (*out && !made.confirmed && !made.is_for_other) self->unconfirmed_id = id;
    }
    if (*out || !has_gaps) return CENOTE_OK;
    if (made.is_for_other) return note_doubt(self, tag, made.commit_id, err);
    return cn_fail(err, CENOTE_CONFLICT,
                   "an earlier merge was cut short, and the snapshots that would tell if it landed have expired; if it "
                   "did not, drop the branch's tag '%s'",
                   tag->name);
}

static cenote_status target_has(const search *self, const cn_snapshot *snapshot, bool *out, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    const cn_snapshot *theirs;
    CN_TRY(cn_snapshot_find(&self->pair->target.table->site, snapshot->id, &scratch, &theirs, err));
    *out = cn_snapshot_same(theirs, snapshot);
    for (size_t i = 0; i < self->target_tags.count; i++)
        *out |= cn_snapshot_same(&self->target_tags.items[i].snapshot, snapshot);
    return CENOTE_OK;
}

static cenote_status search_tags(search *self, cenote_error *err) {
    for (size_t i = 0; !self->base && i < self->source_tags.count; i++) {
        const cn_tag *tag = &self->source_tags.items[i];
        mark made;
        bool found;
        CN_TRY(target_has(self, &tag->snapshot, &found, err));
        if (!found && parse_mark(self->pair, tag->name, &made)) CN_TRY(was_merged(self, tag, made, &found, err));
        if (found || is_fork_of(&self->pair->source, tag->name)) self->base = &tag->snapshot;
    }
    return CENOTE_OK;
}

/* After a fast-forward the two share snapshots past the fork. Those that they share come before those that differ. */
static cenote_status search_snapshots(search *self, cn_ids ids, cenote_error *err) {
    const cn_snapshot *earliest;
    CN_TRY(cn_snapshot_earliest(&self->pair->target.table->site, self->arena, &earliest, err));
    for (size_t i = 0; earliest && i < ids.count && ids.items[i] <= self->latest_id; i++) {
        if (ids.items[i] < earliest->id || (self->base && ids.items[i] <= self->base->id)) continue;
        const cn_snapshot *snapshot;
        bool shared = false;
        CN_TRY(cn_snapshot_find(&self->pair->source.table->site, ids.items[i], self->arena, &snapshot, err));
        if (snapshot) CN_TRY(target_has(self, snapshot, &shared, err));
        if (snapshot && !shared) break;
        if (!shared) continue;
        self->base = snapshot;
        self->unconfirmed_id = 0;
    }
    return CENOTE_OK;
}

/* A branch that forked has the tag that it forked at, so one with no tag but marks started empty. */
static cenote_status check_started_empty(const search *self, cn_ids ids, cenote_error *err) {
    bool is_sure = !ids.count || ids.items[0] == 1, first_differs;
    CN_TRY(cn_site_id_exists(&self->pair->target.table->site, "snapshot", 1, &first_differs, err));
    for (size_t i = 0; !first_differs && i < self->source_tags.count; i++)
        is_sure &= self->source_tags.items[i].snapshot.id > 1 ||
                   parse_mark(self->pair, self->source_tags.items[i].name, &(mark){0});
    if (is_sure) return CENOTE_OK;
    return cn_fail(err, CENOTE_CONFLICT,
                   "branch '%s' and '%s' have no snapshot or tag in common any more, so what the branch changed is "
                   "not known",
                   self->pair->source.table->site.branch, self->pair->target.table->site.branch);
}

cenote_status cn_merge_base_find(const cn_merge_pair *pair, const cn_snapshot *latest, cn_arena *arena,
                                 cn_merge_base *out, cenote_error *err) {
    search self = {.pair = pair, .latest_id = latest ? latest->id : 0, .arena = arena};
    cn_ids ids;
    CN_TRY(load_tags(&pair->source, arena, &self.source_tags, err));
    CN_TRY(load_tags(&pair->target, arena, &self.target_tags, err));
    CN_TRY(cn_site_list_ids(&pair->source.table->site, "snapshot", arena, &ids, err));
    CN_TRY(search_tags(&self, err));
    CN_TRY(search_snapshots(&self, ids, err));
    if (self.doubtful && (!self.base || self.base->id < self.doubtful->snapshot.id))
        return cn_fail(err, CENOTE_CONFLICT,
                       "'%s' may have an earlier merge of branch '%s', by a fork or a fast-forward, and lacks the "
                       "snapshot that would tell; if it does not, drop the branch's tag '%s'",
                       pair->target.table->site.branch, pair->source.table->site.branch, self.doubtful->name);
    *out = (cn_merge_base){self.base, self.unconfirmed_id};
    return self.base ? CENOTE_OK : check_started_empty(&self, ids, err);
}
