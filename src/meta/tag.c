/* tag.c: tag and consumer files. */
#include "meta/tag.h"

#include "column/value_text.h"
#include "meta/json.h"

#define MILLIS_PER_DAY 86400000
/* Other writers overwrite consumer files in place, so a read can catch one half written. */
#define CONSUMER_READS 5
#define CONSUMER_WAIT_MS 40

static cenote_status named_path(const cn_site *site, const char *kind, const char *name, cn_arena *arena,
                                const char **out, cenote_error *err) {
    CN_TRY(cn_site_check_name(kind, name, err));
    CN_SET(*out, cn_site_name_path(site, kind, name, arena), err);
    return CENOTE_OK;
}

static cenote_status read_named(const cn_site *site, const char *kind, const char *name, cn_arena *arena,
                                const char **path, cn_buffer *out, cenote_error *err) {
    CN_TRY(named_path(site, kind, name, arena, path, err));
    cenote_status status = cn_store_read_all(site->store, *path, out, err);
    return status == CENOTE_NOT_FOUND ? cn_site_fail(err, status, kind, name) : status;
}

/* [year, month, day, hour, minute, second, nanosecond], perhaps without the last two. */
static int64_t parse_create_time(const json_t *json) {
    static const int64_t limits[] = {999999, 12, 31, 23, 59, 59, 999999999};
    int64_t parts[CN_COUNT(limits)];
    for (size_t i = 0; i < CN_COUNT(limits); i++) {
        parts[i] = json_integer_value(json_array_get(json, i));
        if (parts[i] < (i == 1 || i == 2) || parts[i] > limits[i]) return CN_ABSENT;
    }
    int64_t days = cn_date_to_days((cn_date){(int32_t)parts[0], (int32_t)parts[1], (int32_t)parts[2]});
    return days * MILLIS_PER_DAY + ((parts[3] * 60 + parts[4]) * 60 + parts[5]) * 1000 + parts[6] / 1000000;
}

static cenote_status parse_tag(cn_bytes json, cn_arena *arena, cn_tag *out, cenote_error *err) {
    json_auto_t *root = NULL;
    CN_TRY(cn_snapshot_parse(json, arena, &out->snapshot, err));
    CN_TRY(cn_meta_json_parse(json, &root, err));
    const json_t *retained = json_object_get(root, "tagTimeRetained");
    double retained_ms = json_number_value(retained) * 1000 + 0.5;
    out->created_ms = parse_create_time(json_object_get(root, "tagCreateTime"));
    out->retained_ms =
        json_is_number(retained) && retained_ms >= 0 && retained_ms < 1e18 ? (int64_t)retained_ms : CN_ABSENT;
    return CENOTE_OK;
}

cenote_status cn_tag_load(const cn_site *site, const char *name, cn_arena *arena, cn_tag *out, cenote_error *err) {
    CN_AUTO(cn_buffer) json = {0};
    const char *path;
    cn_tag tag;
    CN_TRY(read_named(site, "tag", name, arena, &path, &json, err));
    CN_TRY(cn_context(parse_tag(cn_buffer_bytes(&json), arena, &tag, err), err, "%s", path));
    CN_SET(tag.name, cn_arena_text(arena, name), err);
    *out = tag;
    return CENOTE_OK;
}

cenote_status cn_tags_load(const cn_site *site, cn_arena *arena, cn_tags *out, cenote_error *err) {
    cn_names names;
    cn_tags tags = {0};
    CN_TRY(cn_site_list_names(site, "tag", arena, &names, err));
    CN_NEW(tags.items, arena, names.count, err);
    for (size_t i = 0; i < names.count; i++) {
        cenote_status status = cn_tag_load(site, names.items[i], arena, &tags.items[tags.count], err);
        if (status != CENOTE_NOT_FOUND) CN_TRY(status); /* else it was dropped after the listing */
        tags.count += status == CENOTE_OK;
    }
    *out = tags;
    return CENOTE_OK;
}

static json_t *create_time_json(int64_t now_ms) {
    cn_date date = cn_date_from_days(cn_floor_div(now_ms, MILLIS_PER_DAY));
    int millis = (int)cn_floor_mod(now_ms, MILLIS_PER_DAY);
    return json_pack("[iiiiiii]", date.year, date.month, date.day, millis / 3600000, millis / 60000 % 60,
                     millis / 1000 % 60, millis % 1000 * 1000000);
}

