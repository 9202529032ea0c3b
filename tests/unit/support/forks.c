/* forks.c: the fixture of the history's tests. */
#include "support/forks.h"

#include "api/table.h"

static const char *full_path(lake *self, const char *path) {
    return cn_arena_printf(&self->arena, FORKS_ROOT "/%s", path);
}

static void delete_everything(lake *self) { LAKE_OK(cn_store_delete_tree(self->memory, FORKS_ROOT, &self->err)); }

void forks_start(lake *self) {
    faulty_store_arm(&self->faulty, FAULT_NONE, 0);
    cenote_table_close(CN_MOVE(self->table));
    delete_everything(self);
    lake_create_orders(self, NULL);
}

static cenote_table *open_branch(lake *self, const char *branch) {
    cenote_table *opened;
    LAKE_OK(cenote_table_reopen(self->table, branch, NULL, &opened, &self->err));
    return opened;
}

void forks_write(lake *self, const char *branch, const char *ids) {
    CN_AUTO(cn_api_table_ref) opened = open_branch(self, branch);
    cenote_write_options options = CENOTE_WRITE_OPTIONS_INIT;
    cn_names each;
    options.fill_missing = true;
    LAKE_OK(cn_names_split(ids, ' ', &self->arena, &each, &self->err));
    for (size_t i = 0; i < each.count; i++) {
        const char *row = cn_arena_printf(&self->arena, "%s,x", each.items[i]);
        LAKE_OK(cenote_table_write(opened, lake_rows(self, LAKE_COLUMNS, row), &options, NULL, &self->err));
    }
}

void forks_add_column(lake *self, const char *branch, const char *column) {
    CN_AUTO(cn_api_table_ref) opened = open_branch(self, branch);
    cenote_schema_change change = {sizeof change, CENOTE_ADD_COLUMN, column, "INT"};
    LAKE_OK(cenote_table_alter(opened, &change, 1, 0, &self->err));
}

void forks_tag(lake *self, const char *branch, const char *name, int64_t snapshot_id) {
    CN_AUTO(cn_api_table_ref) opened = open_branch(self, branch);
    cenote_tag_options options = {sizeof options, snapshot_id, 0};
    LAKE_OK(cenote_table_create_tag(opened, name, &options, 0, &self->err));
}

void forks_branch(lake *self, const char *name, const char *tag) {
    cenote_branch_options options = {sizeof options, tag, false};
    LAKE_OK(cenote_table_create_branch(self->table, name, &options, 0, &self->err));
}

void forks_expire(lake *self, const char *branch, int64_t earliest_id) {
    const char *folder = branch ? cn_arena_printf(&self->arena, "branch/branch-%s/snapshot", branch) : "snapshot";
    for (int64_t id = 1; id < earliest_id; id++)
        forks_put(self, cn_arena_printf(&self->arena, "%s/snapshot-%" PRId64, folder, id), NULL);
    forks_put(self, cn_arena_printf(&self->arena, "%s/EARLIEST", folder),
              cn_arena_printf(&self->arena, "%" PRId64, earliest_id));
}

const char *forks_read(lake *self, const char *branch, const char *tag) {
    CN_AUTO(cn_api_table_ref) opened = open_branch(self, branch);
    cenote_scan_options options = CENOTE_SCAN_OPTIONS_INIT;
    options.columns = (const char *const[]){"id", NULL};
    options.tag = tag;
    return lake_read(self, opened, &options);
}

void forks_put(lake *self, const char *path, const char *text) {
    path = full_path(self, path);
    LAKE_OK(text ? cn_store_put(self->memory, path, cn_bytes_of(text), CN_PUT_REPLACE, &self->err)
                 : cn_store_delete(self->memory, &path, 1, &self->err));
}

