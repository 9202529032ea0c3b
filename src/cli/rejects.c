/* rejects.c: writes the rows that the reader could not take. */
#include "cli/rejects.h"

#include "cli/terminal.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEADER "file,line,error,row\n"

static cenote_status fail_writing(const cn_rejects *rejects, cenote_error *err) {
    return cn_cli_fail(err, CENOTE_IO, "cannot write %s: %s", rejects->path, strerror(errno));
}

static bool holds_something_else(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0) return false;
    char line[sizeof HEADER];
    FILE *file = fopen(path, "re");
    bool is_ours = file && fgets(line, sizeof line, file) && strcmp(line, HEADER) == 0;
    if (file) fclose(file);
    return !is_ours;
}

cenote_status cn_rejects_open(cn_session *session, cn_rejects *out) {
    *out = (cn_rejects){.path = cn_flag_text(&session->arguments, "reject-file")};
    if (!out->path) return CENOTE_OK;
    if (holds_something_else(out->path))
        return cn_session_misuse(session, "%s exists and is not a reject file: name another", out->path);
    out->file = fopen(out->path, "we");
    return out->file && fputs(HEADER, out->file) >= 0 ? CENOTE_OK : fail_writing(out, &session->error);
}

static void put_inside_quotes(FILE *file, const void *text, size_t size) {
    for (const char *at = text; size > 0; at++, size--) {
        if (*at == '"') putc('"', file);
        putc(*at, file);
    }
}

cenote_status cn_rejects_add(void *rejects, const cenote_rejected_row *row, cenote_error *err) {
    cn_rejects *self = rejects;
    putc('"', self->file);
    put_inside_quotes(self->file, row->file, strlen(row->file));
    fprintf(self->file, "\",%" PRIu64 ",\"", row->line);
    put_inside_quotes(self->file, row->error->context, strlen(row->error->context));
    fputs(*row->error->context ? ": " : "", self->file);
    put_inside_quotes(self->file, row->error->message, strlen(row->error->message));
    fputs("\",\"", self->file);
    put_inside_quotes(self->file, row->text.data, row->text.size);
    fputs("\"\n", self->file);
    self->count++;
    return ferror(self->file) ? fail_writing(self, err) : CENOTE_OK;
}

static struct ArrowArrayStream *watched(struct ArrowArrayStream *rows) {
    return &((cn_rejects *)rows->private_data)->watched;
}

static int get_schema(struct ArrowArrayStream *rows, struct ArrowSchema *out) {
    return watched(rows)->get_schema(watched(rows), out);
}

static int get_next(struct ArrowArrayStream *rows, struct ArrowArray *out) {
    int code = watched(rows)->get_next(watched(rows), out);
    ((cn_rejects *)rows->private_data)->has_good_rows |= code == 0 && out->release && out->length > 0;
    return code;
}

static const char *get_last_error(struct ArrowArrayStream *rows) {
    return watched(rows)->get_last_error(watched(rows));
}

static void release(struct ArrowArrayStream *rows) {
    watched(rows)->release(watched(rows));
    rows->release = NULL;
}

void cn_rejects_watch(cn_rejects *rejects, struct ArrowArrayStream *rows) {
    rejects->watched = *rows;
    *rows = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release, rejects};
}

cenote_status cn_rejects_finish(cn_session *session, cn_rejects *rejects) {
    if (!rejects->file) return CENOTE_OK;
    /* A pipe or a device cannot be synced. */
    if (fflush(rejects->file) != 0 || (fsync(fileno(rejects->file)) != 0 && errno != EINVAL))
        return fail_writing(rejects, &session->error);
    if (rejects->count)
        cn_terminal_say("cenote: warning: %" PRIu64 " bad row%s left out and listed in %s", rejects->count,
                        rejects->count == 1 ? " was" : "s were", rejects->path);
    return CENOTE_OK;
}

void cn_rejects_close(cn_rejects *rejects) {
    if (rejects->file) fclose(rejects->file);
}
