/* catalog.c: starts the parts of a catalog server in order, and stops them in the reverse. */
#include "net/dates.h"
#include "net/digest.h"
#include "server/catalog/caretaker.h"
#include "server/catalog/keys.h"
#include "server/catalog/metrics.h"
#include "server/catalog/service.h"
#include "server/catalog/totals.h"
#include "server/catalog/warehouse.h"
#include "store/confined.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_NAME "default"
#define DEFAULT_CREDENTIAL_LIFETIME_MS ((int64_t)4 * 60 * 60 * 1000)
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"

void cn_catalog_server_log(const cn_catalog_server *server, const char *format, ...) {
    if (!server->options.log) return;
    char line[1200];
    int used = snprintf(line, sizeof line, "%s ", cn_wire_date(cn_now_ms(server->context), CN_DATE_ISO).text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line + used, sizeof line - (size_t)used, format, arguments);
    va_end(arguments);
    server->options.log(line);
}

static bool is_directory(const cn_catalog_server *self) { return self->warehouse[0] == '/'; }

static cenote_status open_storage(cn_catalog_server *self, cenote_error *err) {
    cn_options options = {0};
    cn_listing listing;
    CN_TRY(cn_options_set_all(&options, &self->arena, self->options.store_options, err));
    CN_TRY(cn_store_open(self->context, &options, &self->store, err));
    CN_TRY(cn_store_resolve(self->options.warehouse, &self->arena, &self->warehouse, err));
    size_t count = 0;
    while (self->options.allowed_roots && self->options.allowed_roots[count]) count++;
    CN_NEW(self->allowed_roots.items, &self->arena, count, err);
    for (const char **root = self->allowed_roots.items; self->allowed_roots.count < count; root++) {
        CN_TRY(cn_store_resolve(self->options.allowed_roots[self->allowed_roots.count++], &self->arena, root, err));
        if (cn_path_is_within(*root, self->warehouse) || cn_path_is_within(self->warehouse, *root))
            return cn_fail(err, CENOTE_INVALID, "the allowed root %s overlaps the warehouse", *root);
    }
    if (is_directory(self)) return cn_store_make_directory(self->store, self->warehouse, err);
    CN_AUTO(cn_arena) scratch = {0};
    return cn_store_list(self->store, self->warehouse, false, &scratch, &listing, err);
}

/* Whoever can read the state can sign as any user who has an access key. */
static cenote_status make_state_directory(cn_catalog_server *self, cenote_error *err) {
    const char **path = &self->options.state_directory;
    if (!*path)
        CN_SET(*path,
               is_directory(self)
                   ? cn_arena_printf(&self->arena, "%s/" CN_GATEWAY_PRIVATE_NAME "/catalog", self->warehouse)
                   : "cenote-state",
               err);
    CN_TRY(cn_store_resolve(*path, &self->arena, path, err));
    if (**path != '/' || strchr(*path, '?'))
        return cn_fail(err, CENOTE_INVALID, "the state needs a local directory with no '?' in its path");
    bool is_exposed = cn_path_is_within(*path, self->warehouse) &&
                      !strstr(*path + strlen(self->warehouse), "/" CN_GATEWAY_PRIVATE_NAME "/");
    for (size_t i = 0; i < self->allowed_roots.count; i++)
        is_exposed |= cn_path_is_within(*path, self->allowed_roots.items[i]);
    if (is_exposed)
        return cn_fail(err, CENOTE_INVALID, "the state must lie outside the warehouse and the allowed roots");
    bool exists;
    CN_TRY(cn_store_directory_exists(self->store, *path, &exists, err));
    if (exists) return CENOTE_OK;
    CN_TRY(cn_store_make_directory(self->store, *path, err));
    return chmod(*path, 0700) == 0 ? CENOTE_OK : cn_fail_errno(err, errno, "protect", *path);
}

