/* file_write.c: cenote_file_write and cenote_file_write_descriptor.
 * I1. A local file is written under a hidden name and renamed when it is whole. An object appears only when whole. */
#include "api/api.h"

#include "base/controls.h"
#include "base/monitor.h"
#include "column/arrow.h"
#include "format/files/any.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    cenote_context *context;
    cenote_file_write_options options;
    cn_arena arena;
    const cn_type *type;
    cn_stream *rows;
    uint64_t row_count;
} file_export;

static void file_export_clear(file_export *self) {
    cn_stream_close(self->rows);
    cn_arena_clear(&self->arena);
}

static cenote_status export_begin(cenote_context *context, struct ArrowArrayStream *rows,
                                  const cenote_file_write_options *options, file_export *self, cenote_error *err) {
    if (!context && rows && rows->release) rows->release(rows);
    CN_REQUIRE(err, context, rows);
    self->context = context;
    CN_TRY(cn_arrow_import_stream(context, rows, &self->arena, &self->type, &self->rows, err));
    return cn_sized_struct_read(options, "cenote_file_write_options", &self->options, sizeof self->options, err);
}

static cenote_status export_to(file_export *self, cn_output output, cenote_error *err) {
    cn_options format_options = {0};
    CN_TRY(cn_options_set_all(&format_options, &self->arena, self->options.format_options, err));
    cn_write_spec spec = {self->type, &format_options};
    CN_AUTO(cn_writer_ref) writer = NULL;
    CN_TRY(cn_any_writer_open(self->context, self->options.format, &spec, output, &writer, err));
    CN_AUTO(cn_batch) batch = {0};
    for (;;) {
        CN_TRY(cn_monitor_check(self->options.monitor, err));
        CN_TRY(cn_stream_next(self->rows, &batch, err));
        if (batch.length == 0) break;
        CN_TRY(writer->write(writer, &batch, err));
        self->row_count += batch.length;
    }
    cn_written written;
    return writer->finish(writer, &written, err);
}

typedef struct {
    int descriptor;
    const char *name;
    cenote_monitor *monitor;
} descriptor_output;

static cenote_status write_descriptor(void *state, cn_bytes bytes, cenote_error *err) {
    const descriptor_output *output = state;
    return cn_descriptor_write(output->descriptor, output->name, bytes, output->monitor, err);
}

/* A text writer sends whole rows, so no character is split between two calls. */
static cenote_status write_terminal(void *state, cn_bytes lines, cenote_error *err) {
    CN_AUTO(cn_buffer) shown = {0};
    cn_controls_escape(lines, &shown);
    CN_TRY(cn_buffer_check(&shown, err));
    return write_descriptor(state, cn_buffer_bytes(&shown), err);
}

static cenote_status export_to_descriptor(file_export *self, int descriptor, const char *name, cenote_error *err) {
    descriptor_output output = {descriptor, name, self->options.monitor};
    cn_text_format unused;
    bool is_shown = isatty(descriptor) && cn_text_format_find(self->options.format, &unused);
    return export_to(self, (cn_output){is_shown ? write_terminal : write_descriptor, &output}, err);
}

static cenote_status export_to_store(file_export *self, const char *path, cenote_error *err) {
    cn_options store_options = {0};
    CN_TRY(cn_options_set_all(&store_options, &self->arena, self->options.store_options, err));
    CN_AUTO(cn_store_ref) store = NULL;
    CN_TRY(cn_store_open(self->context, &store_options, &store, err));
    CN_AUTO(cn_sink_ref) sink = NULL;
    CN_TRY(cn_sink_open(store, path, &sink, err));
    CN_TRY(export_to(self, cn_sink_output(sink), err));
    return cn_sink_finish(sink, err);
}

/* A device or a named pipe cannot be replaced. */
static cenote_status export_to_special(file_export *self, const char *path, cenote_error *err) {
    int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0) return cn_fail_errno(err, errno, "open", path);
    cenote_status status = export_to_descriptor(self, descriptor, path, err);
    close(descriptor);
    return status;
}

static cenote_status export_to_local(file_export *self, const char *path, cenote_error *err) {
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) return export_to_special(self, path, err);
    /* A symbolic link stays one: the file that it names is replaced. */
    CN_AUTO_FREE char *target = exists ? realpath(path, NULL) : NULL;
    if (target) path = target;
    const char *hidden;
    int folder_size = (int)(strrchr(path, '/') - path);
    CN_SET(hidden, cn_arena_printf(&self->arena, "%.*s/.%s.tmp", folder_size, path, cn_uuid_new(self->context).text),
           err);
    int descriptor = open(hidden, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? old.st_mode & 0777 : 0666);
    if (descriptor < 0) return cn_fail_errno(err, errno, "create", path);
    cenote_status status = export_to_descriptor(self, descriptor, path, err);
    if (status == CENOTE_OK && fsync(descriptor) != 0) status = cn_fail_errno(err, errno, "sync", path);
    if (close(descriptor) != 0 && status == CENOTE_OK) status = cn_fail_errno(err, errno, "close", path);
    if (status == CENOTE_OK && rename(hidden, path) != 0) status = cn_fail_errno(err, errno, "replace", path);
    if (status != CENOTE_OK) unlink(hidden);
    return status;
}

static cenote_status choose_format(file_export *self, const char *path, cenote_error *err) {
    const char *extension = strrchr(path, '.');
    if (extension && (strcasecmp(extension, ".gz") == 0 || strcasecmp(extension, ".zst") == 0))
        return cn_fail(err, CENOTE_UNSUPPORTED, "cannot write %s: text is not compressed on output; pipe it to %s",
                       path, extension[1] == 'g' ? "gzip" : "zstd");
    if (!self->options.format) self->options.format = cn_any_format_of_name(path);
    if (self->options.format) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "cannot tell a format from the name %s: pass --format", path);
}

cenote_status cenote_file_write(cenote_context *context, const char *location, struct ArrowArrayStream *rows,
                                const cenote_file_write_options *options, uint64_t *row_count, cenote_error *err) {
    CN_AUTO(file_export) self = {0};
    CN_TRY(export_begin(context, rows, options, &self, err));
    CN_REQUIRE(err, location);
    const char *path;
    CN_TRY(cn_store_resolve(location, &self.arena, &path, err));
    CN_TRY(choose_format(&self, path, err));
    CN_TRY(path[0] == '/' ? export_to_local(&self, path, err) : export_to_store(&self, path, err));
    if (row_count) *row_count = self.row_count;
    return CENOTE_OK;
}

cenote_status cenote_file_write_descriptor(cenote_context *context, int descriptor, struct ArrowArrayStream *rows,
                                           const cenote_file_write_options *options, uint64_t *row_count,
                                           cenote_error *err) {
    CN_AUTO(file_export) self = {0};
    CN_TRY(export_begin(context, rows, options, &self, err));
    if (!self.options.format) self.options.format = "csv";
    CN_TRY(
        export_to_descriptor(&self, descriptor, descriptor == STDOUT_FILENO ? "standard output" : "the output", err));
    if (row_count) *row_count = self.row_count;
    return CENOTE_OK;
}
