/* upkeep.c: the public functions of cenote/upkeep.h. Arguments are checked before anything is deleted. */
#include "api/history.h"

#include "history/upkeep/sweep.h"
#include "history/verify/verify.h"

static cenote_status check_call(const cenote_table *table, const void *result, const char *result_name,
                                cenote_error *err) {
    cn_subject subject;
    CN_TRY(cn_api_subject(table, &subject, err));
    CN_TRY(cn_api_check_snapshots(table, "upkeep", err));
    return result ? cn_api_check_struct(result, result_name, err) : CENOTE_OK;
}

static cenote_status check_age(int64_t age_ms, cenote_error *err) {
    return age_ms >= CENOTE_ANY_AGE ? CENOTE_OK : cn_fail(err, CENOTE_INVALID, "older_than_ms cannot be negative");
}

static cenote_status report(cn_sweep *sweep, cenote_upkeep_result *result, struct ArrowArrayStream *removed,
                            cenote_error *err) {
    if (result) CN_TRY(cn_api_fill_struct(result, "cenote_upkeep_result", &sweep->result, sizeof sweep->result, err));
    return removed ? cn_api_export_rows(&sweep->removed, removed, err) : CENOTE_OK;
}

cenote_status cenote_table_expire(cenote_table *table, const cenote_expire_options *options,
                                  cenote_upkeep_result *result, struct ArrowArrayStream *removed, cenote_error *err) {
    CN_REQUIRE(err, table);
    cenote_expire_options given;
    CN_TRY(check_call(table, result, "cenote_upkeep_result", err));
    CN_TRY(cn_sized_struct_read(options, "cenote_expire_options", &given, sizeof given, err));
    CN_TRY(cn_api_check_flags(given.only, 2 * CENOTE_EXPIRE_CHANGELOGS - 1, err));
    CN_TRY(check_age(given.older_than_ms, err));
    CN_AUTO(cn_sweep) sweep = {0};
    CN_TRY(cn_expire(table->table, &given, &sweep, err));
    return report(&sweep, result, removed, err);
}

cenote_status cenote_table_vacuum(cenote_table *table, const cenote_vacuum_options *options,
                                  cenote_upkeep_result *result, struct ArrowArrayStream *removed, cenote_error *err) {
    CN_REQUIRE(err, table);
    cenote_vacuum_options given;
    CN_TRY(check_call(table, result, "cenote_upkeep_result", err));
    CN_TRY(cn_sized_struct_read(options, "cenote_vacuum_options", &given, sizeof given, err));
    CN_TRY(check_age(given.older_than_ms, err));
    CN_AUTO(cn_sweep) sweep = {0};
    CN_TRY(cn_vacuum(table->table, &given, &sweep, err));
    return report(&sweep, result, removed, err);
}

cenote_status cenote_table_verify(cenote_table *table, const cenote_verify_options *options,
                                  cenote_verify_result *result, struct ArrowArrayStream *findings, cenote_error *err) {
    CN_REQUIRE(err, table);
    cenote_verify_options given;
    CN_TRY(check_call(table, result, "cenote_verify_result", err));
    CN_TRY(cn_sized_struct_read(options, "cenote_verify_options", &given, sizeof given, err));
    CN_AUTO(cn_findings) found = {0};
    CN_TRY(cn_verify(table->table, &given, &found, err));
    if (result) CN_TRY(cn_api_fill_struct(result, "cenote_verify_result", &found.result, sizeof found.result, err));
    return findings ? cn_api_export_rows(&found.rows, findings, err) : CENOTE_OK;
}
