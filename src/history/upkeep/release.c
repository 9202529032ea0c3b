/* release.c: deletes the files of roots that another change to the table has removed. */
#include "history/upkeep/upkeep.h"

#include "history/upkeep/condemn.h"
#include "history/upkeep/reach.h"

static cenote_status release(const cn_site *site, cn_snapshots released, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_schema schema;
    cn_table_config config;
    bool prune;
    CN_TRY(cn_schema_latest(site, &arena, &schema, err));
    CN_TRY(cn_table_config_parse(&schema, NULL, &arena, &config, err));
    CN_TRY(cn_options_bool(&config.options, "snapshot.clean-empty-directories", false, &prune, err));

    CN_AUTO(cn_garbage) garbage = {0};
    CN_TRY(cn_garbage_init(site, &config, &garbage, err));
    for (size_t i = 0; i < released.count; i++) CN_TRY(cn_condemn_all(&garbage, &released.items[i], err));
    if (cn_garbage_is_empty(&garbage)) return CENOTE_OK;
    CN_AUTO(cn_reach) reach = cn_reach_of(&garbage, true, NULL);
    CN_TRY(cn_reach_conclude(&reach, err));
    CN_TRY(cn_garbage_settle(&garbage, err));
    return cn_garbage_delete(&garbage, prune, NULL, err);
}

void cn_upkeep_release(const cn_site *site, cn_snapshots released) {
    cenote_error cause;
    if (released.count > 0 && release(site, released, &cause) != CENOTE_OK)
        cn_log(site->context, CENOTE_LOG_WARNING, "unused files are left for vacuum: %s%s%s", cause.context,
               *cause.context ? ": " : "", cause.message);
}
