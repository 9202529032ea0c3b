/* editor.h: the one way in which history/ changes a table's metadata: under an exclusive hold, whose lease is
 * confirmed before every write and delete. A path may be NULL, as from a failed allocation. */
#ifndef CN_HISTORY_EDITOR_H
#define CN_HISTORY_EDITOR_H

#include "meta/hold.h"

typedef struct {
    const cn_site *site;
    cn_hold hold;
    cn_arena arena; /* for the operation's own use */
} cn_editor;

/* A dry run takes no lock, and must then change nothing. */
CN_CHECKED cenote_status cn_editor_open(const cn_site *site, cn_commit_lock *lock, bool dry_run, cn_editor *out,
                                        cenote_error *err);
void cn_editor_clear(cn_editor *editor);
/* Logs that `action` is unsafe beside writers, if nothing keeps them out. */
void cn_editor_warn_if_unlocked(const cn_editor *editor, const char *action);

/* Fails once the lease is gone. The functions below call it themselves. */
CN_CHECKED cenote_status cn_editor_confirm(const cn_editor *editor, cenote_error *err);
/* Equal bytes count as done. Other bytes are CENOTE_CONFLICT: a writer does not take the lock. */
CN_CHECKED cenote_status cn_editor_create(const cn_editor *editor, const char *path, cn_bytes bytes, cenote_error *err);
CN_CHECKED cenote_status cn_editor_replace(const cn_editor *editor, const char *path, cn_bytes bytes,
                                           cenote_error *err);
CN_CHECKED cenote_status cn_editor_delete(const cn_editor *editor, const char *path, cenote_error *err);
CN_CHECKED cenote_status cn_editor_write_hint(const cn_editor *editor, cn_hint hint, int64_t id, cenote_error *err);
CN_CHECKED cenote_status cn_editor_delete_hint(cn_editor *editor, cn_hint hint, cenote_error *err);
/* Deletes the metadata of long-lived changelogs from `first_id` on. */
CN_CHECKED cenote_status cn_editor_delete_changelogs(cn_editor *editor, int64_t first_id, cenote_error *err);
/* Moves back to `next_id` each consumer that is past it, with a warning: the ids from there on will name other commits,
 * which it would skip. */
CN_CHECKED cenote_status cn_editor_rewind_consumers(cn_editor *editor, int64_t next_id, cenote_error *err);

#endif