static cenote_status open_state(cn_catalog_server *self, cenote_error *err) {
    const char *uri = self->options.database, *directory = self->options.state_directory, *file;
    if (uri && !cn_starts_with(uri, "jdbc:postgresql:"))
        return cn_fail(err, CENOTE_INVALID, "the database must be given as jdbc:postgresql://HOST:PORT/NAME");
    if (!uri) {
        cenote_status status = cn_store_lock(self->store, directory, CN_LOCK_EXCLUSIVE, 0, &self->state_lock, err);
        if (status == CENOTE_CONFLICT)
            return cn_fail(err, CENOTE_EXISTS, "another server uses %s; replicas need PostgreSQL", directory);
        CN_TRY(status);
        CN_SET(file, cn_arena_printf(&self->arena, "%s/catalog.sqlite", directory), err);
        CN_SET(uri, cn_arena_printf(&self->arena, "jdbc:sqlite:%s", file), err);
        int descriptor = open(file, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
        if (descriptor < 0) return cn_fail_errno(err, errno, "open", file);
        close(descriptor);
    }
    return cn_state_open(self->context, uri, &self->state, err);
}

static cenote_status save_secret(const char *path, const char *secret, cenote_error *err) {
    unlink(path);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool is_saved = descriptor >= 0 && dprintf(descriptor, "%s\n", secret) > 0 && fsync(descriptor) == 0;
    int number = errno;
    if (descriptor >= 0) close(descriptor);
    return is_saved ? CENOTE_OK : cn_fail_errno(err, number, "write", path);
}

/* The token is saved before it counts, so that a crash cannot leave a catalog that nobody can enter. */
static cenote_status settle_admin(cn_catalog_server *self, bool *is_first_start, cenote_error *err) {
    const char *token = self->options.admin_token;
    cn_user admin, holder = {0};
    CN_TRY(cn_user_find(&self->state, CN_USER_BY_NAME, CN_ADMIN_NAME, &self->arena, &admin, err));
    if (token) CN_TRY(cn_user_find(&self->state, CN_USER_BY_TOKEN, token, &self->arena, &holder, err));
    *is_first_start = !admin.name;
    if (holder.name && strcmp(holder.name, CN_ADMIN_NAME) != 0)
        return cn_fail(err, CENOTE_INVALID, "the admin token is that of the user %s", holder.name);
    if (token ? holder.name != NULL : admin.name != NULL) return CENOTE_OK;
    if (!token) {
        CN_SET(token, self->new_admin_token = cn_user_new_token(&self->state, &self->arena), err);
        CN_SET(self->admin_token_file, cn_arena_printf(&self->arena, "%s/admin-token", self->options.state_directory),
               err);
        CN_TRY(save_secret(self->admin_token_file, token, err));
    }
    admin = (cn_user){CN_ADMIN_NAME, .is_admin = true};
    return cn_user_issue(&self->state, &admin, *is_first_start, token, false, &self->arena, err);
}

/* Spark and Flink start in a database named "default", and would otherwise have to create it. */
static cenote_status prepare_first_use(cn_catalog_server *self, cenote_error *err) {
    cn_state_lock lock = cn_state_names_lock(&self->state);
    CN_AUTO(cn_state_hold) hold = NULL;
    bool is_first_start;
    CN_TRY(cn_state_hold_take(&lock, &hold, err));
    CN_TRY(settle_admin(self, &is_first_start, err));
    if (!is_first_start) return CENOTE_OK;
    cn_database_row row = {.name = DEFAULT_NAME, .options = "{}", .audit = cn_audit_now(&self->state, NULL)};
    cenote_status status = cn_warehouse_create_database(self, &row, &self->arena, err);
    return status == CENOTE_EXISTS ? CENOTE_OK : status;
}

static cenote_status start_gateway(cn_catalog_server *self, cenote_error *err) {
    cn_gateway_options options = {.directory = self->warehouse,
                                  .bucket = CN_SERVED_BUCKET,
                                  .listen = self->options.listen,
                                  .protect_snapshots = true,
                                  .grant_holds = cn_keys_still_hold,
                                  .user_data = self};
    const char *own = self->options.listen.address, *colon = strrchr(own, ':');
    int64_t port;
    if (self->options.gateway_address)
        options.listen.address = self->options.gateway_address;
    else if (colon && cn_parse_int(colon + 1, &port) && port > 0 && port < UINT16_MAX)
        CN_SET(options.listen.address,
               cn_arena_printf(&self->arena, "%.*s:%" PRId64, (int)(colon - own), own, port + 1), err);
    return cn_context(cn_gateway_start(self->context, &options, &self->gateway, err), err, "the gateway");
}

static cenote_status start_parts(cn_catalog_server *self, cenote_error *err) {
    cn_catalog_server_options *options = &self->options;
    if (!options->name) options->name = DEFAULT_NAME;
    if (!options->credential_lifetime_ms) options->credential_lifetime_ms = DEFAULT_CREDENTIAL_LIFETIME_MS;
    if (!*options->name || options->name[strspn(options->name, NAME_CHARACTERS)])
        return cn_fail(err, CENOTE_INVALID, "a catalog's name has only letters, digits, '-' and '_'");
    CN_TRY(cn_digests_load(err));
    CN_SET(self->keys, cn_key_cache_open(), err);
    CN_SET(self->totals, cn_totals_cache_new(), err);
    CN_SET(self->metrics, cn_metrics_new(), err);
    CN_TRY(open_storage(self, err));
    CN_TRY(make_state_directory(self, err));
    CN_TRY(open_state(self, err));
    if (is_directory(self) && !options->no_credentials) CN_TRY(start_gateway(self, err));
    CN_TRY(prepare_first_use(self, err));
    cn_service service = cn_catalog_service(self);
    CN_TRY(cn_server_start(self->context, &options->listen, &service, &self->http, err));
    return options->upkeep_interval_ms ? cn_caretaker_start(self, &self->caretaker, err) : CENOTE_OK;
}

cenote_status cn_catalog_server_start(cenote_context *context, const cn_catalog_server_options *options,
                                      cn_catalog_server **out, cenote_error *err) {
    cn_catalog_server *self;
    CN_SET(self, calloc(1, sizeof *self), err);
    self->context = cn_context_retain(context);
    self->options = *options;
    cenote_status status = start_parts(self, err);
    if (status == CENOTE_OK)
        *out = self;
    else if (self->admin_token_file)
        cn_log(context, CENOTE_LOG_WARNING, "the admin's token is in %s", self->admin_token_file);
    if (status != CENOTE_OK) cn_catalog_server_stop(self);
    return status;
}

void cn_catalog_server_stop(cn_catalog_server *server) {
    if (!server) return;
    cn_caretaker_stop(server->caretaker);
    cn_server_stop(server->http);
    cn_gateway_stop(server->gateway);
    cn_state_clear(&server->state);
    cn_lock_release(server->state_lock);
    cn_store_release(server->store);
    cn_key_cache_close(server->keys);
    free(server->totals);
    free(server->metrics);
    cenote_context_close(server->context);
    cn_arena_clear(&server->arena);
    free(server);
}

cn_catalog_server_info cn_catalog_server_get_info(const cn_catalog_server *server) {
    return (cn_catalog_server_info){cn_server_url(server->http), server->options.name,
                                    server->gateway ? cn_gateway_get_info(server->gateway).url : NULL,
                                    server->new_admin_token, server->admin_token_file};
}
