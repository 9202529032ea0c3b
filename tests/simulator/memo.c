/* memo.c: every manifest starts with one of a few schemas, and parsing those again would take most of the time. */
#include "world.h"

#include "format/avro/schema.h"

SIM_WRAP(cn_avro_schema_parse);

cenote_status wrap_cn_avro_schema_parse(cn_bytes json, cn_arena *arena, const cn_avro_node **out, cenote_error *err) {
    static cn_map texts;
    static cn_arena kept;
    static CN_VEC(const cn_avro_node *) schemas;
    ptrdiff_t known = cn_map_find(&texts, json);
    (void)arena;
    if (known >= 0) {
        *out = schemas.items[known];
        return CENOTE_OK;
    }
    CN_TRY(real_cn_avro_schema_parse(json, &kept, out, err));
    SIM_MUST(cn_map_add(&texts, json, NULL, NULL, err));
    return CN_VEC_PUSH(&schemas, *out, err);
}
