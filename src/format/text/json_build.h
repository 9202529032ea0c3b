/* json_build.h: JSON values into columns of known types.
 * A ROW is an object, whose missing keys are null. A map is an object or an array of [key, value] pairs. A STRING takes
 * any value, keeping as JSON text what is not a string. Other scalars are read as cells are. */
#ifndef CN_FORMAT_TEXT_JSON_BUILD_H
#define CN_FORMAT_TEXT_JSON_BUILD_H

#include "base/map.h"
#include "column/builder.h"
#include "format/text/json_lex.h"
#include "format/text/options.h"
#include "format/text/spelling.h"

/* A type, made ready for parsing. Threads may share it. */
typedef struct cn_json_binding {
    const cn_type *type;
    cn_spelling spelling;
    cn_map names;                     /* of a struct's fields, numbered as they are */
    struct cn_json_binding *children; /* one for each field */
    bool is_top;                      /* its fields are the file's columns */
} cn_json_binding;

/* `out` is all-zero, and needs clearing on failure too. */
CN_CHECKED cenote_status cn_json_binding_init(const cn_type *type, const cn_text_read_options *options,
                                              cn_json_binding *out, cenote_error *err);
void cn_json_binding_clear(cn_json_binding *binding);

/* Appends the lexer's next value. After a failure, the lexer is at the fault. */
CN_CHECKED cenote_status cn_json_build(cn_json_lexer *lexer, const cn_json_binding *binding, cn_builder *builder,
                                       cenote_error *err);

#endif
