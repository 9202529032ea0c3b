/* roaring.c: reads and writes the tree and the framing of its containers. All numbers are little-endian, but for the
 * tree's keys. */
#include "merge/fold/roaring.h"

#define CONTAINER_VALUES 65536

#define KEY_BYTES 6
typedef enum { NODE_4, NODE_16, NODE_48, NODE_256, LEAF } node_kind;
#define UNTRIMMED_MARK 0xfe
#define TRAILER_BYTES 16

static cenote_status damaged(cenote_error *err) { return cn_fail(err, CENOTE_CORRUPT, "not a Roaring bitmap"); }

static cenote_status take_number(cn_cursor *cursor, size_t size, uint64_t *out, cenote_error *err) {
    const uint8_t *bytes;
    CN_TRY(cn_cursor_take(cursor, size, &bytes, err));
    *out = 0;
    memcpy(out, bytes, size);
    return CENOTE_OK;
}

static void put_number(cn_buffer *out, size_t size, uint64_t number) { cn_buffer_append(out, &number, size); }

/* Takes the bytes of a container whose layout and cardinality are known. */
static cenote_status take_values(cn_cursor *cursor, cn_roaring_container *container, cenote_error *err) {
    size_t start = cursor->pos;
    uint64_t runs = 0;
    const uint8_t *values;
    if (container->layout == CN_ROARING_RUNS) CN_TRY(take_number(cursor, 2, &runs, err));
    CN_TRY(cn_cursor_take(cursor,
                          container->layout == CN_ROARING_RUNS   ? runs * 4
                          : container->layout == CN_ROARING_BITS ? CN_ROARING_BITS_BYTES
                                                                 : (uint64_t)container->cardinality * 2,
                          &values, err));
    for (size_t i = 0; i < runs; i++)
        if (cn_load_le16(values + i * 4) + cn_load_le16(values + i * 4 + 2) >= CONTAINER_VALUES) return damaged(err);
    container->bytes = (cn_bytes){cursor->data + start, cursor->pos - start};
    return CENOTE_OK;
}

/* A leaf gives a key and the place of its container: an array's number above a position in it. */
typedef struct {
    uint64_t key, place;
} leaf;
typedef CN_VEC(leaf) leaves;

/* Nodes come before their children, so only their number matters. */
static cenote_status parse_tree(cn_cursor *cursor, leaves *out, cenote_error *err) {
    static const size_t body_bytes[] = {[NODE_4] = 4, [NODE_16] = 16, [NODE_48] = 256, [NODE_256] = 32};
    const uint8_t *bytes;
    CN_TRY(cn_cursor_take(cursor, sizeof(uint64_t), &bytes, err));
    for (size_t nodes_left = 1; nodes_left; nodes_left--) {
        const uint8_t *header;
        CN_TRY(cn_cursor_take(cursor, 4, &header, err));
        if (header[0] > LEAF) return damaged(err);
        CN_TRY(cn_cursor_take(cursor, header[3], &bytes, err));
        if (header[0] != LEAF) {
            CN_TRY(cn_cursor_take(cursor, body_bytes[header[0]], &bytes, err));
            nodes_left += cn_load_le16(header + 1);
            continue;
        }
        CN_TRY(cn_cursor_take(cursor, KEY_BYTES + sizeof(uint64_t), &bytes, err));
        CN_TRY(CN_VEC_PUSH(out, ((leaf){cn_load_be64(bytes) >> 16, cn_load_le64(bytes + KEY_BYTES)}), err));
    }
    return CENOTE_OK;
}

static int compare_places(const void *left, const void *right) {
    return CN_COMPARE(((const leaf *)left)->place, ((const leaf *)right)->place);
}

static cenote_status parse_container64(cn_cursor *cursor, const leaves *tree, uint64_t place,
                                       cn_roaring_containers *containers, cenote_error *err) {
    uint64_t is_there, layout, cardinality;
    CN_TRY(take_number(cursor, 1, &is_there, err));
    if (!is_there) return CENOTE_OK;
    CN_TRY(take_number(cursor, 1, &layout, err));
    CN_TRY(take_number(cursor, 4, &cardinality, err));
    if (layout > CN_ROARING_ARRAY || cardinality > CONTAINER_VALUES) return damaged(err);
    cn_roaring_container container = {.layout = (cn_roaring_layout)layout, .cardinality = (uint32_t)cardinality};
    CN_TRY(take_values(cursor, &container, err));
    const leaf *owner = bsearch(&(leaf){0, place}, tree->items, tree->count, sizeof(leaf), compare_places);
    if (!owner) return CENOTE_OK;
    container.key = owner->key;
    return CN_VEC_PUSH(containers, container, err);
}

