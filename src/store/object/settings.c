/* settings.c: option look-up by layer, bucket, name and prefix, in that order of weight. */
#include "store/object/settings.h"

#include <stdio.h>
#include <strings.h>

enum { MAX_KEY_SIZE = 512 };

/* Takes the next item off a ";"-separated list, and gives its size; 0 at the end. */
static int next_item(const char **list, const char **item) {
    if (!*list) return 0;
    *item = *list + strspn(*list, ";");
    size_t size = strcspn(*item, ";");
    *list = *item + size;
    return (int)size;
}

static cenote_option find_in(const cn_options *options, const char *prefixes, const char *bucket, const char *names) {
    const char *name, *prefix;
    for (int name_size; options && (name_size = next_item(&names, &name));) {
        const char *rest = prefixes;
        for (int prefix_size; (prefix_size = next_item(&rest, &prefix));) {
            char key[MAX_KEY_SIZE];
            (void)snprintf(key, sizeof key, "%.*s%s%s%s%.*s", prefix_size, prefix, bucket ? "bucket." : "",
                           bucket ? bucket : "", bucket ? "." : "", name_size, name);
            for (size_t i = 0; i < options->count; i++)
                if (strcasecmp(options->items[i].key, key) == 0) return options->items[i];
        }
    }
    return (cenote_option){0};
}

cenote_option cn_setting_find(const cn_settings *settings, const char *names) {
    cenote_option found = {0};
    for (size_t i = 0; !found.key && i < CN_COUNT(settings->layers); i++) {
        found = find_in(settings->layers[i], settings->prefixes, settings->bucket, names);
        if (!found.key) found = find_in(settings->layers[i], settings->prefixes, NULL, names);
    }
    return found;
}

const char *cn_setting_text(const cn_settings *settings, const char *names, const char *variables) {
    const char *value = cn_setting_find(settings, names).value, *variable;
    for (int size; (!value || !value[0]) && (size = next_item(&variables, &variable));) {
        char name[MAX_KEY_SIZE];
        (void)snprintf(name, sizeof name, "%.*s", size, variable);
        value = getenv(name);
    }
    return value && value[0] ? value : NULL;
}

cenote_status cn_setting_bool(const cn_settings *settings, const char *names, bool *out, cenote_error *err) {
    cenote_option found[2] = {cn_setting_find(settings, names)};
    if (!found->key) return CENOTE_OK;
    return cn_options_bool(&(cn_options){.items = found, .count = 1}, found->key, *out, out, err);
}

cenote_status cn_setting_choice(const cn_settings *settings, const char *names, const char *const *choices, int *out,
                                cenote_error *err) {
    cenote_option found[2] = {cn_setting_find(settings, names)};
    if (!found->key) return CENOTE_OK;
    return cn_options_choice(&(cn_options){.items = found, .count = 1}, found->key, choices, out, err);
}

cenote_status cn_setting_number(const cn_settings *settings, const char *names, cn_number_parser parse, int64_t least,
                                int64_t most, int64_t *out, cenote_error *err) {
    cenote_option found = cn_setting_find(settings, names);
    if (!found.key) return CENOTE_OK;
    int64_t value;
    if (!parse(found.value, &value) || value < least || value > most)
        return cn_fail(err, CENOTE_INVALID, "option %s is '%s': expected a value from %" PRId64 " to %" PRId64 "%s",
                       found.key, found.value, least, most,
                       parse == cn_parse_duration ? " ms"
                       : parse == cn_parse_size   ? " bytes"
                                                  : "");
    *out = value;
    return CENOTE_OK;
}
