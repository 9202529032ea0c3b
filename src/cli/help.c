/* help.c: lays out the help texts. */
#include "cli/help.h"

enum { HELP_COLUMN = 30 };

/* Ends a line of which `used` columns are filled, moving the text to the next if there is no room. */
static void print_explanation(FILE *out, int used, const char *text) {
    if (used > HELP_COLUMN - 2) {
        fputc('\n', out);
        used = 0;
    }
    fprintf(out, "%*s%s\n", HELP_COLUMN - used, "", text);
}

static void print_flags(FILE *out, const cn_flag *group) {
    for (const cn_flag *flag = group; flag->name; flag++) {
        char letter = cn_flag_letter(flag);
        int used = letter ? fprintf(out, "  -%c, --%s", letter, flag->name) : fprintf(out, "  --%s", flag->name);
        if (flag->kind == CN_FLAG_OPTIONAL)
            used += fprintf(out, "[=%s]", flag->value_name);
        else if (flag->value_name)
            used += fprintf(out, " %s", flag->value_name);
        print_explanation(out, used, flag->help);
    }
}

static int print_synopsis(FILE *out, const char *lead, const cn_command *command) {
    return fprintf(out, "%s%s%s%s", lead, command->name, *command->operands ? " " : "", command->operands);
}

void cn_help_overview(FILE *out, const char *family) {
    fputs("Reads, writes and looks after Apache Paimon tables.\n\n"
          "Usage: cenote [-w WAREHOUSE] [-o KEY=VALUE]... [--threads N] COMMAND ...\n\nCommands:\n",
          out);
    const char *example = NULL;
    for (const cn_command *const *command = cn_commands; *command; command++) {
        if (family && !cn_command_in_family(*command, family)) continue;
        print_explanation(out, print_synopsis(out, "  ", *command), (*command)->summary);
        if (!example) example = (*command)->example;
    }
    fputs("\nFlags of every command:\n", out);
    print_flags(out, cn_global_flags);
    fprintf(out,
            "\nTABLE is db.table, or a table in the database 'default', or (with a /) the path or URI of a table.\n"
            "It may end in $branch_NAME, or in a system table such as $snapshots.\n"
            "Exit status: 0 done, 1 failed, 2 bad usage, 3 conflict (nothing committed), 4 outcome unknown.\n\n"
            "Example:\n  %s\n\nRun 'cenote COMMAND --help' for more.\n",
            example ? example : "");
}

void cn_help_command(FILE *out, const cn_command *command) {
    fprintf(out, "%s.\n\n", command->summary);
    print_synopsis(out, "Usage: cenote ", command);
    fputs(" [FLAGS]\n", out);
    if (command->details) fprintf(out, "\n%s\n", command->details);
    if (command->flags[0]) fputs("\nFlags:\n", out);
    for (const cn_flag *const *group = command->flags; *group; group++) print_flags(out, *group);
    fputs("\nFlags of every command:\n", out);
    print_flags(out, cn_global_flags);
    fprintf(out, "\nExample:\n  %s\n", command->example);
}
