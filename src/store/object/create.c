/* create.c: create-if-absent, as one conditional PUT, and finding out whether a bucket honours the condition.
 * I1. A 200 proves exclusivity only where the guard is known to hold. Elsewhere the caller is told, or refused.
 * I2. The condition is never left out, and every resend carries the same bytes.
 * I3. Once a send may have landed, only an occupied name settles the outcome: its absence proves nothing.
 * I4. "No verdict" is never cached. */
#include "store/object/operations.h"

#include <stdio.h>
#include <unistd.h>

static void set_guard(cn_guard *guard, cn_guard_verdict verdict, const char *reason, const char *detail) {
    guard->verdict = verdict;
    (void)snprintf(guard->reason, sizeof guard->reason, "%s%s", reason, detail);
}

/* The nearest thing to a condition where none is enforced. It comes before each send, so that a resend does not
 * replace what a rival has written since. */
static cenote_status check_absent(const cn_call *call, cenote_error *err) {
    cenote_file_info info;
    cenote_status status = cn_object_stat(call->bucket->store, call->path, &info, err);
    if (status == CENOTE_OK) return cn_fail(err, CENOTE_EXISTS, "%s already exists", call->path);
    return status == CENOTE_NOT_FOUND ? CENOTE_OK : status;
}

static cenote_status send_conditional(cn_call *call, bool check_first, cenote_error *err) {
    const cn_dialect *dialect = call->bucket->store->dialect;
    CN_TRY(cn_call_new_object(call, err));
    CN_TRY(cn_call_header(call, dialect->absent_condition.name, dialect->absent_condition.value, err));
    for (;;) {
        if (check_first) CN_TRY(check_absent(call, err));
        cenote_status status = cn_call_attempt(call, err);
        if (status == CENOTE_OK) return status;
        if (dialect->means_taken(call->reply.status, call->code))
            return cn_fail(err, CENOTE_EXISTS, "%s already exists", call->path);
        if (!cn_call_pause_for_retry(call)) return status;
    }
}

static cenote_status probe_create(cn_bucket *bucket, const char *path, const char *body, bool *touched,
                                  cenote_error *err) {
    CN_AUTO(cn_call) call = {.body = cn_bytes_of(body)};
    CN_TRY(cn_call_init(&call, bucket->store, "PUT", path, err));
    cenote_status status = send_conditional(&call, false, err);
    *touched |= status == CENOTE_OK || status == CENOTE_EXISTS || call.uncertain;
    return status;
}

/* Creates one fresh name twice. The first create may find it taken by its own resend. */
static cenote_status run_probe(cn_bucket *bucket, const char *path, bool *touched, bool *holds, cenote_error *err) {
    cenote_status status = probe_create(bucket, path, "first", touched, err);
    if (status != CENOTE_EXISTS) CN_TRY(status);
    *holds = false;
    status = probe_create(bucket, path, "second", touched, err);
    return status == CENOTE_EXISTS ? cn_object_holds(bucket->store, path, cn_bytes_of("first"), holds, err) : status;
}

/* The name lies beside the real one, since credentials may cover nothing else. */
static cenote_status probe(cn_bucket *bucket, const char *directory, cn_guard *out, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    const char *path;
    CN_SET(path, cn_arena_printf(&arena, "%s/.probe-%s", directory, cn_uuid_new(bucket->store->context).text), err);
    cenote_error cause = {0};
    bool touched = false, holds = false;
    cenote_status status = run_probe(bucket, path, &touched, &holds, &cause);
    if (touched && cn_object_remove(bucket->store, &path, 1, NULL) != CENOTE_OK)
        cn_log(bucket->store->context, CENOTE_LOG_INFO, "could not delete the probe %s", path);
    if (status == CENOTE_UNSUPPORTED || status == CENOTE_INVALID || status == CENOTE_NO_MEMORY ||
        cause.http_status == 400)
        return cn_context(cn_error_forward(&cause, err), err, "testing conditional create");
    if (status != CENOTE_OK)
        set_guard(out, CN_GUARD_UNKNOWN, "the test of conditional create gave no verdict: ", cause.message);
    else if (holds)
        set_guard(out, CN_GUARD_HOLDS, "", "");
    else
        set_guard(out, CN_GUARD_IGNORED, "it ignores ", bucket->store->dialect->absent_condition.name);
    return CENOTE_OK;
}

