/* alter.c: `cenote alter`. */
#include "cli/commands.h"
#include "cli/guard.h"
#include "cli/spelling.h"

typedef enum { NAME, VALUE, NAME_AND_VALUE, PAIR } operand_shape;

typedef struct {
    const char *word, *operands;
    cenote_schema_action action;
    operand_shape shape;
    const char *fixed_value;
} verb;

static const verb verbs[] = {
    {"add-column", "'NAME TYPE'", CENOTE_ADD_COLUMN, VALUE, NULL},
    {"drop-column", "COLUMN", CENOTE_DROP_COLUMN, NAME, NULL},
    {"rename-column", "COLUMN NEW", CENOTE_RENAME_COLUMN, NAME_AND_VALUE, NULL},
    {"set-type", "COLUMN TYPE", CENOTE_SET_TYPE, NAME_AND_VALUE, NULL},
    {"set-not-null", "COLUMN", CENOTE_SET_NULLABLE, NAME, "false"},
    {"drop-not-null", "COLUMN", CENOTE_SET_NULLABLE, NAME, "true"},
    {"set-default", "COLUMN VALUE", CENOTE_SET_DEFAULT, NAME_AND_VALUE, NULL},
    {"drop-default", "COLUMN", CENOTE_SET_DEFAULT, NAME, NULL},
    {"move-first", "COLUMN", CENOTE_MOVE_COLUMN, NAME, NULL},
    {"move-after", "COLUMN OTHER", CENOTE_MOVE_COLUMN, NAME_AND_VALUE, NULL},
    {"comment", "TEXT", CENOTE_SET_COMMENT, VALUE, NULL},
    {"comment-column", "COLUMN TEXT", CENOTE_SET_COMMENT, NAME_AND_VALUE, NULL},
    {"set", "KEY=VALUE", CENOTE_SET_OPTION, PAIR, NULL},
    {"unset", "KEY", CENOTE_UNSET_OPTION, NAME, NULL},
};

static cenote_status find_verb(cn_session *session, const char *word, const verb **out) {
    cn_cli_nearest nearest = {.word = word};
    for (*out = verbs; *out < verbs + CN_CLI_COUNT(verbs); ++*out) {
        if (strcmp((*out)->word, word) == 0) return CENOTE_OK;
        cn_cli_nearest_offer(&nearest, (*out)->word);
    }
    return cn_session_misuse(session, "unknown change '%s'%s", word, cn_cli_suggestion(&session->heap, &nearest));
}

/* Consumes the verb's operands from the NULL-ended `*words`. */
static cenote_status take_change(cn_session *session, const verb *chosen, const char *const **words,
                                 cenote_schema_change *out) {
    const char *first = (*words)[0], *equals = first ? strchr(first, '=') : NULL;
    if (!first || (chosen->shape == NAME_AND_VALUE && !(*words)[1]) || (chosen->shape == PAIR && !equals))
        return cn_session_misuse(session, "%s needs %s", chosen->word, chosen->operands);
    ++*words;
    *out = (cenote_schema_change){sizeof *out, chosen->action, first, chosen->fixed_value};
    if (chosen->shape == NAME_AND_VALUE) out->value = *(*words)++;
    if (chosen->shape == VALUE) out->name = NULL, out->value = first;
    if (chosen->shape == PAIR) {
        out->name = cn_cli_trim(&session->heap, first, (size_t)(equals - first));
        out->value = equals + 1;
    }
    if (chosen->action == CENOTE_SET_COMMENT && !*out->value) out->value = NULL;
    return CENOTE_OK;
}

static cenote_status run_alter(cn_session *session) {
    const cn_arguments *arguments = &session->arguments;
    cenote_schema_change *changes = cn_cli_alloc(&session->heap, arguments->operand_count, sizeof *changes);
    size_t count = 0;
    const verb *chosen = NULL;
    for (const char *const *words = arguments->operands + 1; *words;) {
        bool is_further_pair = chosen && chosen->shape == PAIR && strchr(*words, '=');
        if (!is_further_pair) CN_CLI_TRY(find_verb(session, *words++, &chosen));
        CN_CLI_TRY(take_change(session, chosen, &words, &changes[count++]));
    }
    bool dry_run = cn_flag_given(arguments, "dry-run");
    CN_CLI_TRY(cn_session_open_table(session));
    CN_CLI_TRY(cenote_table_alter(session->table, changes, count, dry_run ? CENOTE_DRY_RUN : 0, &session->error));
    if (dry_run)
        cn_guard_report_dry_run(cn_cli_printf(&session->heap, "change the schema of %s", arguments->operands[0]));
    return CENOTE_OK;
}

const cn_command cn_alter_command = {
    .name = "alter",
    .operands = "TABLE CHANGE...",
    .summary = "Changes a table's columns, comments or options",
    .details = "The changes make one new schema, or none if any is refused. No data is rewritten.\n"
               "  add-column 'NAME TYPE'     drop-column COLUMN         rename-column COLUMN NEW\n"
               "  set-type COLUMN TYPE       set-not-null COLUMN        drop-not-null COLUMN\n"
               "  set-default COLUMN VALUE   drop-default COLUMN        comment-column COLUMN TEXT\n"
               "  move-first COLUMN          move-after COLUMN OTHER    comment TEXT\n"
               "  set KEY=VALUE...           unset KEY\n"
               "A nested column is a path, such as address.city, items.element.price or scores.value.",
    .example = "cenote alter shop.orders add-column 'note STRING' rename-column amount total",
    .flags = {cn_branch_flags, cn_dry_run_flags},
    .run = run_alter,
};
