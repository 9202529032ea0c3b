/* calls.c: carries out an operation through the public API, as a process of its own would. */
#include "world.h"

#include "api/table.h"

#include <stdio.h>

cenote_status sim_open_branch(const sim_process *process, int branch, cenote_table **out, cenote_error *err) {
    cenote_open_options access = {sizeof access, .store = process->store};
    char location[32];
    snprintf(location, sizeof location, SIM_ROOT "%s%s", branch ? "$branch_" : "",
             branch ? sim_branch_names[branch] : "");
    return cenote_table_open(world.context, location, &access, out, err);
}

static const char *value_column(const cenote_table *table) { return table->type->fields[2].name; }

static cenote_status write_rows(cenote_table *table, sim_operation *self, cenote_error *err) {
    CN_AUTO(cn_rows) rows = {0};
    struct ArrowArrayStream stream;
    char columns[64];
    snprintf(columns, sizeof columns, "id INT, part INT, %s INT, kind STRING", value_column(table));
    CN_TRY(cn_rows_init(world.context, columns, &rows, err));
    rows.batch_rows = 8;
    for (int id = 0; id < SIM_IDS; id++)
        if (self->rows.values[id] || self->deleted[id])
            CN_TRY(CN_ROWS_ADD(&rows, err, cn_value_int(id), cn_value_int(id % SIM_PARTITIONS),
                               cn_value_int(self->rows.values[id]),
                               {.bytes = cn_bytes_of(self->deleted[id] ? "-D" : "+I")}));
    CN_TRY(cn_api_export_rows(&rows, &stream, err));
    const cenote_option partition[] = {{"part", self->partition ? "1" : "0"}, {0}};
    cenote_write_options options = {sizeof options,
                                    .mode = self->kind == SIM_DO_overwrite ? CENOTE_OVERWRITE : CENOTE_APPEND,
                                    .partition = self->partition >= 0 ? partition : NULL,
                                    .fill_missing = 1,
                                    .ignore_extra = !world.has_key,
                                    .row_kind_column = world.has_key ? "kind" : NULL};
    return cenote_table_write(table, &stream, &options, &self->result, err);
}

static cenote_status delete_rows(cenote_table *table, sim_operation *self, cenote_error *err) {
    CN_AUTO(cn_buffer) where = {0};
    for (int id = 0; id < SIM_IDS; id++)
        if (self->deleted[id]) cn_buffer_printf(&where, "%s%d", where.size ? ", " : "id IN (", id);
    cn_buffer_append_byte(&where, ')');
    return cenote_table_delete(table, cn_buffer_text(&where), NULL, &self->result, err);
}

static cenote_status alter(cenote_table *table, const sim_operation *self, cenote_error *err) {
    char renamed[24], added[24];
    snprintf(renamed, sizeof renamed, "v%" PRIu64, self->number);
    snprintf(added, sizeof added, "x%" PRIu64, self->number);
    const cenote_schema_change changes[] = {{sizeof *changes, CENOTE_RENAME_COLUMN, value_column(table), renamed},
                                            {sizeof *changes, CENOTE_ADD_COLUMN, added, "INT"}};
    return cenote_table_alter(table, changes, self->option ? 2 : 1, 0, err);
}

/* While others write, only an age keeps their files. */
static cenote_status vacuum(cenote_table *table, cenote_error *err) {
    cenote_vacuum_options options = {sizeof options, world.is_alone ? CENOTE_ANY_AGE : SIM_HOUR_MS, .allow_recent = 1};
    return cenote_table_vacuum(table, &options, NULL, NULL, err);
}

cenote_status sim_call(sim_process *process, cenote_error *err) {
    sim_operation *self = process->operation;
    CN_AUTO(cn_api_table_ref) table = NULL;
    CN_TRY(sim_open_branch(process, self->branch, &table, err));
    const char *tag = self->target && self->target->kind == SIM_TAG ? self->target->name : NULL;
    const char *other = sim_branch_names[self->other];
    int64_t id = tag ? 0 : self->target_id;
    cenote_compact_options compact = {sizeof compact, .full = self->option};
    cenote_tag_options tagging = {sizeof tagging, id, self->option ? SIM_HOUR_MS : 0};
    cenote_branch_options fork = {sizeof fork, tag, self->option};
    cenote_fast_forward_options forward = {sizeof forward, .keep_commits = !self->option};
    cenote_rollback_options rollback = {sizeof rollback, id, .tag = tag};
    cenote_expire_options expire = {sizeof expire, .keep = self->number};
    switch (self->kind) {
    case SIM_DO_write:
    case SIM_DO_overwrite: return write_rows(table, self, err);
    case SIM_DO_delete: return delete_rows(table, self, err);
    case SIM_DO_restore: return cenote_table_restore(table, id, tag, NULL, &self->result, err);
    case SIM_DO_compact: return cenote_table_compact(table, &compact, &self->result, err);
    case SIM_DO_alter: return alter(table, self, err);
    case SIM_DO_tag: return cenote_table_create_tag(table, self->tag, &tagging, 0, err);
    case SIM_DO_drop_tag: return cenote_table_drop_tag(table, self->tag, 0, err);
    case SIM_DO_branch: return cenote_table_create_branch(table, other, &fork, 0, err);
    case SIM_DO_drop_branch: return cenote_table_drop_branch(table, other, 0, err);
    case SIM_DO_rename_branch: return cenote_table_rename_branch(table, sim_branch_names[self->renamed], other, 0, err);
    case SIM_DO_fast_forward: return cenote_table_fast_forward(table, other, &forward, NULL, NULL, err);
    case SIM_DO_rollback: return cenote_table_rollback(table, &rollback, NULL, NULL, err);
    case SIM_DO_expire: return cenote_table_expire(table, &expire, NULL, NULL, err);
    default: return vacuum(table, err);
    }
}
