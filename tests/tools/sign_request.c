/* sign_request.c: prints the signature of the request that standard input describes as a JSON object: "version" (aws,
 * v1 or v4), "secret", "method", "path", "time", "query" and "headers" as lists of pairs, and for version 4 "region",
 * "header_names" and "payload_hash". */
#include "net/signing.h"

#include <jansson.h>
#include <stdio.h>

static const char *text_of(const json_t *object, const char *name) {
    return json_string_value(json_object_get(object, name));
}

static cn_pairs pairs_of(const json_t *list, cn_arena *arena) {
    cn_pairs pairs = {0};
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *name = json_array_get(json_array_get(list, i), 0),
                     *value = json_array_get(json_array_get(list, i), 1);
        CN_ASSERT(cn_pairs_add(&pairs, arena, json_string_value(name), json_string_value(value), NULL) == CENOTE_OK);
    }
    return pairs;
}

int main(void) {
    CN_AUTO(cn_arena) arena = {0};
    json_t *given = json_loadf(stdin, 0, NULL);
    const char *version = text_of(given, "version");
    bool is_aws = strcmp(version, "aws") == 0;
    cn_request request = {text_of(given, "method"), text_of(given, "path"),
                          pairs_of(json_object_get(given, "query"), &arena),
                          pairs_of(json_object_get(given, "headers"), &arena)};
    cn_signing signing = {text_of(given, "secret"), text_of(given, "time"),         text_of(given, "region"),
                          is_aws ? "s3" : "oss",    text_of(given, "header_names"), text_of(given, "payload_hash")};
    cn_digest_text signature;
    cenote_status status =
        strcmp(version, "v1") == 0
            ? cn_oss_v1_signature(&request, signing.secret, signing.time, &signature, NULL)
            : (is_aws ? cn_sigv4_signature : cn_oss_v4_signature)(&request, &signing, &signature, NULL);
    json_decref(given);
    return status != CENOTE_OK || puts(signature.text) < 0;
}
