/* completion.c: one shell function, in the syntax that bash and zsh share, between a head and a tail for each.
 * The head sets `before` (the words typed so far) and `current`. The function fills `offers` with "word:meaning". */
#include "cli/generate/generate.h"

static void print_offer(FILE *out, const char *lead, const char *word, size_t size, const char *meaning) {
    fprintf(out, "\n            '%s%.*s:", lead, (int)size, word);
    for (; *meaning; meaning++) {
        if (*meaning == '\'') fputs("'\\'", out);
        fputc(*meaning, out);
    }
    fputc('\'', out);
}

/* Whether the command is the first of a family, whose name is then its first `*size` characters. */
static bool starts_family(const cn_command *const *command, size_t *size) {
    *size = strcspn((*command)->name, " ");
    for (const cn_command *const *earlier = cn_commands; earlier < command; earlier++)
        if (strncmp((*earlier)->name, (*command)->name, *size + 1) == 0) return false;
    return (*command)->name[*size] == ' ';
}

/* Sets `command` to the command or the family that the words name. */
static void print_finder(FILE *out) {
    fputs("    for word in \"${before[@]}\"; do\n"
          "        case $previous in -w | --warehouse) ;; *) case ${command:+$command }$word in\n",
          out);
    for (const cn_command *const *command = cn_commands; *command; command++) {
        size_t size;
        fputs(command == cn_commands ? "            " : " | \\\n            ", out);
        if (starts_family(command, &size)) fprintf(out, "%.*s | ", (int)size, (*command)->name);
        fprintf(out, "'%s'", (*command)->name);
    }
    fputs(") command=${command:+$command }$word ;;\n        esac ;; esac\n        previous=$word\n    done\n", out);
}

static void print_command_offers(FILE *out) {
    size_t size;
    fputs("        :*) offers=(", out);
    for (const cn_command *const *command = cn_commands; *command; command++) {
        bool is_family = starts_family(command, &size);
        if (is_family || !(*command)->name[size])
            print_offer(out, "", (*command)->name, size, is_family ? "Several commands" : (*command)->summary);
    }
    fputs(") ;;\n", out);
    for (const cn_command *const *first = cn_commands; *first; first++) {
        if (!starts_family(first, &size)) continue;
        fprintf(out, "        %.*s:*) offers=(", (int)size, (*first)->name);
        for (const cn_command *const *command = first; *command; command++) {
            if (strncmp((*command)->name, (*first)->name, size + 1) != 0) continue;
            const char *word = (*command)->name + size + 1;
            print_offer(out, "", word, strlen(word), (*command)->summary);
        }
        fputs(") ;;\n", out);
    }
}

static void print_flag_offers(FILE *out, const cn_flag *group) {
    for (const cn_flag *flag = group; flag->name; flag++)
        print_offer(out, "--", flag->name, strlen(flag->name), flag->help);
}

/* After a flag that allows only some values. */
static void print_value_offers(FILE *out, const cn_command *command, const cn_flag *group) {
    for (const cn_flag *flag = group; flag->name; flag++) {
        if (flag->kind != CN_FLAG_TEXT || !strchr(flag->value_name, '|')) continue;
        fprintf(out, "        '%s:--%s') offers=(", command->name, flag->name);
        for (const char *letter = flag->value_name; *letter; letter++) fputc(*letter == '|' ? ' ' : *letter, out);
        fputs(") ;;\n", out);
    }
}

static void print_body(FILE *out) {
    fputs("    local word previous='' command=''\n    local -a offers\n", out);
    print_finder(out);
    fputs("    if [[ $current == -* ]]; then\n        offers=(", out);
    print_flag_offers(out, cn_global_flags);
    fputs(")\n        case $command in\n", out);
    for (const cn_command *const *command = cn_commands; *command; command++) {
        fprintf(out, "        '%s') offers+=(", (*command)->name);
        for (const cn_flag *const *group = (*command)->flags; *group; group++) print_flag_offers(out, *group);
        fputs(") ;;\n", out);
    }
    fputs("        esac\n    else\n        case $command:$previous in\n        *:-w | *:--warehouse) ;;\n", out);
    print_command_offers(out);
    for (const cn_command *const *command = cn_commands; *command; command++)
        for (const cn_flag *const *group = (*command)->flags; *group; group++)
            print_value_offers(out, *command, *group);
    fputs("        esac\n    fi\n", out);
}

void cn_generate_bash(FILE *out) {
    fputs("_cenote() {\n"
          "    local current=${COMP_WORDS[COMP_CWORD]} before=(\"${COMP_WORDS[@]:1:COMP_CWORD-1}\")\n",
          out);
    print_body(out);
    fputs("    mapfile -t COMPREPLY < <(compgen -W \"${offers[*]%%:*}\" -- \"$current\")\n"
          "}\ncomplete -o default -F _cenote cenote\n",
          out);
}

void cn_generate_zsh(FILE *out) {
    fputs("#compdef cenote\n_cenote() {\n"
          "    local current=${words[CURRENT]}\n    local -a before=(\"${(@)words[2,CURRENT-1]}\")\n",
          out);
    print_body(out);
    fputs("    if (($#offers)); then _describe cenote offers; else _files; fi\n"
          "}\nif [[ $funcstack[1] == _cenote ]]; then _cenote \"$@\"; else compdef _cenote cenote; fi\n",
          out);
}
