/* directories.c: makes, syncs, walks, renames, removes and locks local directories.
 * I1. No walk enters a symbolic link below its root, so it ends, and removes nothing outside the tree.
 * I2. An entry that vanishes during a walk is skipped; any other failure ends the walk. */
#include "store/local/local.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Cuts the last name off `path`; false if nothing lies above it. */
static bool cut_to_parent(char *path) {
    char *slash = strrchr(path, '/');
    if (strcmp(path, "/") == 0 || strcmp(path, ".") == 0 || !path[0]) return false;
    if (slash)
        slash[slash == path ? 1 : 0] = '\0';
    else
        memcpy(path, ".", sizeof ".");
    return true;
}

static cenote_status make_chain(const char *path, size_t level, size_t *levels, cenote_error *err) {
    CN_AUTO_FREE char *parent = NULL;
    CN_SET(parent, strdup(path), err);
    if (!cut_to_parent(parent)) return CENOTE_OK;
    /* A directory that a rival made a moment ago counts as new: the rival may not have synced it yet. */
    *levels = CN_MAX(*levels, level);
    if (mkdir(parent, 0777) == 0 || errno == EEXIST) return CENOTE_OK;
    if (errno == ENOENT) {
        CN_TRY(make_chain(parent, level + 1, levels, err));
        if (mkdir(parent, 0777) == 0 || errno == EEXIST) return CENOTE_OK;
    }
    return cn_fail_errno(err, errno, "make the directory", parent);
}

cenote_status cn_local_make_parents(const char *path, size_t *levels, cenote_error *err) {
    return make_chain(path, 1, levels, err);
}

static cenote_status sync_directory(const char *directory, cenote_error *err) {
    int descriptor = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) return cn_fail_errno(err, errno, "sync", directory);
    int number = fsync(descriptor) == 0 ? 0 : errno;
    close(descriptor);
    /* Some file systems keep names durable by themselves, and refuse the call. */
    bool synced = number == 0 || number == EINVAL || number == ENOTSUP;
    return synced ? CENOTE_OK : cn_fail_errno(err, number, "sync", directory);
}

/* It allocates nothing, because the change that it follows has already been made. */
cenote_status cn_local_sync_name(const char *path, size_t new_levels, cenote_error *err) {
    char directory[PATH_MAX];
    size_t size = strlen(path) + 1;
    if (size > sizeof directory) return cn_fail_errno(err, ENAMETOOLONG, "sync", path);
    memcpy(directory, path, size);
    for (size_t level = 0; level <= new_levels && cut_to_parent(directory); level++)
        CN_TRY(sync_directory(directory, err));
    return CENOTE_OK;
}

static cenote_status local_make_directory(void *state, const char *directory, cenote_error *err) {
    (void)state;
    size_t levels = 0;
    int number = mkdir(directory, 0777) == 0 ? 0 : errno;
    if (number == ENOENT) {
        CN_TRY(cn_local_make_parents(directory, &levels, err));
        number = mkdir(directory, 0777) == 0 ? 0 : errno;
    }
    struct stat status;
    if (number == 0) return cn_local_sync_name(directory, levels, err);
    if (stat(directory, &status) == 0 && S_ISDIR(status.st_mode)) return CENOTE_OK;
    return cn_fail_errno(err, number == EEXIST ? ENOTDIR : number, "make the directory", directory);
}

typedef struct walk {
    cn_buffer path; /* of the entry being visited; the system's limit on its size bounds the depth */
    size_t root_size;
    cenote_status (*on_entry)(struct walk *self, int parent, const char *name, cenote_error *err);
    bool names_suffice; /* so a plain file goes to `visit` as it is */
    cenote_list_depth depth;
    cenote_list_fn visit;
    void *listing;
} walk;

static void walk_clear(walk *self) { cn_buffer_clear(&self->path); }

typedef DIR *directory_ref;
static void directory_ref_clear(directory_ref *directory) {
    if (*directory) closedir(*directory);
}

/* Visits the entries of the directory at self->path. */
static cenote_status walk_directory(walk *self, cenote_error *err) {
    CN_TRY(cn_buffer_check(&self->path, err));
    CN_AUTO(directory_ref) directory = opendir(cn_buffer_text(&self->path));
    if (!directory && (errno == ENOENT || errno == ENOTDIR)) return CENOTE_OK;
    if (!directory) return cn_fail_errno(err, errno, "list", cn_buffer_text(&self->path));
    for (size_t size = self->path.size;; self->path.size = size) {
        errno = 0;
        const struct dirent *entry = readdir(directory);
        if (!entry) return errno ? cn_fail_errno(err, errno, "list", cn_buffer_text(&self->path)) : CENOTE_OK;
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0) continue;
        if (self->names_suffice && entry->d_type == DT_REG) {
            CN_TRY(self->visit(self->listing, entry->d_name, &(cenote_file_info){0}, err));
            continue;
        }
        cn_buffer_append_byte(&self->path, '/');
        cn_buffer_append_text(&self->path, entry->d_name);
        CN_TRY(cn_buffer_check(&self->path, err));
        CN_TRY(self->on_entry(self, dirfd(directory), entry->d_name, err));
    }
}

