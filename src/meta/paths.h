/* paths.h: where manifests, data files and index files are, and what new ones are called.
 * Manifests hold partition values, not directories, so the spelling here must be exactly the writer's. */
#ifndef CN_META_PATHS_H
#define CN_META_PATHS_H

#include "meta/config.h"
#include "meta/entry.h"

/* Cenote writes Java's. A reader that misses a file there tries the others, in order. */
typedef enum {
    CN_SPELLING_JAVA,
    CN_SPELLING_PYTHON,       /* Python's str() of each value, unescaped */
    CN_SPELLING_PYTHON_NAIVE, /* the same, without "+00:00" after instants */
    CN_SPELLING_OTHER_STYLE,  /* Java's, as if `partition.legacy-name` were the opposite */
    CN_SPELLING_COUNT,
} cn_spelling;

/* Appends "k=v/k=v/" for a partition row, or nothing for an unpartitioned table. */
CN_CHECKED cenote_status cn_partition_path(const cn_table_config *config, cn_bytes partition, cn_spelling spelling,
                                           cn_buffer *out, cenote_error *err);
/* The directory that holds the partitions or the buckets. */
CN_CHECKED cenote_status cn_data_root(const cn_site *site, const cn_table_config *config, cn_arena *arena,
                                      const char **out, cenote_error *err);
/* Appends a value that is not null as a legacy partition name spells it, unescaped: as Java prints its objects. */
void cn_value_format_legacy(const cn_type *type, const cn_value *value, cn_buffer *out);
/* The full path of a bucket's directory. */
CN_CHECKED cenote_status cn_bucket_path(const cn_site *site, const cn_table_config *config, cn_bytes partition,
                                        int32_t bucket, cn_spelling spelling, cn_arena *arena, const char **out,
                                        cenote_error *err);
/* These two honour external paths. */
CN_CHECKED cenote_status cn_data_file_path(const char *bucket_path, const cn_data_file *file, cn_arena *arena,
                                           const char **out, cenote_error *err);
CN_CHECKED cenote_status cn_index_file_path(const cn_site *site, const cn_table_config *config,
                                            const cn_index_entry *entry, cn_arena *arena, const char **out,
                                            cenote_error *err);
/* Of a manifest, a manifest list or an index manifest. NULL when memory runs out. */
char *cn_manifest_path(const cn_site *site, const char *name, cn_arena *arena);

/* The format that a data file's name declares, such as "parquet"; empty if it has no extension. */
typedef struct {
    char text[16];
} cn_format_name;
cn_format_name cn_data_file_format(const char *file_name);

/* Hands out unique file names. Any thread may use it. */
typedef struct {
    cn_uuid uuid;
    atomic_size_t next;
} cn_namer;
void cn_namer_init(cn_namer *namer, const cenote_context *context);
/* "<prefix><uuid>-<n>", then a dot and the extension unless that is NULL. NULL when memory runs out. */
char *cn_namer_next(cn_namer *namer, const char *prefix, const char *extension, cn_arena *arena);

#endif
