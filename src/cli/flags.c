/* flags.c: parses flags by their declarations. A message never repeats the value of a pair, which may be a secret. */
#include "cli/flags.h"

#include "cli/quantities.h"
#include "cli/spelling.h"

struct cn_given_flag {
    const cn_flag *flag;
    const char *text;
    int64_t number;
    const char **names;
    cn_cli_options pairs;
};

const cn_flag cn_global_flags[] = {
    {"warehouse", CN_FLAG_TEXT, "WAREHOUSE",
     "a directory or URI; else $CENOTE_WAREHOUSE, the config file, ./warehouse"},
    {"option", CN_FLAG_PAIR, "KEY=VALUE", "a catalog or store option; repeats"},
    {"threads", CN_FLAG_NUMBER, "N", "how many threads to use; default: one a core"},
    {"verbose", CN_FLAG_SWITCH, NULL, "log what the library does to standard error"},
    {"help", CN_FLAG_SWITCH, NULL, "explain the command"},
    {"version", CN_FLAG_SWITCH, NULL, "print the version"},
    {0},
};

char cn_flag_letter(const cn_flag *flag) {
    static const char *const lettered[] = {"warehouse", "option", "help"};
    for (size_t i = 0; i < CN_CLI_COUNT(lettered); i++)
        if (strcmp(flag->name, lettered[i]) == 0) return flag->name[0];
    return 0;
}

cn_arguments cn_arguments_new(cn_cli_heap *heap, size_t word_count) {
    return (cn_arguments){.heap = heap,
                          .given = cn_cli_alloc(heap, word_count, sizeof(cn_given_flag)),
                          .operands = (const char **)cn_cli_alloc(heap, word_count + 1, sizeof(const char *))};
}

static cn_given_flag *find_given(const cn_arguments *arguments, const char *name) {
    for (size_t i = 0; i < arguments->given_count; i++)
        if (strcmp(arguments->given[i].flag->name, name) == 0) return &arguments->given[i];
    return NULL;
}

static const cn_flag *find_in_group(const cn_flag *group, cn_cli_nearest *nearest) {
    for (const cn_flag *flag = group; flag->name; flag++) {
        if (strcmp(flag->name, nearest->word) == 0) return flag;
        cn_cli_nearest_offer(nearest, flag->name);
    }
    return NULL;
}

static cenote_status find_long(const cn_flag *const *groups, const char *name, const cn_flag **out, cenote_error *err) {
    cn_cli_nearest nearest = {.word = name};
    *out = NULL;
    for (; groups && *groups && !*out; groups++) *out = find_in_group(*groups, &nearest);
    if (!*out) *out = find_in_group(cn_global_flags, &nearest);
    if (*out) return CENOTE_OK;
    if (nearest.best)
        return cn_cli_fail(err, CENOTE_INVALID, "unknown flag --%s; did you mean --%s?", name, nearest.best);
    return cn_cli_fail(err, CENOTE_INVALID, "unknown flag --%s", name);
}

static cenote_status find_short(char letter, const cn_flag **out, cenote_error *err) {
    for (*out = cn_global_flags; (*out)->name; (*out)++)
        if (cn_flag_letter(*out) == letter) return CENOTE_OK;
    return cn_cli_fail(err, CENOTE_INVALID, "unknown flag -%c", letter);
}

static cenote_status check_choice(cn_cli_heap *heap, const cn_flag *flag, const char *text, cenote_error *err) {
    if (!strchr(flag->value_name, '|')) return CENOTE_OK;
    cn_cli_nearest nearest = {.word = text};
    for (const char *choice = flag->value_name; *choice;) {
        size_t size = strcspn(choice, "|");
        if (size == strlen(text) && strncmp(choice, text, size) == 0) return CENOTE_OK;
        cn_cli_nearest_offer(&nearest, cn_cli_trim(heap, choice, size));
        choice += size + (choice[size] == '|');
    }
    return cn_cli_fail(err, CENOTE_INVALID, "--%s takes %s, not '%s'%s", flag->name, flag->value_name, text,
                       cn_cli_suggestion(heap, &nearest));
}

/* Reads one name and leaves `*text` at what follows it; NULL if a backtick is not closed. */
static const char *take_name(cn_cli_heap *heap, const char **text) {
    const char *at = *text + strspn(*text, " ");
    if (*at != '`') {
        *text = at + strcspn(at, ",");
        return cn_cli_trim(heap, at, (size_t)(*text - at));
    }
    char *name = cn_cli_alloc(heap, strlen(at), 1);
    size_t size = 0;
    for (at++; *at != '`' || at[1] == '`'; at += 1 + (*at == '`')) {
        if (!*at) return NULL;
        name[size++] = *at;
    }
    *text = at + 1 + strspn(at + 1, " ");
    return name;
}

