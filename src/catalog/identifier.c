/* identifier.c: splits names as Paimon does: at the first dot, and then at each "$". */
#include "catalog/identifier.h"

#include "base/utf8.h"
#include "meta/site.h"

#include <stdio.h>
#include <strings.h>

#define BRANCH_PREFIX "branch_"

cenote_status cn_identifier_check_part(const char *kind, const char *name, cenote_error *err) {
    if (!name[strspn(name, " \t")]) return cn_fail(err, CENOTE_INVALID, "the %s name is blank", kind);
    if (cn_utf8_valid_size(cn_bytes_of(name)) != strlen(name))
        return cn_fail(err, CENOTE_INVALID, "the %s name is not UTF-8", kind);
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        if (*at < 0x20 || *at == 0x7f)
            return cn_fail(err, CENOTE_INVALID, "the %s name holds a control character", kind);
    if (strchr(name, '/') || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return cn_fail(err, CENOTE_INVALID, "the %s name '%s' could leave its directory", kind, name);
    return CENOTE_OK;
}

cenote_status cn_identifier_set_branch(cn_identifier *identifier, const char *branch, cenote_error *err) {
    CN_TRY(cn_identifier_check_part("branch", branch, err));
    identifier->branch = strcasecmp(branch, CN_MAIN_BRANCH) == 0 ? NULL : branch;
    return CENOTE_OK;
}

/* Ends `object` at its first "$", and gives what followed to `out`. */
static cenote_status cut_suffixes(char *object, cn_identifier *out, cenote_error *err) {
    char *rest = object;
    strsep(&rest, "$");
    if (rest && cn_starts_with(rest, BRANCH_PREFIX))
        CN_TRY(cn_identifier_set_branch(out, strsep(&rest, "$") + strlen(BRANCH_PREFIX), err));
    if (!rest) return CENOTE_OK;
    if (strchr(rest, '$'))
        return cn_fail(err, CENOTE_INVALID, "'$%s' is too many suffixes: give $branch_NAME, a system table, or both",
                       rest);
    out->system_table = rest;
    return cn_identifier_check_part("system table", rest, err);
}

/* Removes the backticks from `text`, and ends it at the dot after the database. `*object` is then what follows that
 * dot, or NULL. A dot after a "$" belongs to a branch's name. */
static cenote_status unquote(char *text, char **object, cenote_error *err) {
    bool quoted = false, may_split = true;
    char *to = text;
    for (const char *from = text; *from; from++) {
        if (*from == '`' && !(quoted && from[1] == '`')) {
            quoted = !quoted;
        } else if (*from == '.' && !quoted && may_split) {
            *to++ = '\0';
            *object = to;
            may_split = false;
        } else {
            may_split &= quoted || *from != '$';
            *to++ = *from;
            from += *from == '`';
        }
    }
    *to = '\0';
    return quoted ? cn_fail(err, CENOTE_INVALID, "a backtick in the table's name is not closed") : CENOTE_OK;
}

cenote_status cn_identifier_parse(const char *database, const char *name, const char *default_database, cn_arena *arena,
                                  cn_identifier *out, cenote_error *err) {
    char *text, *object = NULL;
    CN_SET(text, cn_arena_text(arena, name), err);
    if (!database) CN_TRY(unquote(text, &object, err));
    cn_identifier parsed = {.table = object ? object : text};
    CN_SET(parsed.database, cn_arena_text(arena, object ? text : database ? database : default_database), err);
    CN_TRY(cut_suffixes(object ? object : text, &parsed, err));
    CN_TRY(cn_identifier_check_part("database", parsed.database, err));
    CN_TRY(cn_identifier_check_part("table", parsed.table, err));
    *out = parsed;
    return CENOTE_OK;
}

cenote_status cn_identifier_of_location(const char *location, bool with_suffixes, cn_arena *arena, cn_identifier *out,
                                        cenote_error *err) {
    char *text;
    CN_SET(text, cn_arena_text(arena, location), err);
    cn_identifier parsed = {0};
    char *last_slash = strrchr(text, '/');
    if (with_suffixes) CN_TRY(cut_suffixes(last_slash ? last_slash : text, &parsed, err));
    CN_TRY(cn_store_resolve(text, arena, &parsed.table, err));
    *out = parsed;
    return CENOTE_OK;
}

cenote_status cn_identifier_keep(cn_identifier *identifier, cn_arena *arena, cenote_error *err) {
    const char **parts[] = {&identifier->database, &identifier->table, &identifier->branch, &identifier->system_table};
    for (size_t i = 0; i < CN_COUNT(parts); i++)
        if (*parts[i]) CN_SET(*parts[i], cn_arena_text(arena, *parts[i]), err);
    return CENOTE_OK;
}

cenote_status cn_identifier_check_plain(const cn_identifier *identifier, const char *action, cenote_error *err) {
    if (!identifier->branch && !identifier->system_table) return CENOTE_OK;
    return cn_fail(err, CENOTE_INVALID, "cannot %s %s$%s%s: that names a %s, not a table", action,
                   cn_identifier_name(identifier).text, identifier->system_table ? "" : BRANCH_PREFIX,
                   identifier->system_table ? identifier->system_table : identifier->branch,
                   identifier->system_table ? "system table" : "branch");
}

cn_identifier_label cn_identifier_name(const cn_identifier *identifier) {
    cn_identifier_label label;
    const char *database = identifier->database;
    snprintf(label.text, sizeof label.text, "%s%s%s", database ? database : "", database ? "." : "", identifier->table);
    return label;
}
