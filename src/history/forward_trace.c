/* forward_trace.c: forward/forward-FROM-LAST-N says that the commits FROM to LAST of some branch came from another.
 * It holds the time of the last, and the delta lists of the last few, by which commits of one id are told apart. */
#include "history/forward_trace.h"

#include "meta/json.h"

#define TIME_KEY "timeMillis"
#define LISTS_KEY "deltaManifestLists"

static cenote_status format_trace(const cn_forward_plan *plan, cn_buffer *out, cenote_error *err) {
    const cn_archived *first = cn_archive_find_id(plan->source.snapshots, plan->copy_from_id);
    const cn_archived *last = cn_archive_find_id(plan->source.snapshots, plan->last_id);
    json_auto_t *lists = json_array();
    for (const cn_archived *file = first; file <= last; file++)
        if (json_array_append_new(lists, json_string(file->snapshot.delta_list.name)) != 0) return cn_no_memory(err);
    json_auto_t *trace = json_pack("{s:I,s:O}", TIME_KEY, (json_int_t)last->snapshot.time_ms, LISTS_KEY, lists);
    return cn_meta_json_format(trace, out, err);
}

cenote_status cn_forward_trace_leave(cn_editor *editor, const cn_forward_plan *plan, cenote_error *err) {
    CN_AUTO(cn_buffer) json = {0};
    if (plan->copy_from_id > plan->last_id) return CENOTE_OK;
    CN_TRY(format_trace(plan, &json, err));
    /* With no snapshot in common, the target also gets the rows of those that the source has expired. */
    int64_t from_id = plan->copy_from_id > plan->first_id ? plan->copy_from_id : 1;
    cenote_status status = CENOTE_EXISTS;
    for (int number = 0; status == CENOTE_EXISTS; number++) {
        const char *path;
        CN_SET(path,
               cn_arena_printf(&editor->arena,
                               "%s/" CN_FORWARD_TRACES "/" CN_FORWARD_TRACES "-%" PRId64 "-%" PRId64 "-%d",
                               editor->site->root, from_id, plan->last_id, number),
               err);
        CN_TRY(cn_editor_confirm(editor, err));
        status = cn_store_create(editor->site->store, path, cn_buffer_bytes(&json), NULL, err);
    }
    return status;
}

static cenote_status list_traces(const cn_site *site, cn_arena *arena, cn_site *main_branch, cn_names *out,
                                 cenote_error *err) {
    CN_TRY(cn_site_sibling(site, NULL, arena, main_branch, err));
    return cn_site_list_names(main_branch, CN_FORWARD_TRACES, arena, out, err);
}

/* Traces are listed first: one that a rival leaves after the look at the branches must stay. */
cenote_status cn_forward_traces_prune(cn_editor *editor, cenote_error *err) {
    cn_arena *arena = &editor->arena;
    cn_site main_branch;
    cn_names names;
    cn_branches branches;
    CN_TRY(list_traces(editor->site, arena, &main_branch, &names, err));
    CN_TRY(cn_site_list_branches(editor->site, arena, &branches, err));
    for (size_t i = 0; branches.count == 0 && i < names.count; i++)
        CN_TRY(
            cn_editor_delete(editor, cn_site_name_path(&main_branch, CN_FORWARD_TRACES, names.items[i], arena), err));
    return CENOTE_OK;
}

static cenote_status may_have_copied(const cn_site *site, const char *path, int64_t last_id, cn_traced_commit commit,
                                     bool *out, cenote_error *err) {
    CN_AUTO(cn_buffer) json = {0};
    json_auto_t *trace = NULL;
    int64_t time_ms;
    CN_TRY(cn_store_read_all(site->store, path, &json, err));
    CN_TRY(cn_meta_json_parse(cn_buffer_bytes(&json), &trace, err));
    CN_TRY(cn_meta_json_int(trace, TIME_KEY, true, &time_ms, err));
    const json_t *lists = json_object_get(trace, LISTS_KEY);
    size_t count = json_array_size(lists), later = (size_t)(last_id - commit.id);
    const char *list = later < count ? json_string_value(json_array_get(lists, count - 1 - later)) : NULL;
    bool is_other = commit.self && list && strcmp(list, commit.self->delta_list.name) != 0;
    *out = !is_other && !(commit.parent && commit.parent->time_ms > time_ms);
    return CENOTE_OK;
}

cenote_status cn_forward_trace_find(const cn_site *site, cn_traced_commit commit, cn_arena *arena, const char **out,
                                    cenote_error *err) {
    cn_site main_branch;
    cn_names names;
    bool found = false;
    CN_TRY(list_traces(site, arena, &main_branch, &names, err));
    for (size_t i = 0; i < names.count && !found; i++) {
        cn_names parts;
        int64_t from_id, last_id;
        CN_TRY(cn_names_split(names.items[i], '-', arena, &parts, err));
        if (parts.count != 3 || !cn_site_parse_id(parts.items[0], &from_id) ||
            !cn_site_parse_id(parts.items[1], &last_id) || commit.id < from_id || commit.id > last_id)
            continue;
        CN_SET(*out, cn_site_name_path(&main_branch, CN_FORWARD_TRACES, names.items[i], arena), err);
        CN_TRY(cn_context(may_have_copied(site, *out, last_id, commit, &found, err), err, "%s", *out));
    }
    if (!found) *out = NULL;
    return CENOTE_OK;
}
