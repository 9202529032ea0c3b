/* decoder.c: nulls and nesting. A column stores nothing for a row in which it or a struct above it is null, so values
 * are decoded side by side and then spread out to their rows. */
#include "format/orc/decoder.h"

#include "column/gather.h"
#include "format/kernels.h"

/* The lengths of lists are only claims. Room for more items than this is made as their values turn up. */
enum { ITEMS_ON_TRUST = 1 << 22 };

static cenote_status open_runs(const cn_orc_layout *layout, cn_range range, cn_orc_coding coding, bool is_signed,
                               cn_orc_runs **out, cenote_error *err) {
    cn_orc_runs *runs;
    CN_SET(runs, malloc(sizeof *runs), err);
    memset(runs, 0, offsetof(cn_orc_runs, run));
    runs->input = cn_orc_input_over(layout->file, range);
    runs->coding = coding;
    runs->is_signed = is_signed;
    *out = runs;
    return CENOTE_OK;
}

static cenote_status open_value_streams(cn_orc_decoder *self, const cn_orc_layout *layout, cenote_error *err) {
    const cn_range *streams = self->layout->streams;
    cn_range data = streams[CN_ORC_DATA];
    cn_orc_coding integers = self->layout->is_version_2 ? CN_ORC_INTEGERS_V2 : CN_ORC_INTEGERS_V1;
    switch (self->node->kind) {
    case CN_ORC_STRUCT: return CENOTE_OK;
    case CN_ORC_BOOLEAN: return open_runs(layout, data, CN_ORC_BITS, false, &self->data, err);
    case CN_ORC_BYTE: return open_runs(layout, data, CN_ORC_BYTES, false, &self->data, err);
    case CN_ORC_SHORT:
    case CN_ORC_INT:
    case CN_ORC_LONG:
    case CN_ORC_DATE: return open_runs(layout, data, integers, true, &self->data, err);
    case CN_ORC_FLOAT:
    case CN_ORC_DOUBLE: return open_runs(layout, data, CN_ORC_PLAIN, false, &self->data, err);
    case CN_ORC_TIMESTAMP:
    case CN_ORC_INSTANT:
        CN_TRY(open_runs(layout, data, integers, true, &self->data, err));
        return open_runs(layout, streams[CN_ORC_SECONDARY], integers, false, &self->second, err);
    case CN_ORC_DECIMAL:
        CN_TRY(open_runs(layout, data, CN_ORC_PLAIN, false, &self->data, err));
        return open_runs(layout, streams[CN_ORC_SECONDARY], integers, true, &self->second, err);
    case CN_ORC_LIST:
    case CN_ORC_MAP: return open_runs(layout, streams[CN_ORC_LENGTH], integers, false, &self->second, err);
    default:
        CN_TRY(
            open_runs(layout, data, self->layout->has_dictionary ? integers : CN_ORC_PLAIN, false, &self->data, err));
        return open_runs(layout, streams[CN_ORC_LENGTH], integers, false, &self->second, err);
    }
}

cenote_status cn_orc_decoder_open(cn_orc_decoder *decoder, const cn_orc_layout *layout, const cn_orc_node *node,
                                  const cn_zone *zone, cn_arena *arena, cenote_error *err) {
    *decoder = (cn_orc_decoder){layout->file->context, node, &layout->columns[node->number],
                                .zone = node->kind == CN_ORC_TIMESTAMP ? zone : NULL};
    if (decoder->layout->has_dictionary && cn_type_layout(node->type) != CN_LAYOUT_BYTES)
        return cn_fail(err, CENOTE_CORRUPT, "column %zu has a dictionary but no strings", node->number);
    cn_range present = decoder->layout->streams[CN_ORC_PRESENT];
    if (present.size_bytes) CN_TRY(open_runs(layout, present, CN_ORC_BITS, false, &decoder->present, err));
    CN_TRY(open_value_streams(decoder, layout, err));
    CN_NEW(decoder->children, arena, node->child_count, err);
    for (size_t i = 0; i < node->child_count; i++)
        CN_TRY(cn_orc_decoder_open(&decoder->children[i], layout, node->children[i], zone, arena, err));
    return CENOTE_OK;
}

void cn_orc_decoder_clear(cn_orc_decoder *decoder) {
    for (size_t i = 0; decoder->children && i < decoder->node->child_count; i++)
        cn_orc_decoder_clear(&decoder->children[i]);
    cn_orc_runs *all[] = {decoder->present, decoder->data, decoder->second};
    for (size_t i = 0; i < CN_COUNT(all); i++) {
        if (all[i]) cn_orc_input_clear(&all[i]->input);
        free(all[i]);
    }
    cn_column_clear(&decoder->dictionary);
    cn_block_release(decoder->scratch);
    *decoder = (cn_orc_decoder){0};
}

cenote_status cn_orc_decoder_seek(cn_orc_decoder *decoder, size_t group, cenote_error *err) {
    CN_AUTO(cn_proto_numbers) numbers = {0};
    CN_TRY(cn_orc_index_positions(&decoder->layout->index[group], &numbers, err));
    cn_orc_positions positions = {numbers.items, numbers.count};
    /* The lengths of a dictionary belong to no row. */
    cn_orc_runs *all[] = {decoder->present, decoder->data, decoder->layout->has_dictionary ? NULL : decoder->second};
    for (size_t i = 0; i < CN_COUNT(all); i++)
        if (all[i]) CN_TRY(cn_orc_runs_seek(all[i], &positions, err));
    for (size_t i = 0; i < decoder->node->child_count; i++)
        CN_TRY(cn_orc_decoder_seek(&decoder->children[i], group, err));
    return CENOTE_OK;
}

