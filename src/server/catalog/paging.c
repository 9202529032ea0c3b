/* paging.c: sorts all the entries, and renders only those of the page. A page with a token is never empty. */
#include "server/catalog/paging.h"

#define LARGEST_PAGE 1000

cenote_status cn_name_pattern_parse(const char *text, cn_arena *arena, cn_name_pattern *out, cenote_error *err) {
    *out = (cn_name_pattern){0};
    if (!text || !*text) return CENOTE_OK;
    char *plain;
    CN_NEW(plain, arena, strlen(text) + 1, err);
    out->text = plain;
    for (; *text && *text != '%'; text++) *plain++ = *(text += *text == '\\' && text[1]);
    out->is_exact = !*text;
    return *text && text[1] ? cn_fail(err, CENOTE_INVALID, "a name pattern may have %% only at its end") : CENOTE_OK;
}

bool cn_name_pattern_matches(cn_name_pattern pattern, const char *name) {
    return !pattern.text || (pattern.is_exact ? strcmp(name, pattern.text) == 0 : cn_starts_with(name, pattern.text));
}

cenote_status cn_page_add(cn_page *page, const char *key, const void *item, cenote_error *err) {
    return key ? CN_VEC_PUSH(&page->entries, ((cn_page_entry){key, item}), err) : cn_no_memory(err);
}

static int compare_entries(const void *left, const void *right, void *page) {
    int order = strcmp(((const cn_page_entry *)left)->key, ((const cn_page_entry *)right)->key);
    return ((const cn_page *)page)->descending ? -order : order;
}

static cenote_status read_request(cn_serve_call *call, size_t *size, const char **token, cenote_error *err) {
    const char *text = cn_serve_parameter(call, "maxResults");
    int64_t wanted = 0;
    *token = cn_serve_parameter(call, "pageToken");
    if (text && !cn_parse_int(text, &wanted)) return cn_fail(err, CENOTE_INVALID, "maxResults is not a number");
    CN_TRY(cn_serve_int(call, "maxResults", false, &wanted, err));
    CN_TRY(cn_serve_text(call, "pageToken", false, token, err));
    *size = wanted > 0 && wanted < LARGEST_PAGE ? (size_t)wanted : LARGEST_PAGE;
    return CENOTE_OK;
}

cenote_status cn_page_reply(cn_serve_call *call, cn_page *page, cenote_error *err) {
    size_t size;
    cn_page_entry after = {0};
    CN_TRY(read_request(call, &size, &after.key, err));
    if (page->entries.count) qsort_r(page->entries.items, page->entries.count, sizeof after, compare_entries, page);
    json_auto_t *list = json_array();
    const char *last_key = NULL, *token = NULL;
    for (size_t i = 0; i < page->entries.count && !token; i++) {
        const cn_page_entry *entry = &page->entries.items[i];
        if (after.key && *after.key && compare_entries(entry, &after, page) <= 0) continue;
        json_auto_t *json = NULL;
        if (page->render)
            CN_TRY(page->render(call, entry, &json, err));
        else
            json = json_string(entry->key); /* NULL for a file's name that is not UTF-8 */
        if (!json) continue;
        if (json_array_size(list) == size)
            token = last_key;
        else if (json_array_append(list, json) != 0)
            return cn_no_memory(err);
        last_key = entry->key;
    }
    return cn_serve_reply(call, json_pack("{s:O,s:s?}", page->field, list, "nextPageToken", token), err);
}
