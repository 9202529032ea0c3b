/* config.c: reads the config file: "key = value" lines, first for every warehouse, then under "[WAREHOUSE]" headings.
 * I1. What stands under a heading reaches only that warehouse, so one server's token is never sent to another.
 * I2. A message names the line but never repeats it, since it may hold a secret. */
#include "cli/config.h"

#include "cli/quantities.h"

#include <errno.h>

typedef struct {
    cn_cli_heap *heap;
    cn_config *config;
    bool under_heading, skipping;
} config_reader;

static const char *from_environment(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static const char *usual_path(cn_cli_heap *heap) {
    const char *folder = from_environment("XDG_CONFIG_HOME");
    if (folder) return cn_cli_printf(heap, "%s/cenote/config", folder);
    const char *home = from_environment("HOME");
    return home ? cn_cli_printf(heap, "%s/.config/cenote/config", home) : NULL;
}

static const char *warehouse_or_default(const cn_config *config) {
    return config->warehouse ? config->warehouse : "./warehouse";
}

static size_t size_without_slashes(const char *location) {
    size_t size = strlen(location);
    while (size > 1 && location[size - 1] == '/') size--;
    return size;
}

static bool same_location(const char *a, const char *b) {
    size_t size = size_without_slashes(a);
    return size == size_without_slashes(b) && strncmp(a, b, size) == 0;
}

/* Returns what is wrong with the line, or NULL. */
static const char *read_line(config_reader *reader, const char *line) {
    cn_config *config = reader->config;
    size_t size = strlen(line);
    if (size == 0 || line[0] == '#') return NULL;
    if (line[0] == '[') {
        if (line[size - 1] != ']') return "a heading must end with ]";
        reader->under_heading = true;
        reader->skipping = !same_location(cn_cli_trim(reader->heap, line + 1, size - 2), warehouse_or_default(config));
        return NULL;
    }
    size_t key_size = strcspn(line, "=");
    if (key_size == 0 || key_size == size) return "expected KEY = VALUE";
    const char *key = cn_cli_trim(reader->heap, line, key_size);
    const char *value = cn_cli_trim(reader->heap, line + key_size + 1, size - key_size - 1);
    if (strcmp(key, "warehouse") == 0) {
        if (reader->under_heading) return "warehouse must come before the first heading";
        if (!config->warehouse && *value) config->warehouse = value;
    } else if (reader->skipping) {
        return NULL;
    } else if (strcmp(key, "threads") == 0) {
        if (!cn_cli_parse_number(value, &config->threads)) return "threads must be a whole number";
    } else {
        cn_cli_options_set(&config->options, reader->heap, key, value);
    }
    return NULL;
}

static cenote_status read_lines(config_reader *reader, FILE *file, const char *path, cenote_error *err) {
    char line[16384];
    for (size_t number = 1; fgets(line, sizeof line, file); number++) {
        bool whole = strchr(line, '\n') || feof(file);
        const char *fault = whole ? read_line(reader, cn_cli_trim(reader->heap, line, strlen(line)))
                                  : "the line is too long, or is not text";
        if (fault) return cn_cli_fail(err, CENOTE_INVALID, "%s, line %zu: %s", path, number, fault);
    }
    return ferror(file) ? cn_cli_fail(err, CENOTE_IO, "cannot read %s: %s", path, strerror(errno)) : CENOTE_OK;
}

static cenote_status read_file(cn_cli_heap *heap, cn_config *config, cenote_error *err) {
    const char *chosen = from_environment("CENOTE_CONFIG");
    const char *path = chosen ? chosen : usual_path(heap);
    if (!path) return CENOTE_OK;
    FILE *file = fopen(path, "re");
    if (!file && !chosen && (errno == ENOENT || errno == ENOTDIR)) return CENOTE_OK;
    if (!file) return cn_cli_fail(err, CENOTE_IO, "cannot read %s: %s", path, strerror(errno));
    cenote_status status = read_lines(&(config_reader){.heap = heap, .config = config}, file, path, err);
    fclose(file);
    return status;
}

cenote_status cn_config_load(cn_cli_heap *heap, const char *warehouse, cn_config *out, cenote_error *err) {
    *out = (cn_config){.warehouse = warehouse ? warehouse : from_environment("CENOTE_WAREHOUSE")};
    CN_CLI_TRY(read_file(heap, out, err));
    out->warehouse = warehouse_or_default(out);
    const char *token = from_environment("CENOTE_TOKEN");
    if (token && (strncmp(out->warehouse, "http://", 7) == 0 || strncmp(out->warehouse, "https://", 8) == 0)) {
        cn_cli_options_set(&out->options, heap, "token.provider", "bear");
        cn_cli_options_set(&out->options, heap, "token", token);
    }
    return CENOTE_OK;
}
