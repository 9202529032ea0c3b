/* file_body.c: the kernel sends a file by itself, unless the stretch is so long that it must not stay cached. */
#include "server/http/file_body.h"

#include "server/http/page_cache.h"

#include <errno.h>
#include <unistd.h>

enum { PIECE_BYTES = 256 << 10, FORGET_STEP_BYTES = 4 << 20 };

typedef struct {
    int file;
    uint64_t offset, size, forgotten_end;
} long_body;

static ssize_t read_piece(void *argument, uint64_t position, char *out, size_t room) {
    long_body *self = argument;
    uint64_t at = self->offset + position, passed = at - at % FORGET_STEP_BYTES;
    if (passed > self->forgotten_end) {
        cn_page_cache_forget(self->file, self->forgotten_end, passed);
        self->forgotten_end = passed;
    }
    ssize_t got = TEMP_FAILURE_RETRY(pread(self->file, out, CN_MIN(room, self->size - position), (off_t)at));
    return got > 0 ? got : MHD_CONTENT_READER_END_WITH_ERROR;
}

static void close_body(void *argument) {
    long_body *self = argument;
    close(self->file);
    free(self);
}

struct MHD_Response *cn_file_response(int file, uint64_t offset, uint64_t size) {
    (void)posix_fadvise(file, 0, 0, POSIX_FADV_SEQUENTIAL); /* widens the disk's read-ahead */
    if (size <= CN_CACHED_HEAD_BYTES) return cn_mhd.create_response_from_fd_at_offset64(size, file, offset);
    long_body *body = malloc(sizeof *body);
    if (!body) return NULL;
    *body = (long_body){file, offset, size, offset};
    struct MHD_Response *response =
        cn_mhd.create_response_from_callback(size, PIECE_BYTES, read_piece, body, close_body);
    if (!response) free(body);
    return response;
}
