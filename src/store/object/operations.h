/* operations.h: the slots of the object backend, as cenote_store_ops describes them. `state` is a cn_object_store. */
#ifndef CN_STORE_OBJECT_OPERATIONS_H
#define CN_STORE_OBJECT_OPERATIONS_H

#include "store/object/call.h"

/* objects.c */
cenote_status cn_object_stat(void *state, const char *path, cenote_file_info *out, cenote_error *err);
cenote_status cn_object_read_all(void *state, const char *path, uint8_t **out, size_t *out_size, cenote_error *err);
cenote_status cn_object_put(void *state, const char *path, cenote_bytes bytes, cenote_put_mode mode, cenote_error *err);
cenote_status cn_object_copy(void *state, const char *from, const char *to, cenote_error *err);
cenote_status cn_object_remove(void *state, const char *const *paths, size_t count, cenote_error *err);
/* Whether the object holds exactly these bytes. */
CN_CHECKED cenote_status cn_object_holds(cn_object_store *store, const char *path, cn_bytes bytes, bool *out,
                                         cenote_error *err);

/* listing.c */
cenote_status cn_object_list(void *state, const char *directory, cenote_list_depth depth, cenote_list_fn visit,
                             void *listing, cenote_error *err);
cenote_status cn_object_list_names(void *state, const char *directory, const char *after, cenote_list_fn visit,
                                   void *listing, cenote_error *err);

/* create.c */
cenote_status cn_object_create(void *state, const char *path, cenote_bytes bytes, int *exclusive, cenote_error *err);
void cn_object_prepare_create(void *state, const char *directory);

/* ranges.c. The most that one request asks for: enough to outweigh its latency, and small enough to spread a file over
 * many connections. */
#define CN_OBJECT_PIECE_BYTES ((size_t)4 << 20)
cenote_status cn_object_read(void *state, const char *path, uint64_t offset, uint8_t *out, size_t size,
                             cenote_error *err);
/* Sets an all-zero call up to read a range into `out`, and begins it. */
CN_CHECKED cenote_status cn_range_start(cn_call *call, cn_object_store *store, const char *path, uint64_t offset,
                                        uint8_t *out, size_t size, cenote_error *err);
CN_CHECKED cenote_status cn_range_finish(cn_call *call, cenote_error *err);

/* reader.c */
cenote_status cn_object_file_open(void *state, const char *path, int64_t *size_bytes, void **file, cenote_error *err);
cenote_status cn_object_file_read(void *file, uint64_t offset, uint8_t *out, size_t size, cenote_error *err);
void cn_object_file_prefetch(void *file, const cenote_range *ranges, size_t count);
void cn_object_file_close(void *file);

/* upload.c */
cenote_status cn_object_sink_open(void *state, const char *path, void **sink, cenote_error *err);
cenote_status cn_object_sink_write(void *sink, cenote_bytes bytes, cenote_error *err);
cenote_status cn_object_sink_finish(void *sink, cenote_error *err);
void cn_object_sink_close(void *sink);

#endif
