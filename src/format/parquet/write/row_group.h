/* row_group.h: the chunks of the open row group, encoded side by side on the pool. */
#ifndef CN_FORMAT_PARQUET_WRITE_ROW_GROUP_H
#define CN_FORMAT_PARQUET_WRITE_ROW_GROUP_H

#include "base/pool.h"
#include "format/parquet/write/chunk.h"

/* All-zero is empty. It must not move. Between start and wait, only clear may be called and no field read. */
typedef struct {
    cn_chunk *chunks; /* one for each leaf */
    size_t chunk_count;
    /* The rest is row_group.c's. */
    cenote_context *context;
    cn_page_workspace *workspaces; /* one for each thread that can take part */
    size_t workspace_count;
    struct cn_chunk_turn *turns;
    atomic_size_t next_turn;
    cn_batch batch;
    cn_row_range rows;
    bool last;
    cn_task task;
} cn_group_encoder;

CN_CHECKED cenote_status cn_group_encoder_init(cn_group_encoder *encoder, cenote_context *context,
                                               const cn_file_layout *layout, const cn_write_settings *settings,
                                               cenote_error *err);
void cn_group_encoder_clear(cn_group_encoder *encoder);

/* Has the rows appended to every chunk, in the background if they are many. It shares the batch. `last` completes the
 * chunks; then there may be no rows and no batch. */
CN_CHECKED cenote_status cn_group_encoder_start(cn_group_encoder *encoder, cn_row_range rows, bool last,
                                                cenote_error *err);
/* Does nothing if nothing was started. */
CN_CHECKED cenote_status cn_group_encoder_wait(cn_group_encoder *encoder, cenote_error *err);
/* Frees the working memory. */
void cn_group_encoder_rest(cn_group_encoder *encoder);

#endif
