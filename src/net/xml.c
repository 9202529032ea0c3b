/* xml.c: builds a tree from Expat's events. */
#include "net/xml.h"

#include <expat.h>
#include <limits.h>

enum { MAX_DEPTH = 32 };

typedef struct {
    XML_Parser parser;
    cn_arena *arena;
    cn_buffer text;                  /* since the last tag */
    cn_xml *open[MAX_DEPTH + 1];     /* [0] stands for the document */
    cn_xml *youngest[MAX_DEPTH + 1]; /* the last child of each open element */
    size_t depth;
    cenote_error failure;
} reader;

static void reader_clear(reader *self) {
    if (self->parser) XML_ParserFree(self->parser);
    cn_buffer_clear(&self->text);
}

static cenote_status open_element(reader *self, const char *name, cenote_error *err) {
    if (self->depth == MAX_DEPTH) return cn_fail(err, CENOTE_CORRUPT, "XML nests deeper than %d levels", MAX_DEPTH);
    const char *colon = strrchr(name, ':');
    cn_xml *element;
    CN_NEW(element, self->arena, 1, err);
    CN_SET(element->name, cn_arena_text(self->arena, colon ? colon + 1 : name), err);
    element->text = "";
    if (self->youngest[self->depth])
        self->youngest[self->depth]->next_sibling = element;
    else
        self->open[self->depth]->first_child = element;
    self->youngest[self->depth++] = element;
    self->open[self->depth] = element;
    self->youngest[self->depth] = NULL;
    self->text.size = 0;
    return CENOTE_OK;
}

static cenote_status close_element(reader *self, cenote_error *err) {
    cn_xml *element = self->open[self->depth--];
    CN_TRY(cn_buffer_check(&self->text, err));
    if (!element->first_child) CN_SET(element->text, cn_arena_text(self->arena, cn_buffer_text(&self->text)), err);
    return CENOTE_OK;
}

static void on_start(void *argument, const char *name, const char **attributes) {
    (void)attributes;
    reader *self = argument;
    if (self->failure.code || open_element(self, name, &self->failure)) XML_StopParser(self->parser, XML_FALSE);
}

static void on_end(void *argument, const char *name) {
    (void)name;
    reader *self = argument;
    if (self->failure.code || close_element(self, &self->failure)) XML_StopParser(self->parser, XML_FALSE);
}

static void on_text(void *argument, const char *text, int size) {
    cn_buffer_append(&((reader *)argument)->text, text, (size_t)size);
}

static void on_doctype(void *argument, const char *name, const char *system_id, const char *public_id, int subset) {
    (void)name, (void)system_id, (void)public_id, (void)subset;
    reader *self = argument;
    cn_error_set(&self->failure, CENOTE_CORRUPT, "XML with a DOCTYPE is refused");
    XML_StopParser(self->parser, XML_FALSE);
}

cenote_status cn_xml_parse(cn_bytes document, cn_arena *arena, const cn_xml **out, cenote_error *err) {
    /* S3 keeps a slow reply alive with white space, which XML forbids before the declaration. */
    while (document.size && document.data[0] <= ' ') document.data++, document.size--;
    if (document.size > INT_MAX) return cn_fail(err, CENOTE_CORRUPT, "XML of %zu bytes is too large", document.size);
    cn_xml top = {0};
    CN_AUTO(reader) self = {.arena = arena, .open = {&top}};
    CN_SET(self.parser, XML_ParserCreate(NULL), err);
    XML_SetUserData(self.parser, &self);
    XML_SetElementHandler(self.parser, on_start, on_end);
    XML_SetCharacterDataHandler(self.parser, on_text);
    XML_SetStartDoctypeDeclHandler(self.parser, on_doctype);
    bool parsed = XML_Parse(self.parser, (const char *)document.data, (int)document.size, XML_TRUE) == XML_STATUS_OK;
    if (self.failure.code) return cn_error_forward(&self.failure, err);
    if (!parsed)
        return cn_fail(err, CENOTE_CORRUPT, "bad XML at line %lu: %s", XML_GetCurrentLineNumber(self.parser),
                       XML_ErrorString(XML_GetErrorCode(self.parser)));
    *out = top.first_child;
    return CENOTE_OK;
}

static const cn_xml *first_named(const cn_xml *element, const char *name) {
    while (element && strcmp(element->name, name) != 0) element = element->next_sibling;
    return element;
}

const cn_xml *cn_xml_child(const cn_xml *parent, const char *name) {
    return parent ? first_named(parent->first_child, name) : NULL;
}

const cn_xml *cn_xml_next(const cn_xml *element) { return first_named(element->next_sibling, element->name); }

const char *cn_xml_text(const cn_xml *parent, const char *name, const char *fallback) {
    const cn_xml *child = cn_xml_child(parent, name);
    return child ? child->text : fallback;
}

void cn_xml_append(cn_buffer *out, const char *name, const char *text) {
    cn_buffer_printf(out, "<%s>", name);
    for (; *text; text++) {
        switch (*text) {
        case '&': cn_buffer_append_text(out, "&amp;"); break;
        case '<': cn_buffer_append_text(out, "&lt;"); break;
        case '>': cn_buffer_append_text(out, "&gt;"); break;
        case '\r': cn_buffer_append_text(out, "&#13;"); break; /* a parser would read a bare one as a line feed */
        default: cn_buffer_append_byte(out, (uint8_t)*text); break;
        }
    }
    cn_buffer_printf(out, "</%s>", name);
}
