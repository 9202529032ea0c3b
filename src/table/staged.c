/* staged.c: commits or deletes staged files. A compaction's output may be a live file at a new level, so deletion
 * spares every name that is also among its inputs. */
#include "table/staged.h"

#include "base/map.h"
#include "column/lookup.h"
#include "column/value_text.h"
#include "meta/manifest.h"
#include "table/write.h"

static cenote_status partition_leaf(const cn_type *row, const cenote_option *given, cn_arena *arena,
                                    const cn_predicate **out, cenote_error *err) {
    cn_predicate *leaf;
    cn_value *value;
    CN_NEW(leaf, arena, 1, err);
    CN_NEW(value, arena, 1, err);
    CN_TRY(cn_column_lookup(row, given->key, &leaf->column, err));
    leaf->op = given->value ? CN_PREDICATE_EQUAL : CN_PREDICATE_IS_NULL;
    leaf->type = row->fields[leaf->column].type;
    leaf->values = value;
    leaf->value_count = given->value != NULL;
    if (given->value) CN_TRY(cn_value_parse(leaf->type, cn_bytes_of(given->value), value, err));
    if (given->value) CN_TRY(cn_value_keep(leaf->type, value, arena, err));
    *out = leaf;
    return CENOTE_OK;
}

cenote_status cn_partition_filter(const cn_table_config *config, const cenote_option *values, cn_arena *arena,
                                  const cn_predicate **out, cenote_error *err) {
    size_t count = 0;
    while (values && values[count].key) count++;
    *out = NULL;
    if (!count) return CENOTE_OK;
    if (!config->partition.count) return cn_fail(err, CENOTE_INVALID, "the table has no partitions");
    const cn_predicate **leaves;
    CN_NEW(leaves, arena, count, err);
    for (size_t i = 0; i < count; i++) {
        cenote_option given = values[i];
        if (given.value && strcmp(given.value, config->default_partition_name) == 0) given.value = NULL;
        CN_TRY(cn_context(partition_leaf(config->partition.type, &given, arena, &leaves[i], err), err,
                          "partition column '%s'", values[i].key));
        for (size_t earlier = 0; earlier < i; earlier++)
            if (leaves[earlier]->column == leaves[i]->column)
                return cn_fail(err, CENOTE_INVALID, "partition column '%s' is given twice", values[i].key);
    }
    return cn_predicate_and(leaves, count, arena, out, err);
}

cenote_status cn_commit_spec_of(const cn_table_config *config, const cenote_write_options *options, cn_arena *arena,
                                cn_commit_spec *out, cenote_error *err) {
    cn_commit_spec spec = {.has_identifier = options->commit_user != NULL,
                           .identifier = options->commit_id,
                           .has_if_snapshot = options->if_snapshot != 0,
                           .if_snapshot_id = CN_MAX(options->if_snapshot, 0),
                           .dry_run = options->dry_run != 0,
                           .monitor = options->monitor};
    if (options->commit_id && !options->commit_user)
        return cn_fail(err, CENOTE_INVALID, "a commit id needs a commit user");
    if (options->commit_user) CN_SET(spec.user, cn_arena_text(arena, options->commit_user), err);
    CN_TRY(cn_partition_filter(config, options->partition, arena, &spec.partitions, err));
    switch (options->mode) {
    case CENOTE_APPEND: spec.overwrite = CN_OVERWRITE_NONE; break;
    case CENOTE_OVERWRITE: spec.overwrite = spec.partitions ? CN_OVERWRITE_STATIC : CN_OVERWRITE_ALL; break;
    case CENOTE_OVERWRITE_DYNAMIC: spec.overwrite = CN_OVERWRITE_DYNAMIC; break;
    default: return cn_fail(err, CENOTE_INVALID, "unknown write mode %" PRIu64, options->mode);
    }
    *out = spec;
    return CENOTE_OK;
}

cenote_status cn_staged_commit(const cn_table *table, const cn_commit_spec *spec, cn_commit_result *result,
                               cenote_error *err) {
    const cn_site *site = &table->site;
    CN_TRY(cn_commit(site, table->ledger, &table->config, spec, result, err));
    if (result->outcome != CN_COMMITTED) return CENOTE_OK;
    if (result->foreign_writer && !table->ledger->lock && !table->ledger->on_server)
        cn_log(site->context, CENOTE_LOG_WARNING,
               "another Paimon implementation also writes %s, and no lock is shared with it; if it commits at the "
               "same moment it can overwrite a snapshot",
               site->root);
    if (result->raced_on_keys)
        cn_log(site->context, CENOTE_LOG_WARNING,
               "another commit wrote the same buckets of %s meanwhile; for a key in both, either version may win",
               site->root);
    return CENOTE_OK;
}

