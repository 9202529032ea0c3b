/* serving.h: what the commands that run a server share. */
#ifndef CN_CLI_SERVING_H
#define CN_CLI_SERVING_H

#include "cli/session.h"
#include "server/listen.h"

/* --listen, --tls-cert and --tls-key. */
extern const cn_flag cn_listen_flags[];

/* Reads those flags, and lets the process open as many files as the system allows it. */
CN_CLI_CHECKED cenote_status cn_serving_prepare(cn_session *session, const char *default_address,
                                                cn_listen_options *out);
/* A variable of the environment; NULL if it is unset or empty. */
const char *cn_serving_variable(const char *name);
/* Returns at SIGINT, SIGTERM or SIGHUP. */
void cn_serving_wait(void);

#endif
