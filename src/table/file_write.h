/* file_write.h: writes records of one bucket as data files, starting a new one at the target size. */
#ifndef CN_TABLE_FILE_WRITE_H
#define CN_TABLE_FILE_WRITE_H

#include "format/format.h"
#include "meta/file_index/file_index.h"
#include "meta/paths.h"

/* What the files of one write share. Any thread may use it. */
typedef struct {
    const cn_site *site;
    const cn_table_config *config;
    const cn_format *format;
    cn_write_spec spec;
    cn_namer namer;
    int64_t target_rows;
    bool keeps_input; /* a flush also writes its records, unmerged, as a changelog */
    bool dry_run;     /* files are encoded and described, but not stored */
} cn_file_target;

/* Borrows the site and the config. */
CN_CHECKED cenote_status cn_file_target_init(const cn_site *site, const cn_table_config *config, bool dry_run,
                                             cn_file_target *out, cenote_error *err);

/* One thread at a time. Set the first fields and zero the rest. After a failure, only clear it. */
typedef struct {
    cn_file_target *target;
    const char *directory;
    bool is_changelog;
    int32_t level;
    cn_file_source source;
    int64_t next_sequence; /* in an append table, each row takes one */

    CN_VEC(cn_data_file) files; /* finished and durable */
    cn_arena arena;

    cn_data_file current;
    cn_sink *sink;
    cn_writer *writer;
    cn_index_writer *indexes; /* NULL if the table has none */
    cn_buffer last_key;
} cn_rolling_writer;

/* The table's columns; in a primary-key table in key order, and followed by sequence numbers and kinds. */
CN_CHECKED cenote_status cn_rolling_writer_write(cn_rolling_writer *writer, const cn_batch *records, cenote_error *err);
/* Takes the stream, writes all of it, and finishes the last file. */
CN_CHECKED cenote_status cn_rolling_writer_drain(cn_rolling_writer *writer, cn_stream *records, cenote_error *err);
static inline cn_data_files cn_rolling_writer_files(const cn_rolling_writer *writer) {
    return (cn_data_files){writer->files.items, writer->files.count};
}
/* Lets go of buffered rows, but keeps the current file open. */
CN_CHECKED cenote_status cn_rolling_writer_pause(cn_rolling_writer *writer, cenote_error *err);
/* Finishes the current file, if there is one. */
CN_CHECKED cenote_status cn_rolling_writer_roll(cn_rolling_writer *writer, cenote_error *err);
/* Removes the current file. Finished ones stay. */
void cn_rolling_writer_drop_current(cn_rolling_writer *self);
void cn_rolling_writer_clear(cn_rolling_writer *self);

#endif
