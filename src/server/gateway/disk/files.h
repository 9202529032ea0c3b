/* files.h: descriptors, and the system calls on them that every part of the gateway's storage makes.
 * Errors name a key or a role, never a path of the machine, because clients read them. */
#ifndef CN_GATEWAY_FILES_H
#define CN_GATEWAY_FILES_H

#include "server/http/server.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* An open file or folder. All-zero is none. */
typedef struct {
    int number;
    bool is_open;
} cn_descriptor;
/* Takes the result of an open call, which may have failed. */
static inline cn_descriptor cn_descriptor_of(int number) { return (cn_descriptor){number, number >= 0}; }
/* Leaves errno as it was. */
void cn_descriptor_clear(cn_descriptor *descriptor);

/* These open one name of a folder, never through a symbolic link. On failure errno says why. */
cn_descriptor cn_folder_open(int parent, const char *name);
cn_descriptor cn_entry_open(int parent, const char *name);
/* Whether such a failure only means that nothing servable has the name. */
static inline bool cn_errno_is_absence(int number) {
    return number == ENOENT || number == ENOTDIR || number == ELOOP || number == ENXIO;
}

/* A full disk is 507 and a refused permission 403; anything else is the server's fault. */
CN_CHECKED cenote_status cn_disk_fail(cenote_error *err, int number, const char *action, const char *what);
CN_CHECKED cenote_status cn_disk_sync(int descriptor, const char *what, cenote_error *err);
CN_CHECKED cenote_status cn_disk_write(int descriptor, cn_bytes bytes, const char *what, cenote_error *err);
/* Appends exactly `size` bytes of the file. */
CN_CHECKED cenote_status cn_disk_read(int descriptor, uint64_t offset, size_t size, const char *what, cn_buffer *out,
                                      cenote_error *err);
/* Reads a small file whole. CENOTE_NOT_FOUND if there is none. */
CN_CHECKED cenote_status cn_disk_load(int folder, const char *name, cn_buffer *out, cenote_error *err);
/* Makes or replaces a private file, all at once and durably. One thread at a time for each folder. */
CN_CHECKED cenote_status cn_disk_save(int folder, const char *name, cn_bytes bytes, cenote_error *err);

/* Calls `visit` with each entry of a folder but "." and "..". `type` is DT_REG, DT_DIR or something else. */
typedef cenote_status (*cn_entry_fn)(void *argument, int folder, const char *name, int type, cenote_error *err);
CN_CHECKED cenote_status cn_folder_each(int folder, cn_entry_fn visit, void *argument, cenote_error *err);
bool cn_folder_is_empty(int folder);
/* Removes the files of a folder, as far as it can. */
void cn_folder_remove_files(int folder);

#endif
