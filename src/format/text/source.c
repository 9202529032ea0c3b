/* source.c: reads files and pipes in order, and spools pipes. See source.h for the invariants. */
#include "format/text/source.h"

#include "base/monitor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#define WAIT_STEP_MS 100
#define SPOOL_STEP_BYTES ((size_t)1 << 20)

cenote_status cn_source_open(cenote_store *store, const char *location, cenote_monitor *monitor, cn_arena *arena,
                             cn_source *out, cenote_error *err) {
    if (strcmp(location, "-") == 0) {
        *out = (cn_source){.name = "standard input", .store = store, .monitor = monitor, .descriptor = STDIN_FILENO};
        return CENOTE_OK;
    }
    cn_source input = {.store = store, .monitor = monitor};
    CN_SET(input.name, cn_arena_text(arena, location), err);
    const char *path;
    CN_TRY(cn_store_resolve(location, arena, &path, err));
    struct stat status;
    if (path[0] != '/' || stat(path, &status) != 0 || S_ISREG(status.st_mode)) {
        CN_TRY(cn_file_open(store, path, -1, &input.file, err));
    } else if (S_ISDIR(status.st_mode)) {
        return cn_fail(err, CENOTE_INVALID, "%s is a directory: name the files in it", location);
    } else {
        input.descriptor = open(path, O_RDONLY | O_CLOEXEC);
        if (input.descriptor < 0) return cn_fail_errno(err, errno, "open", location);
        input.owns_descriptor = true;
    }
    *out = input;
    return CENOTE_OK;
}

void cn_source_clear(cn_source *input) {
    cn_file_ref_clear(&input->file);
    if (input->owns_descriptor) close(input->descriptor);
    cn_buffer_clear(&input->kept);
    *input = (cn_source){0};
}

/* A signal may go to another thread, so a wait for a pipe is cut into steps that each look for a cancellation. */
static cenote_status wait_until_ready(int descriptor, short events, cenote_monitor *monitor, cenote_error *err) {
    for (;;) {
        CN_TRY(cn_monitor_check(monitor, err));
        int ready = poll(&(struct pollfd){.fd = descriptor, .events = events}, 1, WAIT_STEP_MS);
        if (ready > 0 || (ready < 0 && errno != EINTR)) return CENOTE_OK; /* the next call reports any fault */
    }
}

static bool should_retry(void) { return errno == EINTR || errno == EAGAIN; }

static cenote_status read_pipe(cn_source *input, uint8_t *out, size_t capacity, size_t *size, cenote_error *err) {
    for (*size = 0; *size < capacity && !input->drained;) {
        CN_TRY(wait_until_ready(input->descriptor, POLLIN, input->monitor, err));
        ssize_t count = read(input->descriptor, out + *size, capacity - *size);
        if (count < 0 && should_retry()) continue;
        if (count < 0) return cn_fail_errno(err, errno, "read", input->name);
        input->drained = count == 0;
        *size += (size_t)count;
    }
    return CENOTE_OK;
}

cenote_status cn_source_read(cn_source *input, uint8_t *out, size_t capacity, size_t *size, cenote_error *err) {
    if (input->file) {
        *size = (size_t)CN_MIN(capacity, cn_file_size(input->file) - input->offset);
        if (*size) CN_TRY(cn_file_read(input->file, input->offset, out, *size, err));
    } else {
        size_t replayed = 0, fresh;
        if (input->offset < input->kept.size) {
            replayed = CN_MIN(capacity, input->kept.size - (size_t)input->offset);
            memcpy(out, input->kept.data + input->offset, replayed);
        }
        CN_TRY(read_pipe(input, out + replayed, capacity - replayed, &fresh, err));
        if (!input->read_once) cn_buffer_append(&input->kept, out + replayed, fresh);
        CN_TRY(cn_buffer_check(&input->kept, err));
        *size = replayed + fresh;
    }
    input->offset += *size;
    return CENOTE_OK;
}

void cn_source_rewind(cn_source *input) {
    CN_ASSERT(!input->read_once);
    input->offset = 0;
}

void cn_source_read_once(cn_source *input) { input->read_once = true; }

cenote_status cn_descriptor_write(int descriptor, const char *name, cn_bytes bytes, cenote_monitor *monitor,
                                  cenote_error *err) {
    for (size_t done = 0; done < bytes.size;) {
        CN_TRY(wait_until_ready(descriptor, POLLOUT, monitor, err));
        ssize_t count = write(descriptor, bytes.data + done, bytes.size - done);
        if (count < 0 && should_retry()) continue;
        if (count < 0 && errno == EPIPE) return cn_fail(err, CENOTE_CANCELLED, "the reader of %s has gone", name);
        if (count < 0) return cn_fail_errno(err, errno, "write", name);
        done += (size_t)count;
    }
    return CENOTE_OK;
}

static cenote_status copy_pipe(cn_source *input, int copy, const char *name, cenote_error *err) {
    uint64_t total = 0;
    do {
        CN_TRY(cn_descriptor_write(copy, name, cn_buffer_bytes(&input->kept), input->monitor, err));
        total += input->kept.size;
        CN_TRY(cn_monitor_report(input->monitor, (cenote_progress){.step = "receiving", .done = total}, err));
        input->kept.size = 0;
        if (!cn_buffer_reserve(&input->kept, SPOOL_STEP_BYTES)) return cn_no_memory(err);
        CN_TRY(read_pipe(input, input->kept.data, SPOOL_STEP_BYTES, &input->kept.size, err));
    } while (input->kept.size);
    cn_buffer_clear(&input->kept);
    /* The copy has no name left, so the store reaches it through its descriptor. */
    CN_AUTO(cn_buffer) path = {0};
    cn_buffer_printf(&path, "/dev/fd/%d", copy);
    CN_TRY(cn_buffer_check(&path, err));
    return cn_file_open(input->store, cn_buffer_text(&path), -1, &input->file, err);
}

cenote_status cn_source_spool(cn_source *input, cenote_error *err) {
    if (input->file) return CENOTE_OK;
    CN_ASSERT(!input->read_once);
    const char *directory = getenv("TMPDIR");
    CN_AUTO(cn_buffer) path = {0};
    cn_buffer_printf(&path, "%s/cenote-input-XXXXXX", directory && *directory ? directory : "/tmp");
    const char *name = cn_buffer_text(&path);
    CN_TRY(cn_buffer_check(&path, err));
    int copy = mkostemp((char *)path.data, O_CLOEXEC);
    if (copy < 0) return cn_fail_errno(err, errno, "create", name);
    unlink(name);
    cenote_status status = copy_pipe(input, copy, name, err);
    if (input->owns_descriptor) close(input->descriptor);
    input->descriptor = copy;
    input->owns_descriptor = true;
    return status;
}