/* Moves the first `count` bits to the rows that `parent` has, and clears the others. */
static void spread_bits(uint8_t *bits, size_t count, const cn_column *parent) {
    for (size_t row = parent->length; row-- > 0;) {
        if (cn_bit_get(parent->validity, row) && cn_bit_get(bits, --count))
            cn_bit_set(bits, row);
        else
            cn_bit_unset(bits, row);
    }
}

/* Gives `nulls`, which has only a length, the nulls of the column and of the struct above it. */
static cenote_status read_nulls(cn_orc_decoder *self, const cn_column *parent, cn_column *nulls, cenote_error *err) {
    if (!self->present) {
        cn_column_share_validity(nulls, parent);
        return CENOTE_OK;
    }
    size_t stored = parent->length - parent->null_count;
    CN_TRY(cn_column_add_validity(self->context, nulls, err));
    CN_TRY(cn_orc_read_bits(self->present, stored, nulls->validity, err));
    nulls->null_count = nulls->length - cn_bits_count(nulls->validity, 0, stored);
    if (parent->null_count) spread_bits(nulls->validity, stored, parent);
    return CENOTE_OK;
}

static cenote_status read_under(cn_orc_decoder *self, const cn_column *parent, cn_column *out, cenote_error *err);

static cenote_status read_fields(cn_orc_decoder *self, const cn_column *nulls, cn_column *out, cenote_error *err) {
    CN_TRY(cn_column_new_struct(nulls->length, self->node->child_count, out, err));
    for (size_t i = 0; i < out->child_count; i++) CN_TRY(read_under(&self->children[i], nulls, &out->children[i], err));
    return CENOTE_OK;
}

static cenote_status read_items(cn_orc_decoder *self, size_t count, cn_column *out, cenote_error *err) {
    cn_column items = {.length = count};
    return self->node->kind == CN_ORC_MAP ? read_fields(self, &items, out, err)
                                          : read_under(self->children, &items, out, err);
}

/* Structs with no stream anywhere under them have any number of rows, in no room. */
static bool has_streams(const cn_orc_decoder *self) {
    bool found = self->present || self->data || self->second;
    for (size_t i = 0; i < self->node->child_count && !found; i++) found = has_streams(&self->children[i]);
    return found;
}

static cenote_status read_lists(cn_orc_decoder *self, size_t count, size_t length, cn_column *out, cenote_error *err) {
    CN_TRY(cn_column_new_list(self->context, length, out, err));
    CN_TRY(cn_orc_decode_offsets(self->second, count, out->offsets, err));
    size_t total = (size_t)out->offsets[count];
    if (total <= ITEMS_ON_TRUST || (self->node->kind != CN_ORC_MAP && !has_streams(self->children)))
        return read_items(self, total, out->children, err);
    CN_AUTO(cn_column) pieces = {0}; /* only their owner */
    CN_TRY(cn_column_new_struct(0, (total - 1) / ITEMS_ON_TRUST + 1, &pieces, err));
    for (size_t i = 0; i < pieces.child_count; i++)
        CN_TRY(read_items(self, CN_MIN(total - i * ITEMS_ON_TRUST, ITEMS_ON_TRUST), &pieces.children[i], err));
    return cn_column_concat(self->context, pieces.children, pieces.child_count, out->children, err);
}

/* On failure, `out` is the caller's to clear. */
static cenote_status read_under(cn_orc_decoder *self, const cn_column *parent, cn_column *out, cenote_error *err) {
    size_t length = parent->length;
    CN_AUTO(cn_column) nulls = {.length = length};
    CN_TRY(read_nulls(self, parent, &nulls, err));
    size_t count = length - nulls.null_count;
    switch (cn_type_layout(self->node->type)) {
    case CN_LAYOUT_FIXED: CN_TRY(cn_orc_decode_fixed(self, count, length, out, err)); break;
    case CN_LAYOUT_BYTES: CN_TRY(cn_orc_decode_strings(self, count, length, out, err)); break;
    case CN_LAYOUT_LIST: CN_TRY(read_lists(self, count, length, out, err)); break;
    case CN_LAYOUT_STRUCT: CN_TRY(read_fields(self, &nulls, out, err)); break;
    }
    if (count == length) return CENOTE_OK;
    const cn_decode_kernels *kernels = cn_decode_kernels_for(self->context->simd);
    if (out->offsets) kernels->spread_offsets(out->offsets, count, nulls.validity, length);
    if (out->layout == CN_LAYOUT_FIXED) kernels->spread(out->values, out->width, count, nulls.validity, length);
    cn_column_share_validity(out, &nulls);
    return CENOTE_OK;
}

cenote_status cn_orc_decoder_read(cn_orc_decoder *decoder, size_t length, cn_column *out, cenote_error *err) {
    CN_AUTO(cn_column) column = {0};
    CN_TRY(read_under(decoder, &(cn_column){.length = length}, &column, err));
    *out = CN_MOVE(column);
    return CENOTE_OK;
}