cenote_status cn_roaring64_parse(cn_bytes bytes, cn_roaring_containers *containers, cenote_error *err) {
    cn_cursor cursor = cn_cursor_over(bytes);
    uint64_t has_values, array_count, size, mark;
    CN_TRY(take_number(&cursor, 1, &has_values, err));
    if (has_values != 1) return has_values ? damaged(err) : CENOTE_OK;
    CN_AUTO_FREE leaves tree = {0};
    CN_TRY(parse_tree(&cursor, &tree, err));
    if (!tree.count) return damaged(err);
    qsort(tree.items, tree.count, sizeof(leaf), compare_places);
    size_t expected = containers->count + tree.count;
    CN_TRY(take_number(&cursor, 4, &array_count, err));
    for (uint64_t array = 0; array < array_count; array++) {
        CN_TRY(take_number(&cursor, 1, &mark, err));
        CN_TRY(take_number(&cursor, 4, &size, err));
        for (uint64_t i = 0; i < size; i++) CN_TRY(parse_container64(&cursor, &tree, array << 32 | i, containers, err));
    }
    CN_TRY(cn_cursor_take(&cursor, TRAILER_BYTES, &(const uint8_t *){NULL}, err));
    return containers->count == expected ? CENOTE_OK : damaged(err);
}

static uint8_t key_byte(const cn_roaring_container *container, size_t depth) {
    return (uint8_t)(container->key >> 8 * (KEY_BYTES - 1 - depth));
}

/* The subtree of the containers from `first` to before `end`, whose keys agree on `depth` bytes. */
static void format_tree(const cn_roaring_container *items, size_t first, size_t end, size_t depth, cn_buffer *out) {
    if (end - first == 1) {
        put_number(out, 4, LEAF);
        for (size_t i = 0; i < KEY_BYTES; i++) put_number(out, 1, key_byte(&items[first], i));
        put_number(out, 8, first);
        return;
    }
    size_t fork = depth, child_count = 0;
    while (key_byte(&items[first], fork) == key_byte(&items[end - 1], fork)) fork++;
    uint8_t children[256] = {0}, mask[32] = {0};
    for (size_t i = first; i < end; i++) {
        uint8_t byte = key_byte(&items[i], fork);
        if (i == first || byte != children[child_count - 1]) children[child_count++] = byte;
        mask[byte / 8] |= (uint8_t)(1u << byte % 8);
    }
    node_kind kind = child_count <= 4 ? NODE_4 : child_count <= 16 ? NODE_16 : NODE_256;
    put_number(out, 4, kind | child_count << 8 | (fork - depth) << 24);
    for (size_t i = depth; i < fork; i++) put_number(out, 1, key_byte(&items[first], i));
    if (kind == NODE_4) put_number(out, 4, cn_load_be32(children));
    for (size_t i = 0; kind == NODE_16 && i < 16; i += 8) put_number(out, 8, cn_load_be64(children + i));
    if (kind == NODE_256) cn_buffer_append(out, mask, sizeof mask);
    for (size_t start = first, next; start < end; start = next) {
        for (next = start + 1; next < end && key_byte(&items[next], fork) == key_byte(&items[start], fork);) next++;
        format_tree(items, start, next, fork + 1, out);
    }
}

void cn_roaring64_format(const cn_roaring_containers *containers, cn_buffer *out) {
    size_t count = containers->count;
    put_number(out, 1, count > 0);
    if (!count) return;
    put_number(out, 8, count);
    format_tree(containers->items, 0, count, 0, out);
    put_number(out, 4, 1);
    put_number(out, 1, UNTRIMMED_MARK);
    put_number(out, 4, count);
    for (const cn_roaring_container *item = containers->items; item < containers->items + count; item++) {
        put_number(out, 6, 1 | item->layout << 8 | (uint64_t)item->cardinality << 16);
        cn_buffer_append(out, item->bytes.data, item->bytes.size);
    }
    /* The number of containers, and the place of the last. */
    put_number(out, 8, count);
    put_number(out, 4, 0);
    put_number(out, 4, count - 1);
}
