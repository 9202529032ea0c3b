/* rights.c: adds a user's grants up by resource. */
#include "server/catalog/rights.h"

#define GRANTS "SELECT resource_id, resource_type, access FROM cenote_grants WHERE principal = $1 AND expires_ms > $2"

struct cn_granted {
    cn_access_set on, inside;
};

/* In the order of the bits. */
static const char *const access_names[] = {"DESCRIBE",   "LIST",           "SELECT",         "UPDATE",
                                           "ALTER",      "DROP",           "CREATEDATABASE", "CREATETABLE",
                                           "CREATEVIEW", "CREATEFUNCTION", "GRANT"};

cn_access_set cn_access_named(const char *name) {
    for (size_t i = 0; i < CN_COUNT(access_names); i++)
        if (strcmp(access_names[i], name) == 0) return 1u << i;
    return strcmp(name, "ALL") == 0 ? CN_MAY_ALL : 0;
}

const char *cn_access_name(cn_access_set set) { return access_names[__builtin_ctz(set)]; }

void cn_rights_clear(cn_rights *rights) {
    cn_map_clear(&rights->ids);
    free(rights->granted);
    *rights = (cn_rights){0};
}

static cenote_status load(cn_state *state, const cn_user *user, cn_statement statement, cn_rights *out,
                          cenote_error *err) {
    cn_rights_clear(out);
    out->user = user;
    if (user->is_admin) return CENOTE_OK;
    CN_AUTO(cn_arena) scratch = {0};
    cn_sql_result found;
    CN_TRY(cn_state_run(state, statement, &scratch, &found, err));
    CN_SET(out->granted, calloc(found.row_count + 1, sizeof *out->granted), err);
    for (size_t row = 0, number; row < found.row_count; row++) {
        const char *const *cells = cn_state_row(&found, row);
        CN_TRY(cn_map_add(&out->ids, cn_bytes_of(cells[0]), &number, NULL, err));
        struct cn_granted *granted = &out->granted[number];
        *(cn_ends_with(cells[1], "_ALL") ? &granted->inside : &granted->on) |= cn_access_named(cells[2]);
    }
    return CENOTE_OK;
}

cenote_status cn_rights_load(cn_state *state, const cn_user *user, const char *database_id, const char *object_id,
                             cn_rights *out, cenote_error *err) {
    cn_state_number now = cn_state_number_of(cn_now_ms(state->context));
    return load(state, user,
                CN_STATEMENT(GRANTS " AND resource_id IN ('', $3, $4)", user->name, now.text, database_id, object_id),
                out, err);
}

cenote_status cn_rights_load_all(cn_state *state, const cn_user *user, cn_rights *out, cenote_error *err) {
    cn_state_number now = cn_state_number_of(cn_now_ms(state->context));
    return load(state, user, CN_STATEMENT(GRANTS, user->name, now.text), out, err);
}

static struct cn_granted granted_on(const cn_rights *rights, const char *id, const char *owner) {
    if (rights->user->is_admin || (owner && strcmp(owner, rights->user->name) == 0))
        return (struct cn_granted){CN_MAY_ALL, CN_MAY_ALL};
    ptrdiff_t number = cn_map_find(&rights->ids, cn_bytes_of(id));
    return number < 0 ? (struct cn_granted){0} : rights->granted[number];
}

static cn_access_set with_implied(cn_access_set set) {
    return set | (set & CN_MAY_UPDATE ? CN_MAY_SELECT : 0) | (set ? CN_MAY_DESCRIBE : 0);
}

cn_access_set cn_rights_on_catalog(const cn_rights *rights) { return granted_on(rights, "", NULL).on; }

cn_access_set cn_rights_in_catalog(const cn_rights *rights) {
    return with_implied(granted_on(rights, "", NULL).inside);
}

cn_access_set cn_rights_on_database(const cn_rights *rights, const cn_database_row *database) {
    struct cn_granted granted = granted_on(rights, database->id, database->audit.owner);
    return with_implied(granted.on | (granted.inside ? CN_MAY_DESCRIBE : 0)) | cn_rights_in_catalog(rights);
}

cn_access_set cn_rights_in_database(const cn_rights *rights, const cn_database_row *database) {
    return with_implied(granted_on(rights, database->id, database->audit.owner).inside) | cn_rights_in_catalog(rights);
}

cn_access_set cn_rights_on_object(const cn_rights *rights, const cn_database_row *database,
                                  const cn_object_row *object) {
    return with_implied(granted_on(rights, object->id, object->audit.owner).on) |
           cn_rights_in_database(rights, database);
}

cenote_status cn_rights_see_database(cn_state *state, const cn_rights *rights, const cn_database_row *database,
                                     bool *out, cenote_error *err) {
    *out = cn_rights_on_database(rights, database) != 0;
    if (*out) return CENOTE_OK;
    cn_state_number now = cn_state_number_of(cn_now_ms(state->context));
    cn_sql_result found;
    CN_TRY(cn_state_run(state,
                        CN_STATEMENT("SELECT 1 FROM cenote_objects WHERE database_name = $3 AND (owner = $1 OR id IN "
                                     "(SELECT resource_id FROM cenote_grants WHERE principal = $1 AND expires_ms > $2))"
                                     " LIMIT 1",
                                     rights->user->name, now.text, database->name),
                        NULL, &found, err));
    *out = found.row_count > 0;
    return CENOTE_OK;
}