static cenote_status parse_names(cn_cli_heap *heap, cn_given_flag *given, cenote_error *err) {
    const char *text = given->text;
    given->names = (const char **)cn_cli_alloc(heap, strlen(text) + 2, sizeof *given->names);
    for (size_t count = 0;; text++) {
        const char *name = take_name(heap, &text);
        if (!name || !*name || (*text && *text != ','))
            return cn_cli_fail(err, CENOTE_INVALID, "--%s takes names joined by commas, not '%s'", given->flag->name,
                               given->text);
        given->names[count++] = name;
        if (!*text) return CENOTE_OK;
    }
}

static cenote_status parse_pair(cn_cli_heap *heap, cn_given_flag *given, cenote_error *err) {
    const char *equals = strchr(given->text, '=');
    const char *key = equals ? cn_cli_trim(heap, given->text, (size_t)(equals - given->text)) : "";
    if (!*key) return cn_cli_fail(err, CENOTE_INVALID, "--%s takes %s", given->flag->name, given->flag->value_name);
    cn_cli_options_set(&given->pairs, heap, key, equals + 1);
    return CENOTE_OK;
}

static cenote_status record(cn_arguments *arguments, const cn_flag *flag, const char *text, cenote_error *err) {
    cn_given_flag *given = find_given(arguments, flag->name);
    /* A later warehouse wins, so that a shell alias can set the usual one. */
    bool may_repeat = flag->kind == CN_FLAG_PAIR || strcmp(flag->name, "warehouse") == 0;
    if (given && !may_repeat && strcmp(given->text, text ? text : "") != 0)
        return cn_cli_fail(err, CENOTE_INVALID, "--%s is given twice", flag->name);
    if (!given) given = &arguments->given[arguments->given_count++];
    given->flag = flag;
    given->text = text ? text : "";
    if (!text) return CENOTE_OK;
    switch (flag->kind) {
    case CN_FLAG_SWITCH: return cn_cli_fail(err, CENOTE_INVALID, "--%s takes no value", flag->name);
    case CN_FLAG_NAMES: return parse_names(arguments->heap, given, err);
    case CN_FLAG_PAIR: return parse_pair(arguments->heap, given, err);
    case CN_FLAG_NUMBER:
        if (cn_cli_parse_number(text, &given->number)) return CENOTE_OK;
        return cn_cli_fail(err, CENOTE_INVALID, "--%s takes a whole number, 0 or more, not '%s'", flag->name, text);
    case CN_FLAG_AGE:
        if (cn_cli_parse_age(text, &given->number)) return CENOTE_OK;
        return cn_cli_fail(err, CENOTE_INVALID, "--%s takes an age with a unit, such as 90s, 12h or 7d, not '%s'",
                           flag->name, text);
    default: return check_choice(arguments->heap, flag, text, err);
    }
}

cenote_status cn_arguments_take(cn_arguments *arguments, const cn_flag *const *groups, char *const **words,
                                cenote_error *err) {
    const char *word = *(*words)++;
    if (arguments->flags_ended || word[0] != '-' || !word[1]) {
        arguments->operands[arguments->operand_count++] = word;
        return CENOTE_OK;
    }
    if (strcmp(word, "--") == 0) {
        arguments->flags_ended = true;
        return CENOTE_OK;
    }
    const cn_flag *flag;
    const char *text;
    if (word[1] == '-') {
        size_t size = strcspn(word + 2, "=");
        CN_CLI_TRY(find_long(groups, cn_cli_trim(arguments->heap, word + 2, size), &flag, err));
        text = word[2 + size] ? word + 3 + size : NULL;
    } else {
        CN_CLI_TRY(find_short(word[1], &flag, err));
        text = word[2] ? word + 2 : NULL;
    }
    if (!text && flag->kind != CN_FLAG_SWITCH && flag->kind != CN_FLAG_OPTIONAL) {
        if (!**words) return cn_cli_fail(err, CENOTE_INVALID, "--%s needs a value: %s", flag->name, flag->value_name);
        text = *(*words)++;
    }
    return record(arguments, flag, text, err);
}

static const cn_given_flag *given_or_blank(const cn_arguments *arguments, const char *name) {
    static const cn_given_flag blank;
    const cn_given_flag *given = find_given(arguments, name);
    return given ? given : &blank;
}

bool cn_flag_given(const cn_arguments *arguments, const char *name) { return find_given(arguments, name) != NULL; }

const char *cn_flag_text(const cn_arguments *arguments, const char *name) {
    return given_or_blank(arguments, name)->text;
}

int64_t cn_flag_number(const cn_arguments *arguments, const char *name) {
    return given_or_blank(arguments, name)->number;
}

const char *const *cn_flag_names(const cn_arguments *arguments, const char *name) {
    return given_or_blank(arguments, name)->names;
}

const cenote_option *cn_flag_pairs(const cn_arguments *arguments, const char *name) {
    return given_or_blank(arguments, name)->pairs.items;
}
