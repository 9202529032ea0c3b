/* schema.h: copying Arrow schemas. It needs no GIL. */
#ifndef CN_PY_SCHEMA_H
#define CN_PY_SCHEMA_H

#include "cenote/arrow.h"

#include <stdbool.h>

/* Of a schema that the library made, which has no dictionaries. False without memory. */
bool cn_py_copy_schema(const struct ArrowSchema *schema, struct ArrowSchema *out);

#endif
