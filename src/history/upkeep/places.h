/* places.h: where clean-up may delete. A manifest is input like any other, so what it names becomes a path only if
 * that lies in the table's own directories or under an external path that the table's options give. */
#ifndef CN_HISTORY_UPKEEP_PLACES_H
#define CN_HISTORY_UPKEEP_PLACES_H

#include "base/map.h"
#include "meta/paths.h"

typedef struct {
    const cn_site *site;
    const cn_table_config *config;
    cn_names external_data;     /* `data-file.external-paths` */
    const char *external_index; /* `global-index.external-path`, or NULL */
    cn_map directories;         /* those of other spellings that have been looked for */
    CN_VEC(bool) present;       /* by directory */
    cn_arena arena;
} cn_places;

/* Borrows the site and the config. */
CN_CHECKED cenote_status cn_places_init(const cn_site *site, const cn_table_config *config, cn_places *out,
                                        cenote_error *err);
void cn_places_clear(cn_places *places);

/* What a manifest or a snapshot says about where a file is. */
typedef struct {
    const char *name;
    const char *directory;     /* "manifest", "index" or "statistics"; NULL for a bucket's */
    const char *external_path; /* of this file, or of the data file that it accompanies; or NULL */
    cn_bytes partition;
    int32_t bucket;
} cn_address;

cn_address cn_data_address(const cn_manifest_entry *entry, const char *name);
cn_address cn_index_address(const cn_table_config *config, const cn_index_entry *entry);

/* The file's path, under whichever writer's spelling of its partition it is stored. With `confined`, NULL if clean-up
 * may not delete there. */
CN_CHECKED cenote_status cn_places_find(cn_places *places, const cn_address *address, bool confined, cn_arena *arena,
                                        const char **out, cenote_error *err);

/* What follows the last "/". */
static inline const char *cn_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
/* What follows "<directory>/" in `path`, or NULL if it is not under it. */
const char *cn_path_under(const char *path, const char *directory);

#endif
