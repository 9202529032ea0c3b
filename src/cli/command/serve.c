/* serve.c: `cenote serve`. */
#include "cli/commands.h"
#include "cli/serving.h"
#include "cli/terminal.h"
#include "server/catalog.h"

#define DAY_MS ((int64_t)24 * 60 * 60 * 1000)

static const cn_flag serve_flags[] = {
    {"name", CN_FLAG_TEXT, "NAME", "what clients give as their warehouse; by default, default"},
    {"state", CN_FLAG_TEXT, "DIR", "where to keep users, grants and views"},
    {"database", CN_FLAG_TEXT, "URI",
     "keep them in jdbc:postgresql://HOST/NAME instead, so that replicas can share them"},
    {"allow-root", CN_FLAG_NAMES, "A,B", "the directories or URIs under which external tables may lie"},
    {"no-credentials", CN_FLAG_SWITCH, NULL, "hand out no keys: clients bring their own access to storage"},
    {"credential-lifetime", CN_FLAG_AGE, "AGE", "of a table's keys; default 4h"},
    {"gateway-listen", CN_FLAG_TEXT, "HOST:PORT",
     "for a directory: where its gateway listens; by default the next port"},
    {"storage-url", CN_FLAG_TEXT, "URL", "the gateway or the object store, as clients reach it"},
    {"role", CN_FLAG_TEXT, "ARN", "for an object store: the role that a table's keys are made from"},
    {"sts-endpoint", CN_FLAG_TEXT, "URL", "its STS; by default the cloud's, or else the store's own address"},
    {"upkeep-every", CN_FLAG_AGE, "AGE", "compact, expire and vacuum the tables in the background"},
    {0},
};

#if CENOTE_WITH_SERVER
static void log_line(const char *line) { cn_terminal_say("%s", line); }

static void print_settings(cn_catalog_server_info info) {
    const char *url = info.url, *name = info.name;
    if (info.new_admin_token)
        printf("The admin's token is shown only now, and saved in %s:\n  export CENOTE_TOKEN=%s\n\n",
               info.admin_token_file, info.new_admin_token);
    printf("Cenote, with a token in CENOTE_TOKEN:\n  export CENOTE_WAREHOUSE=%s\n\n", url);
    printf("PyPaimon:\n  CatalogFactory.create({\"metastore\": \"rest\", \"uri\": \"%s\", \"warehouse\": \"%s\",\n"
           "                         \"token.provider\": \"bear\", \"token\": os.environ[\"CENOTE_TOKEN\"]})\n\n",
           url, name);
    printf("Spark:\n  spark-sql --conf spark.sql.catalog.paimon=org.apache.paimon.spark.SparkCatalog \\\n"
           "    --conf spark.sql.extensions=org.apache.paimon.spark.extensions.PaimonSparkSessionExtensions \\\n"
           "    --conf spark.sql.catalog.paimon.metastore=rest --conf spark.sql.catalog.paimon.uri=%s \\\n"
           "    --conf spark.sql.catalog.paimon.warehouse=%s --conf spark.sql.catalog.paimon.token.provider=bear \\\n"
           "    --conf spark.sql.catalog.paimon.token=\"$CENOTE_TOKEN\"\n\n",
           url, name);
    printf("Flink:\n  CREATE CATALOG paimon WITH ('type' = 'paimon', 'metastore' = 'rest', 'uri' = '%s',\n"
           "    'warehouse' = '%s', 'token.provider' = 'bear', 'token' = 'TOKEN');\n\n",
           url, name);
    fflush(stdout);
}

static cenote_status serve(cn_session *session, cn_catalog_server_options *options) {
    cn_catalog_server *server;
    options->log = log_line;
    CN_CLI_TRY(cn_catalog_server_start(session->context, options, &server, &session->error));
    cn_catalog_server_info info = cn_catalog_server_get_info(server);
    print_settings(info);
    if (info.gateway_url) cn_terminal_say("cenote: the gateway is at %s", info.gateway_url);
    cn_terminal_say("cenote: serving the catalog at %s", info.url);
    cn_serving_wait();
    cn_catalog_server_stop(server);
    return CENOTE_OK;
}
#endif

static cenote_status check_options(cn_session *session, const cn_catalog_server_options *options) {
    const cn_arguments *arguments = &session->arguments;
    bool is_remote = strstr(options->warehouse, "://") && strncmp(options->warehouse, "file:", 5) != 0;
    if (strncmp(options->warehouse, "http", 4) == 0 && is_remote)
        return cn_session_misuse(session, "WAREHOUSE must be a directory, or an s3:// or oss:// URI");
    if (is_remote ? options->gateway_address != NULL : options->role || options->sts_endpoint)
        return cn_session_misuse(
            session, "--gateway-listen is for a directory, and --role and --sts-endpoint for an object store");
    if (cn_flag_given(arguments, "credential-lifetime") &&
        (options->credential_lifetime_ms < 1000 || options->credential_lifetime_ms > 7 * DAY_MS))
        return cn_session_misuse(session, "--credential-lifetime must be from 1s to 7d");
    if (cn_flag_given(arguments, "upkeep-every") && !options->upkeep_interval_ms)
        return cn_session_misuse(session, "--upkeep-every cannot be 0");
    return CENOTE_OK;
}

static cenote_status run_serve(cn_session *session) {
    const cn_arguments *arguments = &session->arguments;
    const char *database = cn_flag_text(arguments, "database");
    cn_catalog_server_options options = {
        .warehouse = arguments->operands[0],
        .store_options = session->access.options,
        .name = cn_flag_text(arguments, "name"),
        .state_directory = cn_flag_text(arguments, "state"),
        .database = database ? database : cn_serving_variable("CENOTE_DATABASE"),
        .allowed_roots = cn_flag_names(arguments, "allow-root"),
        .admin_token = cn_serving_variable("CENOTE_ADMIN_TOKEN"),
        .no_credentials = cn_flag_given(arguments, "no-credentials"),
        .credential_lifetime_ms = cn_flag_number(arguments, "credential-lifetime"),
        .gateway_address = cn_flag_text(arguments, "gateway-listen"),
        .storage_url = cn_flag_text(arguments, "storage-url"),
        .role = cn_flag_text(arguments, "role"),
        .sts_endpoint = cn_flag_text(arguments, "sts-endpoint"),
        .upkeep_interval_ms = cn_flag_number(arguments, "upkeep-every"),
    };
    CN_CLI_TRY(check_options(session, &options));
    cenote_status status = cn_serving_prepare(session, "127.0.0.1:8080", &options.listen);
#if CENOTE_WITH_SERVER
    if (status == CENOTE_OK) status = serve(session, &options);
#endif
    return status;
}

const cn_command cn_serve_command = {
    .name = "serve",
    .operands = "WAREHOUSE",
    .summary = "Serves a warehouse as a Paimon REST catalog that hands out keys for each table",
    .details = "The admin's token is CENOTE_ADMIN_TOKEN. Without it, one is made at the first start and shown once.\n"
               "CENOTE_DATABASE stands for --database, and keeps a password off the command line. `cenote user` and\n"
               "`cenote grant` give others access. It runs until it is interrupted.",
    .example = "cenote serve ./warehouse --listen 127.0.0.1:8080 --upkeep-every 10min",
    .flags = {cn_listen_flags, serve_flags},
    .run = run_serve,
};