static cenote_status list_entry(walk *self, int parent, const char *name, cenote_error *err) {
    struct stat status;
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return errno == ENOENT ? CENOTE_OK : cn_fail_errno(err, errno, "list", cn_buffer_text(&self->path));
    if (S_ISDIR(status.st_mode) && self->depth == CENOTE_LIST_TREE) return walk_directory(self, err);
    if (S_ISLNK(status.st_mode) && fstatat(parent, name, &status, 0) != 0) return CENOTE_OK;
    if (S_ISDIR(status.st_mode)) cn_buffer_append_byte(&self->path, '/');
    CN_TRY(cn_buffer_check(&self->path, err));
    cenote_file_info info = cn_local_file_info(&status);
    return self->visit(self->listing, cn_buffer_text(&self->path) + self->root_size + 1, &info, err);
}

static cenote_status list_from(walk *self, const char *directory, cenote_error *err) {
    self->on_entry = list_entry;
    cn_buffer_append_text(&self->path, directory);
    self->root_size = self->path.size;
    return walk_directory(self, err);
}

cenote_status cn_local_list_names(void *state, const char *directory, const char *after, cenote_list_fn visit,
                                  void *listing, cenote_error *err) {
    (void)state, (void)after;
    CN_AUTO(walk) self = {.names_suffice = true, .visit = visit, .listing = listing};
    return list_from(&self, directory, err);
}

static cenote_status local_list(void *state, const char *directory, cenote_list_depth depth, cenote_list_fn visit,
                                void *listing, cenote_error *err) {
    (void)state;
    if (depth == CENOTE_LIST_ANY) {
        struct stat status;
        if (stat(directory, &status) != 0)
            return errno == ENOENT || errno == ENOTDIR ? CENOTE_OK : cn_fail_errno(err, errno, "find", directory);
        cenote_file_info info = cn_local_file_info(&status);
        return S_ISDIR(status.st_mode) ? visit(listing, "", &info, err) : CENOTE_OK;
    }
    CN_AUTO(walk) self = {.depth = depth, .visit = visit, .listing = listing};
    return list_from(&self, directory, err);
}

static cenote_status remove_entry(walk *self, int parent, const char *name, cenote_error *err) {
    if (unlinkat(parent, name, 0) == 0 || errno == ENOENT || errno == ENOTDIR) return CENOTE_OK;
    if (errno == EISDIR) {
        CN_TRY(walk_directory(self, err));
        if (unlinkat(parent, name, AT_REMOVEDIR) == 0 || errno == ENOENT) return CENOTE_OK;
    }
    return cn_fail_errno(err, errno, "delete", cn_buffer_text(&self->path));
}

static cenote_status local_remove_tree(void *state, const char *directory, cenote_error *err) {
    (void)state;
    CN_AUTO(walk) self = {.on_entry = remove_entry};
    cn_buffer_append_text(&self.path, directory);
    return remove_entry(&self, AT_FDCWD, directory, err);
}

static void local_prune_directory(void *state, const char *directory) {
    (void)state;
    rmdir(directory);
}

static int rename_to_free_name(const char *from, const char *to) {
    if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0) return 0;
    if (errno != EINVAL && errno != ENOSYS) return errno;
    /* A plain rename replaces only an empty directory, so losing this race loses no file. */
    if (access(to, F_OK) == 0) return EEXIST;
    return rename(from, to) == 0 ? 0 : errno;
}

static cenote_status local_rename_directory(void *state, const char *from, const char *to, cenote_error *err) {
    (void)state;
    size_t levels = 0;
    int number = rename_to_free_name(from, to);
    if (number == ENOENT && access(from, F_OK) == 0) {
        CN_TRY(cn_local_make_parents(to, &levels, err));
        number = rename_to_free_name(from, to);
    }
    if (number == EEXIST || number == ENOTEMPTY) return cn_fail(err, CENOTE_EXISTS, "%s already exists", to);
    if (number) return cn_fail_errno(err, number, "rename", from);
    CN_TRY(cn_local_sync_name(to, levels, err));
    return cn_local_sync_name(from, 0, err);
}

static cenote_status local_try_lock(void *state, const char *directory, int exclusive, void **lock, cenote_error *err) {
    (void)state;
    CN_AUTO(directory_ref) held = opendir(directory);
    if (!held) return cn_fail_errno(err, errno, "lock", directory);
    if (flock(dirfd(held), (exclusive ? LOCK_EX : LOCK_SH) | LOCK_NB) != 0)
        return cn_fail(err, errno == EWOULDBLOCK ? CENOTE_CONFLICT : CENOTE_UNSUPPORTED, "cannot lock %s", directory);
    *lock = CN_MOVE(held);
    return CENOTE_OK;
}

static void local_unlock(void *lock) {
    flock(dirfd(lock), LOCK_UN); /* closing is not enough if a forked child shares the descriptor */
    closedir(lock);
}

void cn_local_add_directories(cenote_store_ops *ops) {
    ops->list = local_list;
    ops->make_directory = local_make_directory;
    ops->rename_directory = local_rename_directory;
    ops->remove_tree = local_remove_tree;
    ops->prune_directory = local_prune_directory;
    ops->try_lock = local_try_lock;
    ops->unlock = local_unlock;
}
