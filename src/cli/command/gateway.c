/* gateway.c: `cenote gateway`. */
#include "server/gateway.h"
#include "cli/commands.h"
#include "cli/serving.h"
#include "cli/terminal.h"

static const cn_flag gateway_flags[] = {
    {"protect-snapshots", CN_FLAG_SWITCH, NULL,
     "refuse to overwrite a snapshot file, so that no client loses a commit"},
    {"bucket", CN_FLAG_TEXT, "NAME", "serve DIR itself as one bucket of this name"},
    {"domain", CN_FLAG_TEXT, "NAME", "also take the host BUCKET.NAME for a bucket"},
    {"upload-expiry", CN_FLAG_AGE, "AGE", "remove a multipart upload that is idle for so long; default a day"},
    {0},
};

#if CENOTE_WITH_SERVER
static cenote_status serve(cn_session *session, const cn_gateway_options *options) {
    cn_gateway *gateway;
    CN_CLI_TRY(cn_gateway_start(session->context, options, &gateway, &session->error));
    cn_gateway_info info = cn_gateway_get_info(gateway);
    if (info.keys_file)
        cn_terminal_say("cenote: %s %s", info.keys_are_new ? "made root keys in" : "the root keys are in",
                        info.keys_file);
    cn_terminal_say("cenote: serving %s at %s", options->directory, info.url);
    cn_serving_wait();
    cn_gateway_stop(gateway);
    return CENOTE_OK;
}
#endif

static cenote_status run_gateway(cn_session *session) {
    const cn_arguments *arguments = &session->arguments;
    cn_gateway_options options = {.directory = arguments->operands[0],
                                  .bucket = cn_flag_text(arguments, "bucket"),
                                  .domain = cn_flag_text(arguments, "domain"),
                                  .access_key = cn_serving_variable("CENOTE_ACCESS_KEY"),
                                  .secret_key = cn_serving_variable("CENOTE_SECRET_KEY"),
                                  .protect_snapshots = cn_flag_given(arguments, "protect-snapshots"),
                                  .upload_expiry_s = (uint64_t)cn_flag_number(arguments, "upload-expiry") / 1000};
    if (!options.access_key != !options.secret_key)
        return cn_session_misuse(session, "set both CENOTE_ACCESS_KEY and CENOTE_SECRET_KEY, or neither");
    if (cn_flag_given(arguments, "upload-expiry") && !options.upload_expiry_s)
        return cn_session_misuse(session, "--upload-expiry must be at least 1s");
    if (strstr(options.directory, "://")) return cn_session_misuse(session, "DIR must be a local directory");
    cenote_status status = cn_serving_prepare(session, "127.0.0.1:9000", &options.listen);
#if CENOTE_WITH_SERVER
    if (status == CENOTE_OK) status = serve(session, &options);
#endif
    return status;
}

const cn_command cn_gateway_command = {
    .name = "gateway",
    .operands = "DIR",
    .summary = "Serves DIR's subdirectories as S3 and OSS buckets, with atomic create",
    .details = "The root keys are CENOTE_ACCESS_KEY and CENOTE_SECRET_KEY. Without them, keys are made at the first\n"
               "start and kept in DIR/.cenote/gateway/keys. It runs until it is interrupted.",
    .example = "cenote gateway /srv/lake --listen 127.0.0.1:9000 --protect-snapshots",
    .flags = {cn_listen_flags, gateway_flags},
    .run = run_gateway,
};
