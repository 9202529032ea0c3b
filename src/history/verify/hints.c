/* hints.c: Cenote survives any hint, but Java believes a LATEST that is too high, and an EARLIEST that is too high
 * hides snapshots from it. */
#include "history/verify/hints.h"

#include "history/editor.h"

#define REPAIR_ADVICE "Run verify with --repair."

typedef struct {
    int64_t said, right; /* 0: nothing usable, and no snapshot */
    bool exists, is_needed;
} hint_state;

/* The hint is read first, so that a commit in between makes it seem behind and never ahead. */
static cenote_status read_state(const cn_site *site, cn_hint hint, hint_state *out, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    const char *path;
    cn_ids ids;
    CN_TRY(cn_hint_read(site, hint, &out->said, err));
    CN_SET(path, cn_hint_path(site, hint, &scratch), err);
    out->exists = true;
    if (out->said == 0) CN_TRY(cn_store_exists(site->store, path, &out->exists, err));
    CN_TRY(cn_site_list_ids(site, "snapshot", &scratch, &ids, err));
    out->right = ids.count == 0 ? 0 : ids.items[hint == CN_HINT_LATEST ? ids.count - 1 : 0];
    /* A new branch has no hints, and no table has an EARLIEST until something expires. */
    out->is_needed = hint == CN_HINT_LATEST && ids.count > 1;
    return CENOTE_OK;
}

static bool is_wrong(hint_state state) { return state.said != state.right && (state.exists || state.is_needed); }

static cenote_status report(cn_findings *findings, cn_finding finding, hint_state state, cenote_error *err) {
    if (state.said != 0)
        return cn_findings_add(findings, finding, err, "it named snapshot %" PRId64 " instead of %" PRId64, state.said,
                               state.right);
    return cn_findings_add(findings, finding, err, "it %s, and should name snapshot %" PRId64,
                           state.exists ? "did not parse" : "was missing", state.right);
}

static cenote_status check(const cn_site *site, cn_commit_lock *lock, cn_hint hint, bool repairs, cn_findings *findings,
                           cenote_error *err) {
    CN_AUTO(cn_editor) editor = {0};
    hint_state state;
    CN_TRY(read_state(site, hint, &state, err));
    if (!is_wrong(state)) return CENOTE_OK;
    CN_TRY(cn_editor_open(site, lock, !repairs, &editor, err));
    CN_TRY(read_state(site, hint, &state, err));
    if (!is_wrong(state)) return CENOTE_OK;

    bool is_ahead = hint == CN_HINT_LATEST && state.said > state.right;
    cn_finding finding = {is_ahead ? CN_FOUND_ERROR : CN_FOUND_WARNING, site, cn_hint_path(site, hint, &editor.arena),
                          REPAIR_ADVICE};
    if (state.right == 0) {
        finding.advice = "Put the snapshot files back, or run an interrupted fast-forward again. If the branch is "
                         "meant to be empty, delete the hint.";
        return cn_findings_add(findings, finding, err, "it names snapshot %" PRId64 ", but there is none", state.said);
    }
    if (is_ahead)
        finding.advice = "If later snapshots were lost, put their files back, or run an interrupted fast-forward "
                         "again. Otherwise run verify with --repair.";
    if (repairs) {
        CN_TRY(cn_editor_write_hint(&editor, hint, state.right, err));
        finding.severity = CN_FOUND_REPAIRED;
        finding.advice =
            is_ahead ? "If later snapshots were lost, put their files back before any write or vacuum." : "";
    }
    return report(findings, finding, state, err);
}

cenote_status cn_verify_hints(const cn_site *site, cn_commit_lock *lock, bool repairs, cn_findings *findings,
                              cenote_error *err) {
    CN_TRY(check(site, lock, CN_HINT_EARLIEST, repairs, findings, err));
    return check(site, lock, CN_HINT_LATEST, repairs, findings, err);
}
