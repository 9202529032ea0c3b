/* forward_losses.c: the refusals and warnings of a replace. It changes nothing. */
#include "history/forward_losses.h"

#include "meta/tag.h"

void cn_forward_warn_of_schemas(const cn_site *site, cn_archive ours, cn_archive theirs) {
    for (const cn_archived *schema = ours.items; schema < ours.items + ours.count; schema++)
        if (schema->intact && !cn_archived_equal(schema, cn_archive_find_id(theirs, schema->id)))
            cn_log(site->context, CENOTE_LOG_WARNING, "the branch does not have schema %" PRId64 " of %s, so that goes",
                   schema->id, site->branch);
}

/* A consumer is promised the snapshots that it has yet to read. */
static cenote_status check_consumers(cn_editor *editor, const cn_forward_plan *plan, const cn_forward_request *request,
                                     cenote_error *err) {
    cn_consumers consumers;
    if (plan->discarded.count == 0 && !plan->drops_older) return CENOTE_OK;
    cenote_status status = cn_consumers_load(editor->site, &editor->arena, &consumers, err);
    if (status != CENOTE_OK) return request->keep_commits ? status : CENOTE_OK;
    for (const cn_consumer *consumer = consumers.items; consumer < consumers.items + consumers.count; consumer++) {
        bool is_behind = plan->drops_older && consumer->next_snapshot_id < plan->first_id;
        if (is_behind && request->keep_commits)
            return cn_fail(err, CENOTE_CONFLICT,
                           "the consumer '%s' has yet to read snapshots that the branch has expired, and could not go "
                           "on; `branch merge` spares it, and --discard allows that",
                           consumer->name);
        if (is_behind)
            cn_log(editor->site->context, CENOTE_LOG_WARNING, "the consumer '%s' has yet to read snapshots that go",
                   consumer->name);
        else if (request->dry_run && consumer->next_snapshot_id > plan->resume_id)
            cn_log(editor->site->context, CENOTE_LOG_WARNING, "the consumer '%s' would go back to snapshot %" PRId64,
                   consumer->name, plan->resume_id);
    }
    return CENOTE_OK;
}

static cenote_status refuse_to_discard(const cn_site *target, const char *branch, cn_snapshots commits,
                                       cenote_error *err) {
    return cn_fail(err, CENOTE_CONFLICT,
                   "%s has %zu commit%s from snapshot %" PRId64 " on that the branch '%s' lacks, and would lose %s; "
                   "--discard allows that",
                   target->branch, commits.count, commits.count == 1 ? "" : "s", commits.items[0].id, branch,
                   commits.count == 1 ? "it" : "them");
}

cenote_status cn_forward_weigh_losses(cn_editor *editor, const cn_forward_plan *plan, const cn_forward_request *request,
                                      cenote_error *err) {
    const cn_site *site = editor->site;
    if (request->keep_commits && plan->discarded.count > 0)
        return refuse_to_discard(site, request->branch, plan->discarded, err);
    if (request->keep_commits && plan->drops_schemas && !request->dry_run && !cn_hold_excludes(&editor->hold))
        return cn_fail(err, CENOTE_CONFLICT,
                       "%s has a schema that the branch '%s' lacks, and no lock keeps a writer from using it as it "
                       "goes; stop the writers, and give --discard",
                       site->branch, request->branch);
    CN_TRY(check_consumers(editor, plan, request, err));
    cn_forward_warn_of_schemas(site, plan->target.schemas, plan->source.schemas);
    if (plan->drops_older)
        cn_log(site->context, CENOTE_LOG_WARNING,
               "the branch has expired its snapshots before %" PRId64 ", so those of %s go too", plan->first_id,
               site->branch);
    return CENOTE_OK;
}
