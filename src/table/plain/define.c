/* define.c: the schema of a new format table. */
#include "meta/option_values.h"
#include "table/plain/dialect.h"
#include "table/plain/plain.h"

bool cn_definition_is_plain(const cn_table_definition *definition) {
    cn_schema schema = {.options.items = (cenote_option *)definition->options};
    while (definition->options && definition->options[schema.options.count].key) schema.options.count++;
    return cn_schema_is_plain(&schema);
}

/* The columns are checked and numbered as any table's. The options mean other things here, so they come afterwards. */
cenote_status cn_plain_schema_define(const cn_table_definition *definition, int64_t now_ms, cn_arena *arena,
                                     cn_schema *out, cenote_error *err) {
    cn_table_definition bare = *definition;
    cn_options options = {0};
    CN_TRY(cn_options_set_all(&options, arena, definition->options, err));
    if (!bare.partition_keys.count)
        CN_TRY(cn_names_split(cn_options_text(&options, "partition", NULL), ',', arena, &bare.partition_keys, err));
    if (!bare.primary_keys.count)
        CN_TRY(cn_names_split(cn_options_text(&options, "primary-key", NULL), ',', arena, &bare.primary_keys, err));
    CN_TRY(cn_options_set(&options, arena, "partition", NULL, err));
    bare.options = NULL;
    CN_TRY(cn_schema_define(&bare, now_ms, arena, out, err));
    CN_TRY(cn_option_values_check(&options, NULL, err));
    out->options = options;
    cn_table_config config;
    CN_TRY(cn_table_config_parse(out, NULL, arena, &config, err));
    return cn_plain_dialect_of(&config, false, arena, &(cn_plain_dialect){0}, err);
}
