/* folders.h: the values that Hive's "key=value" folders give to the files below them. */
#ifndef CN_FORMAT_FILES_FOLDERS_H
#define CN_FORMAT_FILES_FOLDERS_H

#include "format/files/search.h"

typedef struct {
    const char *key;
    cn_bytes value; /* unescaped and padded; `data` is NULL for the folder of nulls */
    bool named;     /* the caller spelled this folder out, so it may be no partition at all */
} cn_folder;
typedef struct {
    cn_folder *items;
    size_t count;
} cn_folders;

CN_CHECKED cenote_status cn_folders_of(cn_found_file file, cn_arena *arena, cn_folders *out, cenote_error *err);
/* The deepest folder with this key in any letter case, or NULL. */
const cn_folder *cn_folders_find(cn_folders folders, const char *key);

#endif
