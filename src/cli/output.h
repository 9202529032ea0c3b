/* output.h: prints rows as --format and --output ask. */
#ifndef CN_CLI_OUTPUT_H
#define CN_CLI_OUTPUT_H

#include "cli/row.h"
#include "cli/session.h"

/* --format and --output. */
extern const cn_flag cn_output_flags[];
/* How text is printed: --delimiter, --null, --no-header and --escape-formulas. */
extern const cn_flag cn_text_output_flags[];
/* --set and --escape-formulas, for a command in which the other text flags describe its input. */
extern const cn_flag cn_conversion_flags[];

/* Takes `rows`. A reader that closes the pipe early is no failure. */
CN_CLI_CHECKED cenote_status cn_output_rows(cn_session *session, struct ArrowArrayStream *rows);
/* The same, for a command that has cn_conversion_flags. */
CN_CLI_CHECKED cenote_status cn_output_converted(cn_session *session, struct ArrowArrayStream *rows);
/* Fails unless --format and --output let each row out at once, which `flag` needs. */
CN_CLI_CHECKED cenote_status cn_output_check_live(cn_session *session, const char *flag);
/* As cn_output_rows, but tells whether the reader took all the rows. With `live`, a terminal gets CSV too. */
CN_CLI_CHECKED cenote_status cn_output_changes(cn_session *session, struct ArrowArrayStream *rows, bool live,
                                               bool *complete);
/* Opens the session's table, and prints what `list` gives for it. */
CN_CLI_CHECKED cenote_status cn_output_listing(cn_session *session,
                                               cenote_status (*list)(cenote_table *, struct ArrowArrayStream *,
                                                                     cenote_error *));
/* Prints one row. A signal does not stop it, since it may report what has already been done. */
CN_CLI_CHECKED cenote_status cn_output_row(cn_session *session, const cn_cell *cells, size_t count);
/* Prints a number alone on a line. */
CN_CLI_CHECKED cenote_status cn_output_number(cn_session *session, uint64_t number);

/* Prints text that the library returned, ends its line, and releases it. */
CN_CLI_CHECKED cenote_status cn_output_text(cn_session *session, char *text);

/* Sets the format options that --delimiter, --null and --no-header stand for, in input and output alike. */
void cn_output_text_options(cn_session *session, cn_cli_options *options);

#endif
