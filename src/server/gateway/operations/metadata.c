/* metadata.c: packs headers into a record, and unpacks them. User metadata is kept as "meta-NAME". */
#include "server/gateway/operations/metadata.h"

#include "base/options.h"
#include "server/gateway/operations/routes.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

static const char default_type[] = "application/octet-stream", user_prefix[] = "meta-";
static const char *const standard_names[] = {"Content-Type",     "Content-Encoding", "Content-Disposition",
                                             "Content-Language", "Cache-Control",    "Expires"};

static const char *implied_type(const cn_gateway_call *call) {
    return cn_key_is_marker(call->object.key) ? CN_FOLDER_TYPE : default_type;
}

static cenote_status keep(cn_record *record, const char *name, const char *value, cenote_error *err) {
    size_t name_size = strlen(name) + 1, value_size = strlen(value) + 1;
    if (name_size + value_size > sizeof record->headers - record->headers_size)
        return cn_refuse(err, 400, "MetadataTooLarge", "an object's metadata may hold %zu bytes",
                         sizeof record->headers);
    char *end = record->headers + record->headers_size;
    for (size_t i = 0; i < name_size; i++) end[i] = (char)tolower((uint8_t)name[i]);
    memcpy(end + name_size, value, value_size);
    record->headers_size += name_size + value_size;
    return CENOTE_OK;
}

/* "aws-chunked" describes the request, not the object. */
static cenote_status keep_encoding(cn_gateway_call *call, cn_record *record, const char *value, cenote_error *err) {
    cn_names codings;
    CN_TRY(cn_names_split(value, ',', call->arena, &codings, err));
    CN_AUTO(cn_buffer) kept = {0};
    for (size_t i = 0; i < codings.count; i++)
        if (strcmp(codings.items[i], "aws-chunked") != 0)
            cn_buffer_printf(&kept, "%s%s", kept.size ? "," : "", codings.items[i]);
    CN_TRY(cn_buffer_check(&kept, err));
    return kept.size ? keep(record, "Content-Encoding", cn_buffer_text(&kept), err) : CENOTE_OK;
}

/* A customer's key is meant to keep other readers out, so a write that brings one must not pass. */
static cenote_status check_encryption(cn_gateway_call *call, cenote_error *err) {
    if (cn_asked_own_header(call, "server-side-encryption-customer-algorithm"))
        return cn_refuse(err, 501, "NotImplemented", "this gateway does not encrypt with a customer's key");
    if (cn_asked_own_header(call, "server-side-encryption") &&
        !atomic_exchange(&call->gateway->has_warned_of_encryption, true))
        cn_log(call->gateway->context, CENOTE_LOG_WARNING,
               "a client asks for server-side encryption, but objects are plain files: encrypt the disk");
    return CENOTE_OK;
}

cenote_status cn_metadata_read(cn_gateway_call *call, cn_record *record, cenote_error *err) {
    CN_TRY(check_encryption(call, err));
    record->headers_size = 0;
    for (size_t i = 0; i < CN_COUNT(standard_names); i++) {
        const char *name = standard_names[i], *value = cn_asked_header(call, name);
        if (!value || (strcmp(name, "Content-Type") == 0 && strcmp(value, implied_type(call)) == 0)) continue;
        CN_TRY(strcmp(name, "Content-Encoding") == 0 ? keep_encoding(call, record, value, err)
                                                     : keep(record, name, value, err));
    }
    const cn_pairs *headers = &call->incoming->request.headers;
    size_t own_size = strlen(cn_own_prefix(call));
    for (size_t i = 0; i < headers->count; i++) {
        cn_pair header = headers->items[i];
        if (strncasecmp(header.name, cn_own_prefix(call), own_size) == 0 &&
            strncasecmp(header.name + own_size, user_prefix, strlen(user_prefix)) == 0)
            CN_TRY(keep(record, header.name + own_size, header.value, err));
    }
    return CENOTE_OK;
}

cenote_status cn_metadata_answer(cn_gateway_call *call, const cn_record *record, cenote_error *err) {
    cn_pairs standard = {0};
    for (const char *name = record->headers; name < record->headers + record->headers_size;) {
        const char *value = name + strlen(name) + 1;
        if (cn_starts_with(name, user_prefix)) {
            CN_SET(name, cn_arena_printf(call->arena, "%s%s", cn_own_prefix(call), name), err);
            CN_TRY(cn_reply_header(call->incoming, name, value, err));
        } else {
            CN_TRY(cn_pairs_add(&standard, call->arena, name, value, err));
        }
        name = value + strlen(value) + 1;
    }
    CN_TRY(cn_pairs_add(&standard, call->arena, "Content-Type", implied_type(call), err));
    for (size_t i = 0; i < CN_COUNT(standard_names); i++) {
        const char *name = standard_names[i], *value = NULL;
        if (call->incoming->request.query.count) {
            char parameter[48];
            (void)snprintf(parameter, sizeof parameter, "response-%s", name);
            value = cn_asked_parameter(call, parameter);
        }
        CN_TRY(cn_reply_header(call->incoming, name, value ? value : cn_pairs_find(&standard, name), err));
    }
    return CENOTE_OK;
}
