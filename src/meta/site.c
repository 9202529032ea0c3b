/* site.c: paths and listings of a branch's metadata directories. */
#include "meta/site.h"

#include "base/utf8.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#define BRANCH_PREFIX "branch-"
/* File names end at 255 bytes, and a temporary one adds a prefix and a UUID to the name. */
#define MAX_NEW_NAME_BYTES 200

cenote_status cn_site_check_name(const char *kind, const char *name, cenote_error *err) {
    if (name[strspn(name, " ")] == '\0') return cn_fail(err, CENOTE_INVALID, "a %s name cannot be blank", kind);
    for (const char *at = name; *at; at++)
        if (*at == '/' || (uint8_t)*at < 0x20 || *at == 0x7f)
            return cn_fail(err, CENOTE_INVALID, "the %s name '%s' has a '/' or a control character", kind, name);
    return CENOTE_OK;
}

cenote_status cn_site_check_new_name(const char *kind, const char *name, cenote_error *err) {
    CN_TRY(cn_site_check_name(kind, name, err));
    const char *fault = NULL;
    if (strcasecmp(name, CN_MAIN_BRANCH) == 0) fault = "is the main branch's";
    if (name[strspn(name, "0123456789")] == '\0') fault = "is all digits, like a snapshot id";
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || strchr(name, '\\')) fault = "looks like a path";
    if (strcmp(kind, "branch") == 0 && strchr(name, '$')) fault = "has a '$'";
    if (cn_utf8_valid_size(cn_bytes_of(name)) != strlen(name)) fault = "is not UTF-8";
    if (strlen(name) > MAX_NEW_NAME_BYTES) fault = "is too long";
    return fault ? cn_fail(err, CENOTE_INVALID, "the %s name '%.200s' %s", kind, name, fault) : CENOTE_OK;
}

void cn_error_set_resource(cenote_error *err, const char *kind, const char *name) {
    if (!err) return;
    snprintf(err->resource_type, sizeof err->resource_type, "%s", kind);
    for (char *letter = err->resource_type; *letter; letter++) *letter = (char)toupper((unsigned char)*letter);
    snprintf(err->resource_name, sizeof err->resource_name, "%s", name);
}

cenote_status cn_site_fail(cenote_error *err, cenote_status status, const char *kind, const char *name) {
    if (status == CENOTE_EXISTS)
        cn_error_set(err, status, "the %s '%s' already exists", kind, name);
    else
        cn_error_set(err, status, "there is no %s '%s'", kind, name);
    cn_error_set_resource(err, kind, name);
    return status;
}

cenote_status cn_site_init(cenote_context *context, cenote_store *store, const char *root, const char *branch,
                           cn_arena *arena, cn_site *out, cenote_error *err) {
    cn_site site = {.context = context, .store = store, .branch = CN_MAIN_BRANCH};
    CN_SET(site.root, cn_arena_text(arena, root), err);
    site.branch_root = site.root;
    if (branch && *branch && strcmp(branch, CN_MAIN_BRANCH) != 0) {
        CN_TRY(cn_site_check_name("branch", branch, err));
        CN_SET(site.branch, cn_arena_text(arena, branch), err);
        CN_SET(site.branch_root, cn_arena_printf(arena, "%s/branch/" BRANCH_PREFIX "%s", root, branch), err);
    }
    *out = site;
    return CENOTE_OK;
}

char *cn_site_id_path(const cn_site *site, const char *kind, int64_t id, cn_arena *arena) {
    return cn_arena_printf(arena, "%s/%s/%s-%" PRId64, site->branch_root, kind, kind, id);
}

char *cn_site_name_path(const cn_site *site, const char *kind, const char *name, cn_arena *arena) {
    return cn_arena_printf(arena, "%s/%s/%s-%s", site->branch_root, kind, kind, name);
}

cenote_status cn_site_id_exists(const cn_site *site, const char *kind, int64_t id, bool *out, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    const char *path;
    CN_SET(path, cn_site_id_path(site, kind, id, &scratch), err);
    return cn_store_exists(site->store, path, out, err);
}

cenote_status cn_site_list_names(const cn_site *site, const char *kind, cn_arena *arena, cn_names *out,
                                 cenote_error *err) {
    const char *directory;
    cn_listing listing;
    cn_names names = {0};
    CN_SET(directory, cn_arena_printf(arena, "%s/%s", site->branch_root, kind), err);
    CN_TRY(cn_store_list(site->store, directory, false, arena, &listing, err));
    CN_NEW(names.items, arena, listing.count, err);
    for (size_t i = 0; i < listing.count; i++) {
        const char *name = listing.items[i].name;
        if (!listing.items[i].is_directory && cn_starts_with(name, kind) && name[strlen(kind)] == '-')
            names.items[names.count++] = name + strlen(kind) + 1;
    }
    *out = names;
    return CENOTE_OK;
}

cenote_status cn_site_list_branches(const cn_site *site, cn_arena *arena, cn_branches *out, cenote_error *err) {
    const char *directory;
    cn_listing listing;
    cn_branches branches = {0};
    CN_SET(directory, cn_arena_printf(arena, "%s/branch", site->root), err);
    CN_TRY(cn_store_list(site->store, directory, false, arena, &listing, err));
    CN_NEW(branches.items, arena, listing.count, err);
    for (const cn_entry *entry = listing.items; entry < listing.items + listing.count; entry++)
        if (entry->is_directory && cn_starts_with(entry->name, BRANCH_PREFIX))
            branches.items[branches.count++] = (cn_branch){entry->name + strlen(BRANCH_PREFIX),
                                                           entry->modified_ms > 0 ? entry->modified_ms : CN_ABSENT};
    *out = branches;
    return CENOTE_OK;
}

bool cn_site_parse_id(const char *text, int64_t *out) {
    bool plain = text[strspn(text, "0123456789")] == '\0' && (text[0] != '0' || text[1] == '\0');
    return plain && cn_parse_int(text, out) && *out < CN_ID_LIMIT;
}

static int compare_ids(const void *a, const void *b) { return CN_COMPARE(*(const int64_t *)a, *(const int64_t *)b); }

cenote_status cn_site_list_ids(const cn_site *site, const char *kind, cn_arena *arena, cn_ids *out, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    cn_names names;
    cn_ids ids = {0};
    CN_TRY(cn_site_list_names(site, kind, &scratch, &names, err));
    CN_NEW(ids.items, arena, names.count, err);
    for (size_t i = 0; i < names.count; i++) ids.count += cn_site_parse_id(names.items[i], &ids.items[ids.count]);
    qsort(ids.items, ids.count, sizeof ids.items[0], compare_ids);
    *out = ids;
    return CENOTE_OK;
}
