/* draft.c: writes a file and moves it into place. */
#include "server/gateway/disk/draft.h"

#include "server/http/page_cache.h"

#include <stdio.h>

enum { WRITE_BACK_BYTES = 4 << 20, COPY_BUFFER_BYTES = 256 << 10 };
static const char role[] = "the object";

cenote_status cn_object_draft_open(cn_volume *volume, cn_object_draft *out, cenote_error *err) {
    cn_object_draft draft = {.volume = volume, .folder = volume->drafts.number};
    (void)snprintf(draft.name, sizeof draft.name, "%" PRIu64, (uint64_t)volume->draft_count++);
    draft.file = cn_descriptor_of(openat(draft.folder, draft.name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!draft.file.is_open) return cn_disk_fail(err, errno, "create", role);
    *out = draft;
    return CENOTE_OK;
}

static void forget_pages(const cn_object_draft *draft, uint64_t size) {
    cn_page_cache_forget(draft->file.number, draft->start_bytes, draft->start_bytes + size);
}

void cn_object_draft_clear(cn_object_draft *draft) {
    if (draft->file.is_open) forget_pages(draft, draft->size_bytes);
    if (draft->name[0] && !draft->is_assembly) unlinkat(draft->folder, draft->name, 0);
    cn_descriptor_clear(&draft->file);
    *draft = (cn_object_draft){0};
}

/* The disk works while more arrives, so that the seal finds little left to sync. The seal reports any failure. */
static void note_growth(cn_object_draft *draft, uint64_t size) {
    draft->size_bytes += size;
    uint64_t start = draft->written_back_bytes, end = draft->size_bytes - draft->size_bytes % WRITE_BACK_BYTES;
    if (end <= start) return;
    sync_file_range(draft->file.number, (off_t)(draft->start_bytes + start), (off_t)(end - start),
                    SYNC_FILE_RANGE_WRITE);
    forget_pages(draft, start);
    draft->written_back_bytes = end;
}

cenote_status cn_object_draft_write(cn_object_draft *draft, cn_bytes bytes, cenote_error *err) {
    if (draft->limit_bytes && bytes.size > draft->limit_bytes - draft->size_bytes)
        return cn_refuse(err, 400, "IncompleteBody", "the body is longer than the request says");
    CN_TRY(cn_disk_write(draft->file.number, bytes, role, err));
    note_growth(draft, bytes.size);
    return CENOTE_OK;
}

cenote_status cn_object_draft_copy(cn_object_draft *draft, int source, uint64_t offset, uint64_t size,
                                   cenote_error *err) {
    CN_AUTO(cn_buffer) piece = {0};
    for (uint64_t end = offset + size; offset < end;) {
        ssize_t copied = copy_file_range(source, &(off64_t){(off64_t)offset}, draft->file.number, NULL,
                                         CN_MIN(end - offset, WRITE_BACK_BYTES), 0);
        if (copied > 0) {
            note_growth(draft, (uint64_t)copied);
            offset += (uint64_t)copied;
            continue;
        }
        /* Either the file system cannot do it, or the same fault comes back with a better description. */
        piece.size = 0;
        CN_TRY(cn_disk_read(source, offset, CN_MIN(end - offset, COPY_BUFFER_BYTES), "the source", &piece, err));
        CN_TRY(cn_object_draft_write(draft, cn_buffer_bytes(&piece), err));
        offset += piece.size;
    }
    return CENOTE_OK;
}

cenote_status cn_object_draft_skip(cn_object_draft *draft, uint64_t size, cenote_error *err) {
    if (lseek(draft->file.number, (off_t)size, SEEK_CUR) < 0) return cn_disk_fail(err, errno, "join", role);
    draft->written_back_bytes = draft->size_bytes += size;
    return CENOTE_OK;
}

cenote_status cn_object_draft_seal(cn_object_draft *draft, cn_record *record, cenote_error *err) {
    CN_TRY(cn_volume_next_generation(draft->volume, &record->generation, err));
    CN_TRY(cn_record_attach(draft->file.number, record, err));
    return cn_disk_sync(draft->file.number, role, err);
}

int cn_object_draft_move(cn_object_draft *draft, int folder, const char *name, bool replaces) {
    if (renameat2(draft->folder, draft->name, folder, name, replaces ? 0 : RENAME_NOREPLACE) == 0) {
        draft->name[0] = '\0';
        return 0;
    }
    if (replaces || (errno != EINVAL && errno != ENOSYS)) return errno;
    return linkat(draft->folder, draft->name, folder, name, 0) == 0 ? 0 : errno;
}
