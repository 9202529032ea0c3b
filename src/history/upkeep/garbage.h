/* garbage.h: files that are to be deleted unless something turns out to need them.
 * I1. A file is spared by its bare name. Names are unique in practice; where two files share one, both stay.
 * I2. Sparing is for good. */
#ifndef CN_HISTORY_UPKEEP_GARBAGE_H
#define CN_HISTORY_UPKEEP_GARBAGE_H

#include "history/upkeep/places.h"

/* What must be read to learn whether a file is needed. */
typedef enum {
    CN_GARBAGE_MANIFEST, /* a list or a manifest, which a snapshot has from its parent or else makes anew */
    CN_GARBAGE_INDEX,    /* an index manifest, an index file or statistics, which a restore can bring back */
    CN_GARBAGE_DATA,     /* whatever a manifest's entries name */
    CN_GARBAGE_KINDS,
} cn_garbage_kind;

typedef struct {
    cn_address address;
    const char *path;    /* NULL until the address is looked up */
    int64_t size_bytes;  /* or CN_ABSENT */
    bool only_if_listed; /* its directory may hold other tables' files, so a manifest of this one must name it */
    size_t name;
} cn_garbage_file;

typedef struct {
    cn_garbage_kind kind;
    bool is_spared;
    bool is_listed; /* a retained manifest names it, alive or dead */
    bool is_opened; /* it is a manifest whose entries are garbage too */
} cn_garbage_name;

typedef struct {
    cn_places places;
    cn_map names;
    CN_VEC(cn_garbage_name) states; /* by name */
    CN_VEC(cn_garbage_file) files;
    size_t unspared[CN_GARBAGE_KINDS];
    cn_arena arena;
} cn_garbage;

/* Borrows the site and the config. CENOTE_UNSUPPORTED for a table whose files have readers that Cenote cannot see. */
CN_CHECKED cenote_status cn_garbage_init(const cn_site *site, const cn_table_config *config, cn_garbage *out,
                                         cenote_error *err);
void cn_garbage_clear(cn_garbage *garbage);

/* Copies the address. A name that is there already is left as it is. */
CN_CHECKED cenote_status cn_garbage_add(cn_garbage *garbage, cn_garbage_kind kind, cn_address address,
                                        int64_t size_bytes, cenote_error *err);
/* Adds a file that a listing found. Borrows the path. */
CN_CHECKED cenote_status cn_garbage_add_path(cn_garbage *garbage, const char *path, int64_t size_bytes,
                                             bool only_if_listed, cenote_error *err);

/* The number of the bare name of `path` if that is garbage and not spared; else -1. Threads may call it together. */
ptrdiff_t cn_garbage_find(const cn_garbage *garbage, const char *path);
/* -1 does nothing. */
void cn_garbage_spare(cn_garbage *garbage, ptrdiff_t name);
bool cn_garbage_is_empty(const cn_garbage *garbage);

/* Leaves in `files` only those to delete, with their paths. */
CN_CHECKED cenote_status cn_garbage_settle(cn_garbage *garbage, cenote_error *err);
/* Deletes the settled files, and with `prune` the directories of the table that this empties. */
CN_CHECKED cenote_status cn_garbage_delete(cn_garbage *garbage, bool prune, cenote_monitor *monitor, cenote_error *err);
uint64_t cn_garbage_size_bytes(const cn_garbage *garbage);

#endif