cenote_status cn_table_commit(const cn_table *table, cn_messages messages, const cenote_write_options *options,
                              cn_commit_result *result, cenote_error *err) {
    CN_AUTO(cn_arena) arena = {0};
    cn_commit_spec spec;
    *result = (cn_commit_result){0};
    CN_TRY(cn_commit_spec_of(&table->config, options, &arena, &spec, err));
    spec.messages = messages;
    return cn_staged_commit(table, &spec, result, err);
}

typedef struct {
    const cn_table *table;
    CN_VEC(const char *) paths;
    cn_map names, directories;
    cn_arena arena;
} staged_files;

static void staged_files_clear(staged_files *self) {
    free(self->paths.items);
    cn_map_clear(&self->names);
    cn_map_clear(&self->directories);
    cn_arena_clear(&self->arena);
}

static cenote_status add_path(staged_files *self, const char *name, const char *path, cenote_error *err) {
    CN_TRY(cn_map_add(&self->names, cn_bytes_of(name), NULL, NULL, err));
    cn_bytes directory = {(const uint8_t *)path, (size_t)(strrchr(path, '/') - path)};
    CN_TRY(cn_map_add(&self->directories, directory, NULL, NULL, err));
    return CN_VEC_PUSH(&self->paths, path, err);
}

static bool has_name(cn_data_files files, const char *name) {
    for (size_t i = 0; i < files.count; i++)
        if (strcmp(files.items[i].name, name) == 0) return true;
    return false;
}

static cenote_status add_message(staged_files *self, const cn_message *message, cenote_error *err) {
    const cn_table *table = self->table;
    const char *directory, *path;
    CN_TRY(cn_bucket_path(&table->site, &table->config, message->partition, message->bucket, CN_SPELLING_JAVA,
                          &self->arena, &directory, err));
    CN_TRY(cn_map_add(&self->directories, cn_bytes_of(directory), NULL, NULL, err));
    const cn_data_files lists[] = {message->new_files, message->changelog_files, message->compact_changelog,
                                   message->compact_after};
    for (size_t list = 0; list < CN_COUNT(lists); list++)
        for (size_t i = 0; i < lists[list].count; i++) {
            const cn_data_file *file = &lists[list].items[i];
            if (list + 1 == CN_COUNT(lists) && has_name(message->compact_before, file->name)) continue;
            CN_TRY(cn_data_file_path(directory, file, &self->arena, &path, err));
            CN_TRY(add_path(self, file->name, path, err));
        }
    const cn_index_entries indexes[] = {message->new_indexes, message->vectors.added, message->compact_vectors.added};
    for (size_t list = 0; list < CN_COUNT(indexes); list++)
        for (size_t i = 0; i < indexes[list].count; i++) {
            const cn_index_entry *index = &indexes[list].items[i];
            CN_TRY(cn_index_file_path(&table->site, &table->config, index, &self->arena, &path, err));
            CN_TRY(add_path(self, index->name, path, err));
        }
    return CENOTE_OK;
}

static cenote_status list_staged(staged_files *self, cn_messages messages, cenote_error *err) {
    for (size_t i = 0; i < messages.count; i++) CN_TRY(add_message(self, &messages.items[i], err));
    return CENOTE_OK;
}

static cenote_status delete_staged(staged_files *self, cenote_error *err) {
    const cn_site *site = &self->table->site;
    if (self->paths.count) CN_TRY(cn_store_delete(site->store, self->paths.items, self->paths.count, err));
    for (size_t i = 0; i < self->directories.keys.count; i++) {
        char *directory;
        CN_SET(directory, cn_arena_text(&self->arena, (const char *)self->directories.keys.items[i].data), err);
        while (cn_starts_with(directory, site->root) && strlen(directory) > strlen(site->root)) {
            cn_store_prune_directory(site->store, directory);
            *strrchr(directory, '/') = 0;
        }
    }
    return CENOTE_OK;
}

cenote_status cn_staged_delete(const cn_table *table, cn_messages messages, cenote_error *err) {
    CN_AUTO(staged_files) staged = {.table = table};
    CN_TRY(list_staged(&staged, messages, err));
    return delete_staged(&staged, err);
}

static cenote_status refuse_if_staged(void *state, cn_manifest_entry *entry, cenote_error *err) {
    if (cn_map_find(&((staged_files *)state)->names, cn_bytes_of(entry->file.name)) < 0) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "cannot abort: %s was committed", entry->file.name);
}

cenote_status cn_table_abort(const cn_table *table, cn_messages messages, cenote_error *err) {
    CN_AUTO(staged_files) staged = {.table = table};
    CN_TRY(list_staged(&staged, messages, err));
    const cn_snapshot *latest;
    cn_manifests manifests;
    CN_TRY(table->ledger->latest(table->ledger, NULL, &staged.arena, &latest, err));
    CN_TRY(cn_snapshot_manifests(&table->site, latest, &staged.arena, &manifests, err));
    for (size_t i = 0; i < manifests.count; i++)
        CN_TRY(cn_manifest_visit(&table->site, &manifests.items[i], refuse_if_staged, &staged, err));
    return delete_staged(&staged, err);
}