static cenote_status seek_verdict(cn_bucket *bucket, const char *directory, cn_guard *out, cenote_error *err) {
    const cn_dialect *dialect = bucket->store->dialect;
    if (dialect->ask_guard) CN_TRY(dialect->ask_guard(bucket, out, err));
    if (out->verdict != CN_GUARD_UNKNOWN) return CENOTE_OK;
    if (bucket->may_probe) return probe(bucket, directory, out, err);
    if (!dialect->ask_guard) out->verdict = CN_GUARD_HOLDS; /* on the user's word */
    return CENOTE_OK;
}

static cenote_status find_guard(cn_bucket *bucket, const char *directory, cn_guard *out, cenote_error *err) {
    pthread_mutex_lock(&bucket->guard_mutex);
    bool is_known = bucket->guard.verdict != CN_GUARD_UNKNOWN;
    cenote_status status = is_known ? CENOTE_OK : seek_verdict(bucket, directory, &bucket->guard, err);
    *out = bucket->guard;
    pthread_mutex_unlock(&bucket->guard_mutex);
    return status;
}

static void *find_guard_early(void *argument) {
    cn_bucket *bucket = argument;
    cn_guard guard;
    (void)find_guard(bucket, bucket->probe_directory, &guard, NULL); /* the create meets any failure again */
    return NULL;
}

void cn_object_prepare_create(void *state, const char *directory) {
    cn_bucket *bucket;
    const char *key;
    if (cn_bucket_find(state, directory, &bucket, &key, NULL) != CENOTE_OK) return;
    if (pthread_mutex_trylock(&bucket->guard_mutex) != 0) return;
    if (bucket->guard.verdict == CN_GUARD_UNKNOWN && !bucket->probe_directory) {
        bucket->probe_directory = strdup(directory);
        if (bucket->probe_directory && pthread_create(&bucket->prober, NULL, find_guard_early, bucket) == 0)
            atomic_store(&bucket->prober_process, getpid());
    }
    pthread_mutex_unlock(&bucket->guard_mutex);
}

/* Versioning may have been switched on since the bucket was asked. */
static void notice_versioning(const cn_call *call, cn_guard *guard) {
    cn_bucket *bucket = call->bucket;
    const char *header = bucket->store->dialect->version_header;
    if (!header || !cn_pairs_find(&call->reply.headers, header) || guard->verdict == CN_GUARD_IGNORED) return;
    set_guard(guard, CN_GUARD_IGNORED, "it keeps versions, and so ignores ",
              bucket->store->dialect->absent_condition.name);
    pthread_mutex_lock(&bucket->guard_mutex);
    bucket->guard = *guard;
    pthread_mutex_unlock(&bucket->guard_mutex);
}

static cenote_status settle_uncertain(const cn_call *call, const cenote_error *cause, cenote_error *err) {
    bool is_ours;
    if (cn_object_holds(call->bucket->store, call->path, call->body, &is_ours, NULL) != CENOTE_OK)
        return cn_fail(err, CENOTE_OUTCOME_UNKNOWN, "the write may or may not take effect: %s", cause->message);
    return is_ours ? CENOTE_OK : cn_fail(err, CENOTE_EXISTS, "%s already exists", call->path);
}

cenote_status cn_object_create(void *state, const char *path, cenote_bytes bytes, int *exclusive, cenote_error *err) {
    CN_AUTO(cn_call) call = {.body = bytes};
    CN_TRY(cn_call_init(&call, state, "PUT", path, err));
    cn_bucket *bucket = call.bucket;
    const char *directory;
    CN_SET(directory, cn_arena_copy(&call.arena, path, (size_t)(strrchr(path, '/') - path)), err);
    cn_guard guard;
    CN_TRY(find_guard(bucket, directory, &guard, err));
    *exclusive = guard.verdict == CN_GUARD_HOLDS;
    if (!*exclusive && bucket->require_guard)
        return cn_fail(err, CENOTE_UNSUPPORTED, "store.atomic-create.required is set, and %s cannot promise that: %s",
                       bucket->root, guard.reason);

    cenote_error cause = {0};
    cenote_status status = send_conditional(&call, !*exclusive, &cause);
    if (status == CENOTE_OK)
        notice_versioning(&call, &guard);
    else if (status != CENOTE_EXISTS && call.uncertain)
        status = settle_uncertain(&call, &cause, err);
    else
        status = cn_error_forward(&cause, err);
    *exclusive = guard.verdict == CN_GUARD_HOLDS;
    bool has_written = status == CENOTE_OK || call.uncertain;
    if (!*exclusive && has_written && !atomic_exchange(&bucket->has_warned, true))
        cn_log(bucket->store->context, CENOTE_LOG_WARNING,
               "%s has no atomic create, so writers that commit at the same time can lose commits: %s", bucket->root,
               guard.reason);
    return status;
}
