/* rejects.h: the file that --reject-file names: CSV of file, line, error and row. */
#ifndef CN_CLI_REJECTS_H
#define CN_CLI_REJECTS_H

#include "cli/session.h"

typedef struct {
    const char *path; /* NULL without the flag */
    FILE *file;
    uint64_t count;
    struct ArrowArrayStream watched;
    bool has_good_rows;
} cn_rejects;

/* It replaces an earlier reject file, but no other file: that could be an input. */
CN_CLI_CHECKED cenote_status cn_rejects_open(cn_session *session, cn_rejects *out);
/* A cenote_reject_fn. */
cenote_status cn_rejects_add(void *rejects, const cenote_rejected_row *row, cenote_error *err);
/* Puts a stream in the place of `rows` that notes whether any arrive. One is watched at a time. */
void cn_rejects_watch(cn_rejects *rejects, struct ArrowArrayStream *rows);
/* Makes the file durable, and warns if it has rows. It comes before the commit that leaves them out. */
CN_CLI_CHECKED cenote_status cn_rejects_finish(cn_session *session, cn_rejects *rejects);
void cn_rejects_close(cn_rejects *rejects);

#endif
