/* own_store.c: counts the rows of a table through a store of the program's own, which needs credentials that expire.
 * The store serves vault://NAME from a directory, and its credential is where that directory is just now.
 *
 *     cc own_store.c $(pkg-config --cflags --libs cenote) -o own_store
 *     VAULT_FOLDER=lake ./own_store vault://orders             (from a provider that is registered by name)
 *     ./own_store shop.orders http://localhost:8181            (from the table's data token in a REST catalog) */
#include <cenote/cenote.h>

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define SCHEME "vault://"
enum { PATH_SIZE = 4096 };

static cenote_status fail(cenote_error *err, cenote_status code, const char *what) {
    if (!err) return code;
    *err = (cenote_error){.code = code};
    snprintf(err->message, sizeof err->message, "%s: %s", what, cenote_status_name(code));
    return code;
}

/* The source caches, so a store may ask it before every operation. */
static cenote_status locate(void *state, const char *path, char out[PATH_SIZE], cenote_error *err) {
    cenote_credential_source *source = *(cenote_credential_source **)state;
    const cenote_option defaults[] = {{"vault.folder", "."}, {NULL, NULL}};
    cenote_option *options;
    if (strncmp(path, SCHEME, strlen(SCHEME)) != 0) return fail(err, CENOTE_INVALID, path);
    cenote_status status = cenote_credential_source_merge(source, defaults, &options, NULL, err);
    if (status != CENOTE_OK) return status;
    for (const cenote_option *option = options; option->key; option++)
        if (strcmp(option->key, "vault.folder") == 0)
            snprintf(out, PATH_SIZE, "%s/%s", option->value, path + strlen(SCHEME));
    cenote_free(options);
    return CENOTE_OK;
}

static cenote_status vault_stat(void *state, const char *path, cenote_file_info *out, cenote_error *err) {
    char local[PATH_SIZE];
    struct stat found;
    cenote_status status = locate(state, path, local, err);
    if (status != CENOTE_OK) return status;
    if (stat(local, &found) != 0 || !S_ISREG(found.st_mode)) return fail(err, CENOTE_NOT_FOUND, path);
    *out = (cenote_file_info){(uint64_t)found.st_size, (int64_t)found.st_mtime * 1000};
    return CENOTE_OK;
}

/* Reading a table lists only the names of its schemas and snapshots. */
static cenote_status vault_list(void *state, const char *path, cenote_list_depth depth, cenote_list_fn visit,
                                void *listing, cenote_error *err) {
    char local[PATH_SIZE];
    cenote_status status =
        depth == CENOTE_LIST_TREE ? fail(err, CENOTE_UNSUPPORTED, path) : locate(state, path, local, err);
    DIR *directory = status == CENOTE_OK ? opendir(local) : NULL;
    for (const struct dirent *entry; directory && status == CENOTE_OK && (entry = readdir(directory));)
        if (entry->d_name[0] != '.') status = visit(listing, entry->d_name, &(cenote_file_info){0, 0}, err);
    if (directory) closedir(directory);
    return status;
}

static cenote_status vault_read(void *state, const char *path, uint64_t offset, uint8_t *out, size_t size,
                                cenote_error *err) {
    char local[PATH_SIZE];
    cenote_status status = locate(state, path, local, err);
    if (status != CENOTE_OK) return status;
    FILE *file = fopen(local, "rb");
    if (!file) return fail(err, CENOTE_NOT_FOUND, path);
    if (fseek(file, (long)offset, SEEK_SET) != 0 || fread(out, 1, size, file) != size)
        status = fail(err, CENOTE_IO, path);
    fclose(file);
    return status;
}

static cenote_status vault_put(void *state, const char *path, cenote_bytes bytes, cenote_put_mode mode,
                               cenote_error *err) {
    (void)state, (void)bytes, (void)mode;
    return fail(err, CENOTE_UNSUPPORTED, path);
}

static cenote_status vault_create(void *state, const char *path, cenote_bytes bytes, int *exclusive,
                                  cenote_error *err) {
    *exclusive = 0;
    return vault_put(state, path, bytes, CENOTE_PUT_FRESH, err);
}

