/* folders.c: splits a path into Hive folders and undoes their escapes. */
#include "format/files/folders.h"

#include "base/utf8.h"
#include "format/text/cell.h"

#include <strings.h>

static cenote_status unescape(cn_bytes text, cn_arena *arena, cn_bytes *out, cenote_error *err) {
    uint8_t *plain;
    size_t size = 0;
    CN_NEW(plain, arena, text.size + CN_PADDING, err);
    for (size_t i = 0; i < text.size; i++) {
        int high = text.data[i] == '%' && i + 2 < text.size ? cn_hex_digit(text.data[i + 1]) : -1;
        int low = high < 0 ? -1 : cn_hex_digit(text.data[i + 2]);
        plain[size++] = low < 0 ? text.data[i] : (uint8_t)(high << 4 | low);
        i += low < 0 ? 0 : 2;
    }
    *out = (cn_bytes){plain, size};
    return CENOTE_OK;
}

static bool means_null(cn_bytes value) {
    return cn_bytes_equal(value, cn_bytes_of("__HIVE_DEFAULT_PARTITION__")) ||
           cn_bytes_equal(value, cn_bytes_of("__DEFAULT_PARTITION__"));
}

cenote_status cn_folders_of(cn_found_file file, cn_arena *arena, cn_folders *out, cenote_error *err) {
    size_t capacity = 0;
    for (const char *at = file.location; *at; at++) capacity += *at == '/';
    *out = (cn_folders){0};
    CN_NEW(out->items, arena, capacity, err);
    for (const char *at = file.location, *end; (end = strchr(at, '/')); at = end + 1) {
        const char *equals = memchr(at, '=', (size_t)(end - at));
        if (!equals || equals == at) continue;
        cn_bytes key, value;
        CN_TRY(unescape((cn_bytes){(const uint8_t *)at, (size_t)(equals - at)}, arena, &key, err));
        CN_TRY(unescape((cn_bytes){(const uint8_t *)equals + 1, (size_t)(end - equals - 1)}, arena, &value, err));
        bool named = (size_t)(end - file.location) < file.named_size;
        if (cn_utf8_valid_size(key) == key.size && cn_utf8_valid_size(value) == value.size)
            out->items[out->count++] =
                (cn_folder){(const char *)key.data, means_null(value) ? (cn_bytes){0} : value, named};
        else if (!named)
            return cn_fail(err, CENOTE_INVALID, "a folder of %s has a name that is not UTF-8", file.location);
    }
    return CENOTE_OK;
}

const cn_folder *cn_folders_find(cn_folders folders, const char *key) {
    for (size_t i = folders.count; i-- > 0;)
        if (strcasecmp(folders.items[i].key, key) == 0) return &folders.items[i];
    return NULL;
}