static cn_bytes content_of(lake *self, const char *path) {
    CN_AUTO(cn_buffer) content = {0};
    if (cn_store_read_all(self->memory, full_path(self, path), &content, NULL) != CENOTE_OK) return (cn_bytes){0};
    return (cn_bytes){cn_arena_copy(&self->arena, content.data, content.size), content.size};
}

const char *forks_get(lake *self, const char *path) { return (const char *)content_of(self, path).data; }

const char *forks_list(lake *self, const char *directory) {
    cn_listing listing;
    const char *names = "";
    LAKE_OK(cn_store_list(self->memory, full_path(self, directory), false, &self->arena, &listing, &self->err));
    for (size_t i = 0; i < listing.count; i++)
        names = cn_arena_printf(&self->arena, "%s%s%s", names, i ? " " : "", listing.items[i].name);
    return names;
}

/* Only the files under `prefix` get their contents. */
static forks_image save_part(lake *self, const char *prefix) {
    forks_image image;
    LAKE_OK(cn_store_list(self->memory, FORKS_ROOT, true, &self->arena, &image.files, &self->err));
    image.contents = cn_arena_alloc(&self->arena, image.files.count, sizeof *image.contents);
    for (size_t i = 0; i < image.files.count; i++)
        if (cn_starts_with(image.files.items[i].name, prefix))
            image.contents[i] = content_of(self, image.files.items[i].name);
    return image;
}

forks_image forks_save(lake *self) { return save_part(self, ""); }

void forks_load(lake *self, forks_image image) {
    delete_everything(self);
    for (size_t i = 0; i < image.files.count; i++)
        LAKE_OK(cn_store_put(self->memory, full_path(self, image.files.items[i].name), image.contents[i],
                             CN_PUT_REPLACE, &self->err));
}

static void describe(forks_image image, const char *prefix, cn_buffer *out) {
    for (size_t i = 0; i < image.files.count; i++) {
        uint64_t digest = 0;
        if (!cn_starts_with(image.files.items[i].name, prefix)) continue;
        for (size_t at = 0; at < image.contents[i].size; at++) digest = digest * 1000003 + image.contents[i].data[at];
        cn_buffer_printf(out, "%s %" PRIx64 "\n", image.files.items[i].name, digest);
    }
}

void forks_expect(lake *self, forks_image image, const char *prefix) {
    CN_AUTO(cn_buffer) expected = {0};
    CN_AUTO(cn_buffer) actual = {0};
    describe(image, prefix, &expected);
    describe(save_part(self, prefix), prefix, &actual);
    assert_string_equal(cn_buffer_text(&actual), cn_buffer_text(&expected));
}

const char *forks_changes(lake *self) {
    const char *changes = "";
    for (size_t i = 0; i < self->faulty.calls.count; i++) {
        store_call call = self->faulty.calls.items[i];
        if (!strstr("stat list read_all", call.operation))
            changes =
                cn_arena_printf(&self->arena, "%s%s%s %s", changes, *changes ? "; " : "", call.operation,
                                call.path + (cn_starts_with(call.path, FORKS_ROOT "/") ? strlen(FORKS_ROOT "/") : 0));
    }
    return changes;
}

static cenote_status acquire(cn_commit_lock *base, cenote_error *err) {
    forks_lock *lock = (forks_lock *)base;
    if (lock->held) return cn_fail(err, CENOTE_INVALID, "the lock is not re-entrant");
    lock->held = true;
    lock->acquisitions++;
    return CENOTE_OK;
}

static cenote_status confirm(cn_commit_lock *base, cenote_error *err) {
    forks_lock *lock = (forks_lock *)base;
    if (lock->confirmations == 0) return cn_fail(err, CENOTE_CONFLICT, "the lease is gone");
    lock->confirmations--;
    return CENOTE_OK;
}

static void release(cn_commit_lock *base) { ((forks_lock *)base)->held = false; }

forks_lock forks_lock_for(size_t confirmations) {
    return (forks_lock){{acquire, confirm, release}, confirmations, 0, false};
}
