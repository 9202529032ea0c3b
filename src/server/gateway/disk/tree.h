/* tree.h: finds buckets and objects among the volume's folders. Names must have passed the checks of names.h.
 * I1. A path is opened one segment at a time and no symbolic link is followed, so nothing outside is reached.
 * I2. A folder's marker is an object if it was put, or if the folder is empty. A delete removes the unmarked folders
 *     that it empties, so a prefix goes with its last key. */
#ifndef CN_GATEWAY_TREE_H
#define CN_GATEWAY_TREE_H

#include "server/gateway/disk/names.h"
#include "server/gateway/disk/record.h"
#include "server/gateway/disk/volume.h"

CN_CHECKED cenote_status cn_tree_open_bucket(cn_volume *volume, const char *bucket, cn_descriptor *out,
                                             cenote_error *err);
/* Accepts a bucket that is already there. */
CN_CHECKED cenote_status cn_tree_make_bucket(cn_volume *volume, const char *bucket, cenote_error *err);
CN_CHECKED cenote_status cn_tree_remove_bucket(cn_volume *volume, const char *bucket, cenote_error *err);

/* Where a key's file is, or would be. */
typedef struct {
    cn_descriptor folder; /* not open if a folder on the way is missing */
    bool is_blocked;      /* something other than a folder stands on the way */
    bool is_marker;
    char name[CN_MAX_SEGMENT_BYTES + 1];
} cn_place;
static inline void cn_place_clear(cn_place *place) { cn_descriptor_clear(&place->folder); }

CN_CHECKED cenote_status cn_place_find(cn_volume *volume, cn_object_name object, cn_place *out, cenote_error *err);
/* Also makes the missing folders, durably. It may still find one missing, if a delete has just removed it. */
CN_CHECKED cenote_status cn_place_make(cn_volume *volume, cn_object_name object, cn_place *out, cenote_error *err);
/* Refuses a place where no object of the key's kind can be put. */
CN_CHECKED cenote_status cn_place_check_usable(const cn_place *place, const char *key, cenote_error *err);
/* The object at a place; its generation is 0 if there is none. `file` may be NULL. */
CN_CHECKED cenote_status cn_place_read(const cn_place *place, cn_record *record, cn_descriptor *file,
                                       cenote_error *err);

/* Opens an object, or refuses with NoSuchKey. */
CN_CHECKED cenote_status cn_tree_open_object(cn_volume *volume, cn_object_name object, cn_record *record,
                                             cn_descriptor *file, cenote_error *err);

#endif
