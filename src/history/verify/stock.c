/* stock.c: one listing answers for most files. What it lacks is looked for singly, as it may be newer or elsewhere. */
#include "history/verify/stock.h"

#include "base/monitor.h"
#include "base/pool.h"

typedef struct cn_stock_item {
    cn_wanted file;
    const char *path;
    cenote_error *damage; /* from malloc, or NULL */
} item;

cenote_status cn_stock_init(const cn_site *site, bool is_deep, cn_findings *findings, cn_stock *out,
                            cenote_error *err) {
    *out = (cn_stock){.findings = findings, .is_deep = is_deep};
    return cn_store_list(site->store, site->root, true, &out->arena, &out->listing, err);
}

static void forget_pending(cn_stock *self) {
    for (size_t i = 0; i < self->pending.count; i++) free(self->pending.items[i].damage);
    self->pending.count = 0;
    cn_arena_clear(&self->scratch);
}

void cn_stock_clear(cn_stock *stock) {
    forget_pending(stock);
    free(stock->pending.items);
    cn_map_clear(&stock->names);
    cn_arena_clear(&stock->arena);
    *stock = (cn_stock){0};
}

static cenote_status keep_damage(item *file, const cenote_error *cause, cenote_error *err) {
    if (!cn_is_damage(cause->code)) return cn_error_forward(cause, err);
    CN_SET(file->damage, malloc(sizeof *cause), err);
    *file->damage = *cause;
    return CENOTE_OK;
}

cenote_status cn_stock_want(cn_stock *stock, cn_places *places, cn_wanted file, cenote_error *err) {
    const cn_address *address = &file.address;
    CN_AUTO(cn_buffer) key = {0};
    cenote_error cause;
    bool is_new;
    cn_buffer_printf(&key, "%s/%" PRId32 "/", address->name, address->directory ? 0 : address->bucket);
    if (!address->directory) cn_buffer_append(&key, address->partition.data, address->partition.size);
    CN_TRY(cn_buffer_check(&key, err));
    CN_TRY(cn_map_add(&stock->names, cn_buffer_bytes(&key), NULL, &is_new, err));
    if (!is_new) return CENOTE_OK;
    CN_TRY(CN_VEC_PUSH(&stock->pending, (item){.file = file}, err));
    item *added = &stock->pending.items[stock->pending.count - 1];
    if (cn_places_find(places, address, false, &stock->scratch, &added->path, &cause) == CENOTE_OK) return CENOTE_OK;
    added->path = address->name;
    return keep_damage(added, &cause, err);
}

static int compare_name(const void *name, const void *entry) { return strcmp(name, ((const cn_entry *)entry)->name); }

static cenote_status check_size(const cn_stock *self, const cn_site *site, const item *wanted, cenote_error *err) {
    const char *inside = cn_path_under(wanted->path, site->root);
    const cn_entry *found =
        inside ? bsearch(inside, self->listing.items, self->listing.count, sizeof *found, compare_name) : NULL;
    int64_t size_bytes = wanted->file.size_bytes;
    cn_entry entry;
    if (found && (size_bytes == CN_ABSENT || (int64_t)found->size_bytes == size_bytes)) return CENOTE_OK;
    cenote_status status = cn_store_stat(site->store, wanted->path, &entry, err);
    if (status == CENOTE_NOT_FOUND) return cn_fail(err, status, "it is missing");
    CN_TRY(status);
    if (size_bytes == CN_ABSENT || (int64_t)entry.size_bytes == size_bytes) return CENOTE_OK;
    return cn_fail(err, CENOTE_CORRUPT, "it has %" PRIu64 " bytes instead of %" PRId64, entry.size_bytes, size_bytes);
}

typedef struct {
    cn_stock *stock;
    const cn_content_check *check;
} examination;

static cenote_status check_file(const examination *self, const item *wanted, cenote_error *err) {
    const cn_wanted *file = &wanted->file;
    CN_TRY(cn_monitor_check(self->check->monitor, err));
    CN_TRY(check_size(self->stock, self->check->site, wanted, err));
    if (!self->stock->is_deep) return CENOTE_OK;
    if (file->entry) return cn_verify_data_file(self->check, file->entry, file->is_changelog, err);
    return file->index ? cn_verify_index_file(self->check, file->index, err) : CENOTE_OK;
}

static cenote_status examine_one(void *argument, size_t index, cenote_error *err) {
    const examination *self = argument;
    item *wanted = &self->stock->pending.items[index];
    cenote_error cause;
    return wanted->damage || check_file(self, wanted, &cause) == CENOTE_OK ? CENOTE_OK
                                                                           : keep_damage(wanted, &cause, err);
}

cenote_status cn_stock_examine(cn_stock *stock, const cn_content_check *check, bool *damaged, cenote_error *err) {
    cenote_verify_result *result = &stock->findings->result;
    CN_TRY(cn_parallel_for(check->site->context, stock->pending.count, examine_one, &(examination){stock, check}, err));
    result->files += stock->pending.count;
    *damaged = false;
    for (size_t i = 0; i < stock->pending.count; i++) {
        const item *wanted = &stock->pending.items[i];
        *damaged |= wanted->damage != NULL;
        if (stock->is_deep && wanted->file.entry && !wanted->damage)
            result->rows += (uint64_t)wanted->file.entry->file.row_count;
    }
    return CENOTE_OK;
}

cenote_status cn_stock_report(cn_stock *stock, const cn_site *site, const char *needed_by, cenote_error *err) {
    const char *advice;
    CN_SET(advice,
           cn_arena_printf(&stock->scratch, "First needed by %s. " CN_RESTORE_ADVICE, needed_by ? needed_by : ""), err);
    for (size_t i = 0; needed_by && i < stock->pending.count; i++) {
        const item *wanted = &stock->pending.items[i];
        cn_finding finding = {CN_FOUND_ERROR, site, wanted->path, advice};
        if (wanted->damage) CN_TRY(cn_findings_add_failure(stock->findings, finding, wanted->damage, err));
    }
    forget_pending(stock);
    return CENOTE_OK;
}
