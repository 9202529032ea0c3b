/* manual.c: the man page, in roff. */
#include "cli/generate/generate.h"

/* Each line starts with a character of no width, so that none reads as a request. */
static void print_text(FILE *out, const char *text, const char *line_break) {
    fputs("\\&", out);
    for (; *text; text++) {
        switch (*text) {
        case '\\': fputs("\\e", out); break;
        case '-': fputs("\\-", out); break;
        case '\'': fputs("\\(aq", out); break;
        case '`': fputs("\\(ga", out); break;
        case '\n': fprintf(out, "%s\\&", line_break); break;
        default: fputc(*text, out);
        }
    }
}

static void print_flags(FILE *out, const cn_flag *group) {
    for (const cn_flag *flag = group; flag->name; flag++) {
        fputs(".TP\n\\fB", out);
        if (cn_flag_letter(flag)) fprintf(out, "\\-%c, ", cn_flag_letter(flag));
        fputs("\\-\\-", out);
        print_text(out, flag->name, "");
        fputs("\\fR", out);
        if (flag->value_name) {
            fputs(flag->kind == CN_FLAG_OPTIONAL ? "[=" : " ", out);
            print_text(out, flag->value_name, "");
            if (flag->kind == CN_FLAG_OPTIONAL) fputc(']', out);
        }
        fputc('\n', out);
        print_text(out, flag->help, "\n");
        fputc('\n', out);
    }
}

static void print_command(FILE *out, const cn_command *command) {
    fputs(".SS \"", out);
    print_text(out, command->name, "");
    fputc(' ', out);
    print_text(out, command->operands, "");
    fputs("\"\n", out);
    print_text(out, command->summary, "");
    fputs(".\n", out);
    if (command->details) {
        fputs(".PP\n", out);
        print_text(out, command->details, "\n.br\n");
        fputc('\n', out);
    }
    for (const cn_flag *const *group = command->flags; *group; group++) print_flags(out, *group);
    fputs(".TP\nExample:\n", out);
    print_text(out, command->example, "\n.br\n");
    fputc('\n', out);
}

void cn_generate_manual(FILE *out) {
    fprintf(out, ".TH CENOTE 1 \"\" \"Cenote %s\"\n.ad l\n.nh\n", cenote_version());
    fputs(".SH NAME\ncenote \\- read, write and look after Apache Paimon tables\n"
          ".SH SYNOPSIS\n.B cenote\n[\\-w WAREHOUSE] [\\-o KEY=VALUE]... [\\-\\-threads N] COMMAND ...\n"
          ".SH DESCRIPTION\nWAREHOUSE is a directory, an s3:// or oss:// URI, or the address of a REST catalog.\n"
          "TABLE is db.table, or a table in the database default, or (with a /) the path or URI of a table.\n"
          "It may end in $branch_NAME, or in a system table such as $snapshots.\n"
          "Rows go to standard output; progress, warnings and errors go to standard error.\n"
          ".SH OPTIONS\n",
          out);
    print_flags(out, cn_global_flags);
    fputs(".SH COMMANDS\n", out);
    for (const cn_command *const *command = cn_commands; *command; command++) print_command(out, *command);
    fputs(".SH ENVIRONMENT\n.TP\n.B CENOTE_WAREHOUSE\nThe warehouse, unless \\-w names one.\n"
          ".TP\n.B CENOTE_TOKEN\nThe bearer token for a REST catalog.\n"
          ".TP\n.B CENOTE_CONFIG\nThe config file. By default cenote/config under $XDG_CONFIG_HOME or \\(ti/.config.\n"
          ".SH \"EXIT STATUS\"\n0 done, 1 failed, 2 bad usage, 3 conflict (nothing committed), 4 outcome unknown.\n",
          out);
}
