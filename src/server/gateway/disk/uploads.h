/* uploads.h: multipart uploads in progress. Each is a folder of the volume's state, with a description and a file for
 * each part, so it outlasts a restart. The file of a part whose bytes are in the assembly is empty, and its
 * record says where they are. */
#ifndef CN_GATEWAY_UPLOADS_H
#define CN_GATEWAY_UPLOADS_H

#include "server/gateway/disk/change.h"

enum { CN_MAX_PARTS = 10000, CN_UPLOAD_ID_SIZE = 32 };

typedef struct {
    cn_descriptor folder;
    char id[CN_UPLOAD_ID_SIZE + 1];
    cn_object_name object;
    cn_expectation expected; /* as checked when the upload began */
    cn_bytes headers;        /* of the object's record */
    int64_t started_ms;
} cn_multipart;
static inline void cn_multipart_clear(cn_multipart *upload) { cn_descriptor_clear(&upload->folder); }

/* Stores an upload whose object, expectation and headers are set, and sets the rest. Ids sort by starting time. */
CN_CHECKED cenote_status cn_multipart_create(cn_volume *volume, cn_multipart *upload, cenote_error *err);
/* Refuses with NoSuchUpload unless `id` is an upload of that object. The text of `out` lives in the arena. */
CN_CHECKED cenote_status cn_multipart_open(cn_volume *volume, const char *id, cn_object_name object, cn_arena *arena,
                                           cn_multipart *out, cenote_error *err);
CN_CHECKED cenote_status cn_part_number_read(const char *text, int64_t *out, cenote_error *err);
/* Opens the draft of a part. `size_bytes` is the most that it will hold, or 0 if that is unknown. */
CN_CHECKED cenote_status cn_multipart_open_part(cn_volume *volume, const cn_multipart *upload, int64_t number,
                                                uint64_t size_bytes, cn_object_draft *out, cenote_error *err);
/* Stores a part durably, in place of any other of its number. */
CN_CHECKED cenote_status cn_multipart_put_part(cn_multipart *upload, int64_t number, cn_object_draft *draft,
                                               cn_record *record, cenote_error *err);

typedef struct {
    cn_record record; /* its generation is 0 if there is no such part */
    cn_descriptor file;
    bool is_in_assembly;
    uint64_t offset; /* of its bytes in the file */
} cn_stored_part;
static inline void cn_stored_part_clear(cn_stored_part *part) { cn_descriptor_clear(&part->file); }
/* The caller clears `out`, which starts as all-zero, even if this fails. */
CN_CHECKED cenote_status cn_multipart_read_part(const cn_multipart *upload, int64_t number, cn_stored_part *out,
                                                cenote_error *err);
void cn_multipart_remove(cn_volume *volume, const char *id);

/* Uploads whose folders are not open. Release `items` with free(). */
typedef CN_VEC(cn_multipart) cn_multiparts;
/* A bucket's uploads under a prefix, sorted by key and then by id. */
CN_CHECKED cenote_status cn_multipart_list(cn_volume *volume, const char *bucket, const char *prefix, cn_arena *arena,
                                           cn_multiparts *out, cenote_error *err);
/* Removes the uploads that have not changed since that time. */
CN_CHECKED cenote_status cn_multipart_collect(cn_volume *volume, int64_t idle_since_ms, cenote_error *err);

#endif
