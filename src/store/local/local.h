/* local.h: the backend for a POSIX file system. */
#ifndef CN_STORE_LOCAL_LOCAL_H
#define CN_STORE_LOCAL_LOCAL_H

#include "store/store.h"

CN_CHECKED cenote_status cn_local_store_open(cenote_context *context, cenote_store **out, cenote_error *err);

/* The rest is shared by this folder's files. Each of the first three fills its slots; their state is the context. */
void cn_local_add_reading(cenote_store_ops *ops);
void cn_local_add_writing(cenote_store_ops *ops);
void cn_local_add_directories(cenote_store_ops *ops);
cenote_status cn_local_list_names(void *state, const char *directory, const char *after, cenote_list_fn visit,
                                  void *listing, cenote_error *err);

struct stat;
cenote_file_info cn_local_file_info(const struct stat *status);
/* Makes the missing directories above `path`, and raises `*levels` to how many of them, counted upwards, are new. */
CN_CHECKED cenote_status cn_local_make_parents(const char *path, size_t *levels, cenote_error *err);
/* Makes the name `path` durable, and the names of the `new_levels` directories above it. */
CN_CHECKED cenote_status cn_local_sync_name(const char *path, size_t new_levels, cenote_error *err);

#endif
