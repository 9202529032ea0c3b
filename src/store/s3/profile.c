/* profile.c: reads the INI files of AWS's tools. Nested settings, which are indented, are skipped. */
#include "store/s3/profile.h"

#include "store/local/local.h"

cenote_status cn_read_local_text(cenote_context *context, const char *path, cn_buffer *out, cenote_error *err) {
    CN_AUTO(cn_store_ref) local = NULL;
    CN_TRY(cn_local_store_open(context, &local, err));
    CN_TRY(cn_store_read_all(local, path, out, err));
    while (out->size && out->data[out->size - 1] <= ' ') out->size--;
    return CENOTE_OK;
}

static char *trim(char *text) {
    text += strspn(text, " \t");
    for (size_t size = strlen(text); size && (uint8_t)text[size - 1] <= ' ';) text[--size] = '\0';
    return text;
}

static bool names_profile(char *heading, const char *name) {
    heading[strcspn(heading, "]")] = '\0';
    heading = trim(heading);
    return strcmp(cn_starts_with(heading, "profile ") ? trim(heading + strlen("profile ")) : heading, name) == 0;
}

static cenote_status parse(cn_profile *self, char *text, bool *found, cenote_error *err) {
    bool is_inside = false, is_nested = false;
    char *rest;
    for (char *line = strtok_r(text, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest)) {
        if (is_nested && (line[0] == ' ' || line[0] == '\t')) continue;
        line = trim(line);
        char *equals = strchr(line, '=');
        if (line[0] == '[') {
            is_inside = names_profile(line + 1, self->name);
            is_nested = false;
            *found |= is_inside;
        } else if (equals && line[0] != '#' && line[0] != ';') {
            *equals = '\0';
            const char *value = trim(equals + 1);
            is_nested = !value[0];
            if (is_inside) CN_TRY(cn_options_set(&self->entries, &self->arena, trim(line), value, err));
        }
    }
    return CENOTE_OK;
}

static cenote_status load_file(cn_profile *self, cenote_context *context, const char *variable, const char *name,
                               bool *found, cenote_error *err) {
    const char *path = getenv(variable), *home = getenv("HOME");
    if (!path && !home) return CENOTE_OK;
    if (!path) CN_SET(path, cn_arena_printf(&self->arena, "%s/.aws/%s", home, name), err);
    CN_AUTO(cn_buffer) content = {0};
    cenote_status status = cn_read_local_text(context, path, &content, err);
    /* These files are optional, and /dev/null is a common way to say that there is none. */
    if (status == CENOTE_NOT_FOUND || status == CENOTE_INVALID || status == CENOTE_DENIED) return CENOTE_OK;
    CN_TRY(status);
    char *text;
    CN_SET(text, cn_arena_text(&self->arena, cn_buffer_text(&content)), err);
    return parse(self, text, found, err);
}

cenote_status cn_profile_load(cenote_context *context, const char *name, cn_profile *out, cenote_error *err) {
    CN_AUTO(cn_profile) profile = {0};
    CN_SET(profile.name, cn_arena_text(&profile.arena, name ? name : "default"), err);
    bool found = strcmp(profile.name, "default") == 0;
    CN_TRY(load_file(&profile, context, "AWS_CONFIG_FILE", "config", &found, err));
    CN_TRY(load_file(&profile, context, "AWS_SHARED_CREDENTIALS_FILE", "credentials", &found, err));
    if (!found) return cn_fail(err, CENOTE_INVALID, "there is no readable AWS profile named '%s'", profile.name);
    *out = CN_MOVE(profile);
    return CENOTE_OK;
}

const char *cn_profile_text(const cn_profile *profile, const char *key) {
    const char *value = cn_options_text(&profile->entries, key, "");
    return value[0] ? value : NULL;
}