/* The snapshot's own bytes, unless a retention has to be added, or one that came from another tag removed. */
static cenote_status format_tag(const cn_snapshot *snapshot, int64_t now_ms, int64_t retained_ms, cn_buffer *out,
                                cenote_error *err) {
    json_auto_t *root = NULL;
    CN_TRY(cn_meta_json_parse(snapshot->json, &root, err));
    bool changed = json_object_del(root, "tagCreateTime") == 0;
    changed |= json_object_del(root, "tagTimeRetained") == 0;
    if (retained_ms != CN_ABSENT) {
        if (json_object_set_new(root, "tagCreateTime", create_time_json(now_ms)) != 0 ||
            json_object_set_new(root, "tagTimeRetained", json_real((double)retained_ms / 1000)) != 0)
            return cn_no_memory(err);
        changed = true;
    }
    if (changed) return cn_meta_json_format(root, out, err);
    cn_buffer_append(out, snapshot->json.data, snapshot->json.size);
    return cn_buffer_check(out, err);
}

cenote_status cn_tag_snapshot_json(const cn_snapshot *snapshot, cn_buffer *out, cenote_error *err) {
    return format_tag(snapshot, 0, CN_ABSENT, out, err);
}

cenote_status cn_tag_create(const cn_site *site, const char *name, const cn_snapshot *snapshot, int64_t retained_ms,
                            bool *is_shared, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    CN_AUTO(cn_buffer) json = {0};
    const char *path;
    CN_TRY(named_path(site, "tag", name, &scratch, &path, err));
    CN_TRY(format_tag(snapshot, cn_now_ms(site->context), retained_ms, &json, err));
    return cn_store_create_or_share(site->store, path, cn_buffer_bytes(&json), is_shared, err);
}

cenote_status cn_consumer_load(const cn_site *site, const char *name, int64_t *next_snapshot_id, cenote_error *err) {
    for (int reads = 1;; reads++) {
        CN_AUTO(cn_arena) scratch = {0};
        CN_AUTO(cn_buffer) json = {0};
        json_auto_t *root = NULL;
        const char *path;
        CN_TRY(read_named(site, "consumer", name, &scratch, &path, &json, err));
        cenote_status status = cn_meta_json_parse(cn_buffer_bytes(&json), &root, err);
        if (status == CENOTE_OK) status = cn_meta_json_id(root, "nextSnapshot", next_snapshot_id, err);
        if (root || reads == CONSUMER_READS) return cn_context(status, err, "%s", path);
        cn_sleep_ms(site->context, CONSUMER_WAIT_MS);
    }
}

cenote_status cn_consumers_load(const cn_site *site, cn_arena *arena, cn_consumers *out, cenote_error *err) {
    cn_names names;
    cn_consumers consumers = {0};
    CN_TRY(cn_site_list_names(site, "consumer", arena, &names, err));
    CN_NEW(consumers.items, arena, names.count, err);
    for (size_t i = 0; i < names.count; i++) {
        cn_consumer *consumer = &consumers.items[consumers.count];
        consumer->name = names.items[i];
        cenote_status status = cn_consumer_load(site, consumer->name, &consumer->next_snapshot_id, err);
        if (status != CENOTE_NOT_FOUND) CN_TRY(status);
        consumers.count += status == CENOTE_OK;
    }
    *out = consumers;
    return CENOTE_OK;
}

static cenote_status delete_consumer(const cn_site *site, const char *name, const char *path, cenote_error *err) {
    bool exists;
    CN_TRY(cn_store_exists(site->store, path, &exists, err));
    return exists ? cn_store_delete(site->store, &path, 1, err) : cn_site_fail(err, CENOTE_NOT_FOUND, "consumer", name);
}

cenote_status cn_consumer_save(const cn_site *site, const char *name, int64_t next_snapshot_id, cenote_error *err) {
    CN_AUTO(cn_arena) scratch = {0};
    const char *path, *json;
    CN_TRY(named_path(site, "consumer", name, &scratch, &path, err));
    if (next_snapshot_id == CN_ABSENT) return delete_consumer(site, name, path, err);
    CN_SET(json, cn_arena_printf(&scratch, "{\n  \"nextSnapshot\" : %" PRId64 "\n}", next_snapshot_id), err);
    return cn_store_put(site->store, path, cn_bytes_of(json), CN_PUT_REPLACE, err);
}
