/* doctor.c: the public functions of cenote/doctor.h. */
#include "api/table.h"

#include "table/doctor.h"

static cenote_status hand_over(cn_diagnosis *diagnosis, struct ArrowArrayStream *out, uint64_t *failures,
                               cenote_error *err) {
    CN_TRY(cn_api_export_rows(&diagnosis->rows, out, err));
    if (failures) *failures = diagnosis->failures;
    return CENOTE_OK;
}

/* A catalog server has no directory of its own to try: each of its tables says where it is stored. */
static cenote_status diagnose_server(cn_diagnosis *diagnosis, cenote_catalog *catalog, cenote_error *err) {
    cn_names databases;
    cenote_error cause = {0};
    cenote_status status = catalog->ops->list_databases(catalog, &diagnosis->rows.arena, &databases, &cause);
    bool is_denied = status == CENOTE_DENIED, answers = status == CENOTE_OK || is_denied;
    CN_TRY(cn_diagnosis_add(diagnosis, "reachable", answers ? CN_FINDING_OK : CN_FINDING_FAILED, err, "%s",
                            answers ? "The catalog answers." : cause.message));
    if (answers)
        CN_TRY(cn_diagnosis_add(diagnosis, "credentials", is_denied ? CN_FINDING_FAILED : CN_FINDING_OK, err, "%s",
                                is_denied ? cause.message : "They can list its databases."));
    return cn_diagnosis_add(diagnosis, "atomic create", CN_FINDING_SKIPPED, err, "Name a table to try its store.");
}

cenote_status cenote_catalog_doctor(cenote_catalog *catalog, struct ArrowArrayStream *out, uint64_t *failures,
                                    cenote_error *err) {
    CN_REQUIRE(err, catalog, out);
    CN_AUTO(cn_diagnosis) diagnosis = {0};
    CN_TRY(cn_diagnosis_init(catalog->context, &diagnosis, err));
    bool is_server = cn_starts_with(catalog->warehouse, "http://") || cn_starts_with(catalog->warehouse, "https://");
    CN_TRY(is_server ? diagnose_server(&diagnosis, catalog, err)
                     : cn_diagnose_store(&diagnosis, catalog->store, catalog->warehouse, err));
    return hand_over(&diagnosis, out, failures, err);
}

cenote_status cenote_table_doctor(cenote_table *table, struct ArrowArrayStream *out, uint64_t *failures,
                                  cenote_error *err) {
    CN_REQUIRE(err, table, out);
    const cn_site *site = &table->table->site;
    CN_AUTO(cn_diagnosis) diagnosis = {0};
    CN_TRY(cn_diagnosis_init(site->context, &diagnosis, err));
    CN_TRY(cn_diagnose_store(&diagnosis, site->store, site->root, err));
    CN_TRY(cn_diagnose_writers(&diagnosis, table->table, err));
    return hand_over(&diagnosis, out, failures, err);
}
