/* commands.c: finds a command by name, and checks its operands against its declaration. */
#include "cli/commands.h"

#include "cli/spelling.h"

#define LIST_COMMAND(name) &cn_##name##_command,
const cn_command *const cn_commands[] = {CN_COMMANDS(LIST_COMMAND) NULL};

bool cn_command_in_family(const cn_command *command, const char *family) {
    size_t size = strlen(family);
    return strncmp(command->name, family, size) == 0 && command->name[size] == ' ';
}

/* The command whose second word this is, if there is only one: "branch merge" for "merge". */
static const cn_command *sole_member_named(const char *word) {
    const cn_command *found = NULL;
    for (const cn_command *const *command = cn_commands; *command; command++) {
        const char *space = strchr((*command)->name, ' ');
        if (!space || strcmp(space + 1, word) != 0) continue;
        if (found) return NULL;
        found = *command;
    }
    return found;
}

cenote_status cn_command_find(const cn_arguments *arguments, const cn_command **out, cenote_error *err) {
    *out = NULL;
    if (arguments->operand_count == 0) return CENOTE_OK;
    const char *family = arguments->operand_count > 1 ? arguments->operands[0] : NULL;
    const char *prefix = family ? cn_cli_printf(arguments->heap, "%s ", family) : "";
    cn_cli_nearest nearest = {.word = arguments->operands[family ? 1 : 0]};
    for (const cn_command *const *command = cn_commands; *command; command++) {
        if (family && !cn_command_in_family(*command, family)) continue;
        const char *rest = (*command)->name + strlen(prefix);
        const char *word = cn_cli_trim(arguments->heap, rest, strcspn(rest, " "));
        if (strcmp(word, nearest.word) == 0) {
            *out = strchr(rest, ' ') ? NULL : *command;
            return CENOTE_OK;
        }
        cn_cli_nearest_offer(&nearest, word);
    }
    const cn_command *member = family ? NULL : sole_member_named(nearest.word);
    if (member) nearest.best = member->name;
    if (!nearest.best) return cn_cli_fail(err, CENOTE_INVALID, "unknown command '%s%s'", prefix, nearest.word);
    return cn_cli_fail(err, CENOTE_INVALID, "unknown command '%s%s'; did you mean '%s%s'?", prefix, nearest.word,
                       prefix, nearest.best);
}

cenote_status cn_command_check_operands(const cn_command *command, const cn_arguments *arguments, cenote_error *err) {
    size_t position = 0;
    for (const char *word = command->operands; *word; position++) {
        size_t size = strcspn(word, " ");
        if (position >= arguments->operand_count && *word != '[')
            return cn_cli_fail(err, CENOTE_INVALID, "%s needs %.*s", command->name, (int)strcspn(word, " ."), word);
        word += size + (word[size] == ' ');
    }
    if (arguments->operand_count <= position || strstr(command->operands, "...")) return CENOTE_OK;
    return cn_cli_fail(err, CENOTE_INVALID, "unexpected argument '%s'", arguments->operands[position]);
}
