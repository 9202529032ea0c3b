/* The thread pool, the block pool and the ordered parallel stream, with several thread counts. */
#include "base/pool.h"
#include "column/stream.h"
#include "column/value.h"
#include "support/sample_columns.h"

static const uint64_t thread_counts[] = {1, 2, 7};

static cenote_context *open_context(uint64_t threads, uint64_t memory_budget_bytes) {
    cenote_context_options options = CENOTE_CONTEXT_OPTIONS_INIT;
    options.threads = threads;
    options.memory_budget_bytes = memory_budget_bytes;
    cenote_context *context = NULL;
    SAMPLE_OK(cenote_context_open(&options, &context, &sample.error));
    return context;
}

typedef struct {
    cenote_context *context;
    int levels;
    atomic_size_t *leaves;
} tree;

static cenote_status grow_tree(void *argument, size_t index, cenote_error *err) {
    (void)index;
    tree below = *(const tree *)argument;
    if (below.levels-- == 0) {
        atomic_fetch_add(below.leaves, 1);
        return CENOTE_OK;
    }
    CN_AUTO(cn_task) task = {0};
    cn_task_start(below.context, &task, grow_tree, &below, 0);
    CN_TRY(cn_parallel_for(below.context, 3, grow_tree, &below, err));
    return cn_task_wait(&task, err);
}

static void nested_work_runs_exactly_once(void **state) {
    (void)state;
    for (size_t i = 0; i < CN_COUNT(thread_counts); i++) {
        atomic_size_t leaves = 0;
        tree root = {open_context(thread_counts[i], 0), 6, &leaves};
        SAMPLE_OK(grow_tree(&root, 0, &sample.error));
        assert_int_equal(atomic_load(&leaves), 4096);
        cenote_context_close(root.context);
    }
}

static cenote_status fail_from_ten(void *argument, size_t index, cenote_error *err) {
    (void)argument;
    return index < 10 ? CENOTE_OK : cn_fail(err, CENOTE_IO, "item %zu.", index);
}

static void the_lowest_failure_is_reported(void **state) {
    (void)state;
    cenote_context *context = open_context(7, 0);
    for (int round = 0; round < 200; round++)
        sample_assert_refused(cn_parallel_for(context, 100, fail_from_ten, NULL, &sample.error), "item 10.");
    cenote_context_close(context);
}

/* Keeps blocks of many sizes alive at once, each marked at both ends. */
static cenote_status churn_blocks(void *context, size_t index, cenote_error *err) {
    cn_block *held[16] = {0};
    cenote_status status = CENOTE_OK;
    for (size_t step = 0, seed = index; step < 400 && status == CENOTE_OK; step++) {
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        size_t slot = seed >> 60, size = (seed >> 20 & 0xffffff) >> (seed >> 50 & 7) | 1;
        cn_block *block = held[slot];
        uint8_t mark = (uint8_t)(index * 16 + slot);
        if (block && (block->data[0] != mark || block->data[block->capacity + CN_PADDING - 1] != mark))
            status = cn_fail(err, CENOTE_CORRUPT, "two blocks overlap");
        cn_block_ref_clear(&held[slot]);
        if (status == CENOTE_OK) status = cn_block_new(context, size, &held[slot], err);
        if (!(block = held[slot])) break;
        if (block->capacity < size || (uintptr_t)block->data % 64) status = cn_fail(err, CENOTE_CORRUPT, "a bad block");
        block->data[0] = block->data[block->capacity + CN_PADDING - 1] = mark;
    }
    for (size_t slot = 0; slot < CN_COUNT(held); slot++) cn_block_release(held[slot]);
    return status;
}

static void pooled_blocks_never_overlap(void **state) {
    (void)state;
    cenote_context *context = open_context(4, 64 << 20);
    SAMPLE_OK(cn_parallel_for(context, 4, churn_blocks, context, &sample.error));
    cenote_context_close(context);
}

/* Counts from `next` to `end`, one number a batch, and fails at `fail_at`. As parts, it hands out shorter counts. */
typedef struct {
    cn_stream base;
    cenote_context *context;
    int64_t next, end, fail_at;
} counter;

static cenote_status counter_next(cn_stream *stream, cn_batch *out, cenote_error *err) {
    counter *self = (counter *)stream;
    if (self->next == self->end) return CENOTE_OK;
    if (self->next == self->fail_at) return cn_fail(err, CENOTE_IO, "no number");
    CN_TRY(cn_column_new_struct(1, 1, out, err));
    return cn_value_repeat(self->context, cn_type_simple(CN_TYPE_BIGINT, false), &(cn_value){.integer = self->next++},
                           1, out->children, err);
}

static void counter_close(cn_stream *stream) { free(stream); }

static cenote_status counter_part(void *state, cn_stream **out, cenote_error *err) {
    counter *whole = state, *part;
    if (whole->next == whole->end) return CENOTE_OK;
    CN_SET(part, malloc(sizeof *part), err);
    *part = *whole;
    int64_t length = (int64_t)(sample_random() % 3 ? sample_random() % 3 : sample_random() % 200);
    whole->next = part->end = CN_MIN(whole->next + length, whole->end);
    *out = &part->base;
    return CENOTE_OK;
}

/* Pulls up to `limit` numbers, checks their order, and returns how many came. */
static int64_t pull_numbers(cenote_context *context, int64_t fail_at, int64_t limit, cenote_status *status) {
    counter whole = {{counter_next, counter_close}, context, 0, 3000, fail_at};
    CN_AUTO(cn_stream_ref) stream = NULL;
    CN_AUTO(cn_batch) batch = {0};
    SAMPLE_OK(cn_stream_concat(context, (cn_parts){counter_part, NULL, &whole}, 0, &stream, &sample.error));
    int64_t count = 0;
    while (count < limit && (*status = cn_stream_next(stream, &batch, &sample.error)) == CENOTE_OK && batch.length)
        assert_int_equal(cn_column_int_at(batch.children, 0), count++);
    return count;
}

static void parts_and_their_failures_come_in_order(void **state) {
    (void)state;
    for (size_t i = 0; i < 2 * CN_COUNT(thread_counts); i++) {
        cenote_context *context = open_context(thread_counts[i / 2], i % 2); /* a budget of 1 allows no read-ahead */
        cenote_status status = CENOTE_OK;
        assert_int_equal(pull_numbers(context, -1, 5000, &status), 3000);
        assert_int_equal(status, CENOTE_OK);
        assert_int_equal(pull_numbers(context, 1234, 5000, &status), 1234);
        sample_assert_refused(status, "no number");
        assert_int_equal(pull_numbers(context, -1, 77, &status), 77);
        assert_int_equal(atomic_load(&context->read_ahead_bytes), 0);
        cenote_context_close(context);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(nested_work_runs_exactly_once),
        SAMPLE_TEST(the_lowest_failure_is_reported),
        SAMPLE_TEST(pooled_blocks_never_overlap),
        SAMPLE_TEST(parts_and_their_failures_come_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
