/* xml.h: reads a small XML document into a tree, and escapes text for writing one.
 * Attributes and namespace prefixes are dropped. A DOCTYPE, and nesting past 32 levels, are refused. */
#ifndef CN_NET_XML_H
#define CN_NET_XML_H

#include "base/arena.h"

typedef struct cn_xml {
    const char *name;
    const char *text; /* untrimmed; "" in an element that has children */
    const struct cn_xml *first_child, *next_sibling;
} cn_xml;

/* Gives the root, or CENOTE_CORRUPT. Memory is proportional to the document, whose size the caller bounds. */
CN_CHECKED cenote_status cn_xml_parse(cn_bytes document, cn_arena *arena, const cn_xml **out, cenote_error *err);
/* The first child of that name, or NULL. `parent` may be NULL. */
const cn_xml *cn_xml_child(const cn_xml *parent, const char *name);
/* The next sibling of the same name, or NULL. */
const cn_xml *cn_xml_next(const cn_xml *element);
/* The text of the first child of that name, or `fallback`. */
const char *cn_xml_text(const cn_xml *parent, const char *name, const char *fallback);

/* Appends <name>text</name>, with the text escaped. */
void cn_xml_append(cn_buffer *out, const char *name, const char *text);

#endif
