/* serving.c: the flags of a listener, and waiting to be stopped. */
#include "cli/serving.h"

#include "cli/terminal.h"

#include <poll.h>
#include <sys/resource.h>

enum { SIGNAL_POLL_MS = 100 };

const cn_flag cn_listen_flags[] = {
    {"listen", CN_FLAG_TEXT, "HOST:PORT", "where to listen; loopback by default, and port 0 takes a free one"},
    {"tls-cert", CN_FLAG_TEXT, "FILE", "serve HTTPS with this PEM certificate chain"},
    {"tls-key", CN_FLAG_TEXT, "FILE", "the certificate's PEM private key"},
    {0},
};

cenote_status cn_serving_prepare(cn_session *session, const char *default_address, cn_listen_options *out) {
    const cn_arguments *arguments = &session->arguments;
    if (!CENOTE_WITH_SERVER) return cn_cli_fail(&session->error, CENOTE_UNSUPPORTED, "this build has no servers");
    CN_CLI_TRY(cn_session_needs(session, "tls-cert", "tls-key"));
    CN_CLI_TRY(cn_session_needs(session, "tls-key", "tls-cert"));
    const char *address = cn_flag_text(arguments, "listen");
    *out = (cn_listen_options){.address = address ? address : default_address,
                               .certificate_file = cn_flag_text(arguments, "tls-cert"),
                               .key_file = cn_flag_text(arguments, "tls-key")};
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    return CENOTE_OK;
}

const char *cn_serving_variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* Any thread may take the signal, so this one cannot count on being woken. */
void cn_serving_wait(void) {
    while (!cn_terminal_signal()) poll(NULL, 0, SIGNAL_POLL_MS);
}
