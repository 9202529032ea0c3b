/* commands.h: what a command declares, and the list of them all. To add one, write a file in command/ and add a line
 * to CN_COMMANDS. */
#ifndef CN_CLI_COMMANDS_H
#define CN_CLI_COMMANDS_H

#include "cli/session.h"

typedef struct {
    const char *name;     /* one word, or a family and a word: "db drop" */
    const char *operands; /* "TABLE FILE..." or "[DB]". How many are needed and allowed is read from this */
    const char *summary;  /* one line */
    const char *details;  /* for --help; may be NULL */
    const char *example;
    const cn_flag *flags[12]; /* groups; ends at NULL */
    cenote_status (*run)(cn_session *session);
} cn_command;

/* In the order of the help. */
// clang-format off
#define CN_COMMANDS(X) \
    X(create) \
    X(write) \
    X(read) \
    X(delete) \
    X(update) \
    X(changes) \
    X(cat) \
    X(ls) \
    X(describe) \
    X(log) \
    X(explain) \
    X(compact) \
    X(rescale) \
    X(alter) \
    X(tag_create) \
    X(tag_list) \
    X(tag_drop) \
    X(branch_create) \
    X(branch_list) \
    X(branch_rename) \
    X(branch_drop) \
    X(branch_merge) \
    X(branch_fast_forward) \
    X(restore) \
    X(rollback) \
    X(consumer_list) \
    X(consumer_set) \
    X(consumer_drop) \
    X(expire) \
    X(vacuum) \
    X(verify) \
    X(doctor) \
    X(rename) \
    X(drop) \
    X(db_create) \
    X(db_list) \
    X(db_describe) \
    X(db_alter) \
    X(db_drop) \
    X(partition_list) \
    X(partition_register) \
    X(partition_unregister) \
    X(partition_done) \
    X(view_create) \
    X(view_list) \
    X(view_describe) \
    X(view_alter) \
    X(view_rename) \
    X(view_drop) \
    X(function_create) \
    X(function_list) \
    X(function_describe) \
    X(function_alter) \
    X(function_drop) \
    X(rest) \
    X(generate) \
    X(serve) \
    X(user_add) \
    X(user_list) \
    X(user_rotate) \
    X(user_revoke) \
    X(grant_add) \
    X(grant_list) \
    X(grant_revoke) \
    X(gateway)
// clang-format on

#define CN_DECLARE_COMMAND(name) extern const cn_command cn_##name##_command;
CN_COMMANDS(CN_DECLARE_COMMAND)

/* Ends at NULL. */
extern const cn_command *const cn_commands[];

/* Whether the command's name is `family` and another word. */
bool cn_command_in_family(const cn_command *command, const char *family);
/* The command that the operands name; NULL if there are none, or if they name only a family so far. */
CN_CLI_CHECKED cenote_status cn_command_find(const cn_arguments *arguments, const cn_command **out, cenote_error *err);
CN_CLI_CHECKED cenote_status cn_command_check_operands(const cn_command *command, const cn_arguments *arguments,
                                                       cenote_error *err);

#endif
