/* schema.c: a deep copy of an Arrow schema. Each node is one allocation, so a consumer may move a child out. */
#include "schema.h"

#include <stdlib.h>
#include <string.h>

static size_t metadata_size(const char *metadata) {
    if (!metadata) return 0;
    int32_t pairs, length;
    size_t size = sizeof pairs;
    memcpy(&pairs, metadata, sizeof pairs);
    for (int32_t i = 0; i < 2 * pairs; i++) {
        memcpy(&length, metadata + size, sizeof length);
        size += sizeof length + (size_t)length;
    }
    return size;
}

static const char *append(char **end, const char *data, size_t size) {
    if (!data) return NULL;
    const char *copy = memcpy(*end, data, size);
    *end += size;
    return copy;
}

static void release(struct ArrowSchema *schema) {
    for (int64_t i = 0; i < schema->n_children; i++)
        if (schema->children[i]->release) schema->children[i]->release(schema->children[i]);
    free(schema->private_data);
    schema->release = NULL;
}

bool cn_py_copy_schema(const struct ArrowSchema *schema, struct ArrowSchema *out) {
    size_t count = (size_t)schema->n_children, metadata_bytes = metadata_size(schema->metadata);
    size_t format_bytes = strlen(schema->format) + 1, name_bytes = schema->name ? strlen(schema->name) + 1 : 0;
    struct ArrowSchema *children =
        malloc(count * (sizeof *children + sizeof(void *)) + metadata_bytes + format_bytes + name_bytes);
    if (!children) return false;
    *out = (struct ArrowSchema){.flags = schema->flags,
                                .children = (struct ArrowSchema **)(children + count),
                                .release = release,
                                .private_data = children};
    char *end = (char *)(out->children + count);
    out->metadata = append(&end, schema->metadata, metadata_bytes);
    out->format = append(&end, schema->format, format_bytes);
    out->name = append(&end, schema->name, name_bytes);
    for (size_t i = 0; i < count; i++, out->n_children++) {
        out->children[i] = &children[i];
        if (!cn_py_copy_schema(schema->children[i], &children[i])) {
            release(out);
            return false;
        }
    }
    return true;
}
