/* terminal.h: all that the command says to a person or hears from one: messages, progress, questions and signals.
 * It is the process's one terminal, so its state is global. */
#ifndef CN_CLI_TERMINAL_H
#define CN_CLI_TERMINAL_H

#include "cli/support.h"

/* Writes one line to standard error, with control characters escaped. Safe from any thread. */
void cn_terminal_say(const char *format, ...) CN_CLI_PRINTF(1, 2);
/* Writes to standard output. If that is a terminal, controls other than line feeds and tabs are escaped. */
void cn_terminal_print(const char *document);
/* The columns of the terminal behind a descriptor; 0 if it is no terminal, or does not say. */
unsigned cn_terminal_width(int descriptor);
/* Asks on standard error, and returns whether standard input answered yes. */
bool cn_terminal_ask(const char *question);

/* Opens the monitor that draws a progress bar, and that SIGINT, SIGTERM and SIGHUP cancel. A second signal kills. */
CN_CLI_CHECKED cenote_status cn_terminal_watch(cenote_monitor **out, cenote_error *err);
/* Closes that monitor. */
void cn_terminal_unwatch(void);
/* Erases the progress bar and draws no more, because rows are about to be printed in its place. */
void cn_terminal_stop_progress(void);
/* The signal that cancelled the monitor, or 0. */
int cn_terminal_signal(void);

#endif
