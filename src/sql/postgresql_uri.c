/* postgresql_uri.c: reads [//HOST[:PORT][,HOST[:PORT]...]/]DATABASE[?KEY=VALUE&...]. No message repeats any of it,
 * since a misplaced password could be anywhere. */
#include "sql/postgresql_uri.h"

#include "net/encoding.h"

static const struct {
    const char *property, *keyword, *fallback;
} counterparts[] = {
    {"user", "user", NULL},
    {"password", "password", NULL},
    {"sslmode", "sslmode", NULL},
    {"sslcert", "sslcert", NULL},
    {"sslkey", "sslkey", NULL},
    {"sslpassword", "sslpassword", NULL},
    {"sslrootcert", "sslrootcert", NULL},
    {"channelBinding", "channel_binding", NULL},
    {"gssEncMode", "gssencmode", NULL},
    {"options", "options", NULL},
    {"connectTimeout", "connect_timeout", "10"},
    {"ApplicationName", "application_name", "cenote"},
};

static cenote_status malformed(const char *fault, cenote_error *err) {
    return cn_fail(err, CENOTE_INVALID,
                   "the database's URI %s; its form is jdbc:postgresql://HOST:PORT/DATABASE?user=NAME", fault);
}

static cenote_status decode(const char *text, cn_arena *arena, const char **out, cenote_error *err) {
    CN_AUTO(cn_buffer) plain = {0};
    if (!cn_url_decode(cn_bytes_of(text), CN_URL_FORM, &plain)) return malformed("has a bad % escape", err);
    CN_SET(*out, cn_arena_text(arena, cn_buffer_text(&plain)), err);
    return cn_buffer_check(&plain, err);
}

static cenote_status read_parameters(char *query, cn_arena *arena, cn_options *properties, cenote_error *err) {
    while (query) {
        char *text = strsep(&query, "&");
        const char *key = strsep(&text, "="), *value;
        CN_TRY(decode(text ? text : "", arena, &value, err));
        if (*key) CN_TRY(cn_options_set(properties, arena, key, value, err));
    }
    return CENOTE_OK;
}

static cenote_status read_servers(char *servers, cn_arena *arena, cn_options *keywords, cenote_error *err) {
    CN_AUTO(cn_buffer) hosts = {0};
    CN_AUTO(cn_buffer) ports = {0};
    if (strchr(servers, '@')) return malformed("has a user before its host", err);
    while (servers) {
        char *host = strsep(&servers, ","), *colon = strrchr(host, ':');
        int64_t port = 5432;
        if (colon && !strchr(colon, ']')) {
            *colon = '\0';
            if (!cn_parse_int(colon + 1, &port) || port < 1 || port > UINT16_MAX)
                return malformed("has a bad port", err);
        }
        host += *host == '[';
        host[strcspn(host, "]")] = '\0';
        cn_buffer_printf(&hosts, "%s%s", *host ? host : "localhost", servers ? "," : "");
        cn_buffer_printf(&ports, "%" PRId64 "%s", port, servers ? "," : "");
    }
    CN_TRY(cn_options_set(keywords, arena, "host", cn_buffer_text(&hosts), err));
    CN_TRY(cn_options_set(keywords, arena, "port", cn_buffer_text(&ports), err));
    CN_TRY(cn_buffer_check(&hosts, err));
    return cn_buffer_check(&ports, err);
}

static cenote_status translate(const cn_options *properties, cn_arena *arena, cn_options *keywords, cenote_error *err) {
    /* A server that has vanished must not hold up a statement for the quarter of an hour that TCP would wait. */
    static const cenote_option fixed[] = {{"client_encoding", "UTF8"},
                                          {"keepalives_idle", "30"},
                                          {"keepalives_interval", "10"},
                                          {"tcp_user_timeout", "60000"},
                                          {0}};
    const char *server_type = cn_options_text(properties, "targetServerType", "");
    bool verifies = strcmp(cn_options_text(properties, "ssl", "false"), "") == 0;
    if (!verifies) CN_TRY(cn_options_bool(properties, "ssl", false, &verifies, err));
    CN_TRY(cn_options_set_all(keywords, arena, fixed, err));
    if (verifies) CN_TRY(cn_options_set(keywords, arena, "sslmode", "verify-full", err));
    if (strcmp(server_type, "primary") == 0 || strcmp(server_type, "master") == 0)
        CN_TRY(cn_options_set(keywords, arena, "target_session_attrs", "read-write", err));
    for (size_t i = 0; i < CN_COUNT(counterparts); i++) {
        const char *value = cn_options_text(properties, counterparts[i].property, counterparts[i].fallback);
        if (value) CN_TRY(cn_options_set(keywords, arena, counterparts[i].keyword, value, err));
    }
    return CENOTE_OK;
}

cenote_status cn_postgresql_settings_of(const char *address, const cn_options *properties, cn_arena *arena,
                                        cn_postgresql_settings *out, cenote_error *err) {
    cn_options all = {0}, keywords = {0};
    char *query, no_server[] = "", *servers = no_server;
    const char *database;
    CN_SET(query, cn_arena_text(arena, address), err);
    char *path = strsep(&query, "?");
    if (cn_starts_with(path, "//")) {
        path += 2;
        servers = strsep(&path, "/");
        if (!path) return malformed("has no '/' after its host", err);
    }
    CN_TRY(read_servers(servers, arena, &keywords, err));
    CN_TRY(decode(path + (*path == '/'), arena, &database, err));
    CN_TRY(cn_options_set(&keywords, arena, "dbname", *database ? database : NULL, err));
    CN_TRY(cn_options_set_all(&all, arena, properties->items, err));
    CN_TRY(read_parameters(query, arena, &all, err));
    CN_TRY(translate(&all, arena, &keywords, err));
    *out = (cn_postgresql_settings){keywords, cn_options_text(&all, "timezone", "UTC"),
                                    cn_options_text(&all, "currentSchema", NULL)};
    return CENOTE_OK;
}
