/* policy.c: finds the one folder that a policy's statements allow. Statements on a bucket itself are passed over,
 * since a grant always lists its own folder and nothing else. */
#include "server/gateway/access/policy.h"

#include "base/json_load.h"

#include <fnmatch.h>
#include <jansson.h>

typedef struct {
    json_t *document;
    const char *folder; /* "BUCKET/PREFIX" and a star */
    bool gets, puts, deletes;
} reading;

static void reading_clear(reading *self) { json_decref(self->document); }

static cenote_status refuse_policy(const char *rule, cenote_error *err) {
    return cn_refuse(err, 400, "MalformedPolicyDocument", "this gateway takes only a policy that %s", rule);
}

/* Where a policy takes a list, it also takes one item alone. */
static json_t *item_at(json_t *items, size_t index) {
    return json_is_array(items) ? json_array_get(items, index) : index == 0 ? items : NULL;
}

static const char *text_of(const json_t *value) { return json_is_string(value) ? json_string_value(value) : ""; }

static bool allows(json_t *statement, const char *action) {
    json_t *actions = json_object_get(statement, "Action"), *pattern;
    for (size_t i = 0; (pattern = item_at(actions, i)); i++)
        if (fnmatch(text_of(pattern), action, FNM_CASEFOLD) == 0) return true;
    return false;
}

static cenote_status read_resource(reading *self, json_t *statement, const char *resource, cenote_error *err) {
    static const char stem[] = "arn:aws:s3:::";
    if (!cn_starts_with(resource, stem)) return refuse_policy("names resources as arn:aws:s3:::BUCKET/PREFIX/*", err);
    const char *name = resource + strlen(stem);
    if (!strchr(name, '/')) return CENOTE_OK;
    if (!cn_ends_with(name, "/*") || (self->folder && strcmp(self->folder, name) != 0))
        return refuse_policy("names one folder, as arn:aws:s3:::BUCKET/PREFIX/*", err);
    if (json_object_get(statement, "Condition")) return refuse_policy("puts no condition on objects", err);
    self->folder = name;
    self->gets |= allows(statement, "s3:GetObject");
    self->puts |= allows(statement, "s3:PutObject");
    self->deletes |= allows(statement, "s3:DeleteObject");
    return CENOTE_OK;
}

static cenote_status read_statement(reading *self, json_t *statement, cenote_error *err) {
    if (strcmp(text_of(json_object_get(statement, "Effect")), "Allow") != 0)
        return refuse_policy("denies nothing", err);
    json_t *resources = json_object_get(statement, "Resource"), *resource;
    for (size_t i = 0; (resource = item_at(resources, i)); i++)
        CN_TRY(read_resource(self, statement, text_of(resource), err));
    return CENOTE_OK;
}

cenote_status cn_policy_read(const char *text, cn_arena *arena, cn_gateway_grant *grant, cenote_error *err) {
    CN_AUTO(reading) self = {.document = cn_json_from_text(text, JSON_REJECT_DUPLICATES)};
    if (!self.document) return refuse_policy("is JSON", err);
    json_t *statements = json_object_get(self.document, "Statement"), *statement;
    for (size_t i = 0; (statement = item_at(statements, i)); i++) CN_TRY(read_statement(&self, statement, err));
    if (!self.gets || self.puts != self.deletes)
        return refuse_policy("allows s3:GetObject on a folder, with both or neither of PutObject and DeleteObject",
                             err);
    char *bucket;
    CN_SET(bucket, cn_arena_copy(arena, self.folder, strlen(self.folder) - strlen("*")), err);
    char *slash = strchr(bucket, '/');
    if (slash == bucket) return refuse_policy("names a bucket", err);
    *slash = '\0';
    *grant = (cn_gateway_grant){grant->owner, bucket, slash + 1, self.puts};
    return CENOTE_OK;
}