static cenote_status vault_remove(void *state, const char *const *paths, size_t count, cenote_error *err) {
    (void)state;
    return count ? fail(err, CENOTE_UNSUPPORTED, paths[0]) : CENOTE_OK;
}

/* A real provider would ask a service, and call cenote_credentials_set_expiry too. */
static cenote_status fetch_from_environment(void *state, cenote_credentials *out, cenote_error *err) {
    (void)state;
    const char *folder = getenv("VAULT_FOLDER");
    return folder ? cenote_credentials_set(out, "vault.folder", folder, err) : fail(err, CENOTE_DENIED, "VAULT_FOLDER");
}

static cenote_status create_provider(void *state, const char *path, const cenote_option *options,
                                     cenote_credential_provider *out, cenote_error *err) {
    (void)state, (void)path, (void)options, (void)err;
    out->fetch = fetch_from_environment;
    return CENOTE_OK;
}

static cenote_status open_by_path(cenote_context *context, const char *path, const cenote_open_options *access,
                                  cenote_credential_source **source, cenote_table **table, cenote_error *err) {
    cenote_credential_registry *registry = NULL;
    cenote_credential_factory factory = CENOTE_CREDENTIAL_FACTORY_INIT;
    factory.create = create_provider;
    cenote_status status = cenote_credential_registry_open(context, &registry, err);
    if (status == CENOTE_OK) status = cenote_credential_registry_add(registry, "environment", &factory, err);
    if (status == CENOTE_OK)
        status = cenote_credential_registry_open_source(registry, "environment", path, NULL, source, err);
    cenote_credential_registry_close(registry);
    return status == CENOTE_OK ? cenote_table_open(context, path, access, table, err) : status;
}

static cenote_status open_by_name(cenote_context *context, const char *address, const char *name,
                                  const cenote_open_options *access, cenote_credential_source **source,
                                  cenote_table **table, cenote_error *err) {
    cenote_catalog *catalog = NULL;
    cenote_status status = cenote_catalog_open(context, address, access, &catalog, err);
    if (status == CENOTE_OK) status = cenote_catalog_open_credentials(catalog, NULL, name, source, err);
    if (status == CENOTE_OK) status = cenote_catalog_open_table(catalog, NULL, name, table, err);
    cenote_catalog_close(catalog);
    return status;
}

int main(int argc, char **argv) {
    if (argc < 2) return fputs("usage: own_store vault://PATH | own_store TABLE CATALOG\n", stderr), 2;
    cenote_store_ops ops = CENOTE_STORE_OPS_INIT;
    ops.stat = vault_stat;
    ops.list = vault_list;
    ops.read = vault_read;
    ops.put = vault_put;
    ops.create = vault_create;
    ops.remove = vault_remove;
    cenote_open_options access = CENOTE_OPEN_OPTIONS_INIT;
    cenote_context *context = NULL;
    cenote_credential_source *source = NULL;
    cenote_table *table = NULL;
    cenote_scan *scan = NULL;
    cenote_error err;
    uint64_t rows = 0;
    cenote_status status = cenote_context_open(NULL, &context, &err);
    if (status == CENOTE_OK) status = cenote_store_wrap(context, &ops, (void *)&source, &access.store, &err);
    if (status == CENOTE_OK)
        status = argc > 2 ? open_by_name(context, argv[2], argv[1], &access, &source, &table, &err)
                          : open_by_path(context, argv[1], &access, &source, &table, &err);
    if (status == CENOTE_OK) status = cenote_scan_open(table, NULL, &scan, &err);
    if (status == CENOTE_OK) status = cenote_scan_count(scan, &rows, &err);
    if (status == CENOTE_OK)
        printf("%" PRIu64 " rows\n", rows);
    else
        fprintf(stderr, "own_store: %s\n", err.message);
    cenote_scan_close(scan);
    cenote_table_close(table);
    cenote_store_close(access.store);
    cenote_credential_source_close(source);
    cenote_context_close(context);
    return status != CENOTE_OK;
}
