/* generate.c: `cenote generate`. */
#include "cli/generate/generate.h"

static cenote_status run_generate(cn_session *session) {
    static const struct {
        const char *name;
        void (*print)(FILE *out);
    } kinds[] = {{"man", cn_generate_manual}, {"bash", cn_generate_bash}, {"zsh", cn_generate_zsh}};
    const char *name = session->arguments.operands[0];
    for (size_t i = 0; i < CN_CLI_COUNT(kinds); i++) {
        if (strcmp(name, kinds[i].name) != 0) continue;
        kinds[i].print(stdout);
        if (fflush(stdout) == 0 && !ferror(stdout)) return CENOTE_OK;
        return cn_cli_fail(&session->error, CENOTE_IO, "cannot write to standard output");
    }
    return cn_session_misuse(session, "cannot generate '%s': expected man, bash or zsh", name);
}

const cn_command cn_generate_command = {
    .name = "generate",
    .operands = "WHAT",
    .summary = "Prints the man page, or a shell's completion",
    .details = "WHAT is man, bash or zsh.",
    .example = "cenote generate bash > ~/.local/share/bash-completion/completions/cenote",
    .run = run_generate,
};
