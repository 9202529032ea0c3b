/* memo.c: a history parses the same few texts over and over, which would take most of its time. */
#include "world.h"

#include "format/avro/schema.h"
#include "meta/json.h"
#include "meta/snapshot.h"

typedef struct {
    cn_map texts;
    CN_VEC(void *) results; /* by text */
    cn_arena arena;
} memo;

static memo avro_schemas, snapshots, schemas;

static void *recall(const memo *self, cn_bytes text) {
    ptrdiff_t number = cn_map_find(&self->texts, text);
    return number < 0 ? NULL : self->results.items[number];
}

static void remember(memo *self, cn_bytes text, const void *result) {
    SIM_MUST(cn_map_add(&self->texts, text, NULL, NULL, NULL));
    SIM_MUST(CN_VEC_PUSH(&self->results, (void *)result, NULL));
}

static void forget(memo *self) {
    cn_map_clear(&self->texts);
    cn_arena_clear(&self->arena);
    self->results.count = 0;
}

void sim_memo_forget(void) {
    for (size_t i = 0; i < schemas.results.count; i++) json_decref(schemas.results.items[i]);
    forget(&schemas);
    forget(&snapshots);
}

SIM_WRAP(cn_avro_schema_parse);
SIM_WRAP(cn_snapshot_parse);
SIM_WRAP(cn_meta_json_parse);

cenote_status wrap_cn_avro_schema_parse(cn_bytes json, cn_arena *arena, const cn_avro_node **out, cenote_error *err) {
    (void)arena;
    if ((*out = recall(&avro_schemas, json))) return CENOTE_OK;
    CN_TRY(real_cn_avro_schema_parse(json, &avro_schemas.arena, out, err));
    remember(&avro_schemas, json, *out);
    return CENOTE_OK;
}

cenote_status wrap_cn_snapshot_parse(cn_bytes json, cn_arena *arena, cn_snapshot *out, cenote_error *err) {
    cn_snapshot *known = recall(&snapshots, json);
    (void)arena;
    if (!known) {
        CN_NEW(known, &snapshots.arena, 1, err);
        CN_TRY(real_cn_snapshot_parse(json, &snapshots.arena, known, err));
        remember(&snapshots, json, known);
    }
    *out = *known;
    return CENOTE_OK;
}

/* Only a schema's JSON, since that of a tag is changed after it is parsed. */
cenote_status wrap_cn_meta_json_parse(cn_bytes text, json_t **out, cenote_error *err) {
    if ((*out = json_incref(recall(&schemas, text)))) return CENOTE_OK;
    CN_TRY(real_cn_meta_json_parse(text, out, err));
    if (json_object_get(*out, "fields")) remember(&schemas, text, json_incref(*out));
    return CENOTE_OK;
}
