/* layouts.h: the slots (record.h) of the structs in entry.h, under the field names of Paimon's metadata files. */
#ifndef CN_META_LAYOUTS_H
#define CN_META_LAYOUTS_H

#include "meta/entry.h"
#include "meta/record.h"

extern const cn_slot cn_data_file_layout, cn_manifest_entry_layout, cn_manifest_layout, cn_index_entry_layout;

#define CN_REQUIRED false
#define CN_NULLABLE true
/* Each describes `member` of the struct `type`. */
#define CN_SLOT(name, kind, nullable, type, member) \
    { name, kind, nullable, offsetof(type, member), 0, NULL, 0 }
#define CN_LIST_SLOT(name, nullable, type, member, item) \
    { name, CN_SLOT_LIST, nullable, offsetof(type, member), sizeof(((type *)0)->member.items[0]), &(item), 1 }
#define CN_RECORD_SLOT(name, type, member, fields) \
    { name, CN_SLOT_RECORD, CN_REQUIRED, offsetof(type, member), sizeof(((type *)0)->member), fields, CN_COUNT(fields) }
/* A whole struct: the record of a file, or the item of a list. */
#define CN_STRUCT_SLOT(nullable, type, fields) \
    { "record", CN_SLOT_RECORD, nullable, 0, sizeof(type), fields, CN_COUNT(fields) }

#endif
