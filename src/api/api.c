/* api.c: helpers of the public functions. */
#include "api/api.h"

#include "base/cursor.h"
#include "column/arrow.h"

cenote_status cn_api_check_flags(uint64_t flags, uint64_t allowed, cenote_error *err) {
    if (!(flags & ~allowed)) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "this function does not take the flags 0x%" PRIx64, flags & ~allowed);
}

cenote_status cn_api_check_struct(const void *user, const char *name, cenote_error *err) {
    uint64_t user_size = cn_load_le64(user);
    if (user_size >= sizeof user_size && user_size <= CN_MAX_STRUCT_BYTES) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "%s must start from its _INIT macro", name);
}

cenote_status cn_api_fill_struct(void *user, const char *name, const void *value, size_t size, cenote_error *err) {
    CN_TRY(cn_api_check_struct(user, name, err));
    uint64_t user_size = cn_load_le64(user);
    memset(user, 0, user_size);
    memcpy(user, value, CN_MIN(user_size, size));
    memcpy(user, &user_size, sizeof user_size);
    return CENOTE_OK;
}

cenote_status cn_api_export_rows(cn_rows *rows, struct ArrowArrayStream *out, cenote_error *err) {
    cn_stream *stream;
    CN_TRY(cn_rows_stream(rows, &stream, err));
    return cn_arrow_export_stream(rows->builder.context, rows->type, stream, out, err);
}

cenote_status cenote_stream_error(struct ArrowArrayStream *stream, int code, cenote_error *err) {
    CN_REQUIRE(err, stream);
    if (code == 0) return CENOTE_OK;
    if (!stream->release) return cn_fail(err, CENOTE_INVALID, "the stream has been released");
    return cn_arrow_stream_error(stream, code, err);
}
