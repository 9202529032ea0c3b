/* option_values.h: refuses, when a table is created or altered, the option values that could only fail later. */
#ifndef CN_META_OPTION_VALUES_H
#define CN_META_OPTION_VALUES_H

#include "meta/config.h"

/* Values that no implementation can parse. Those that `before` (or NULL) has too pass, so that a table which has
 * several can be mended one at a time. */
CN_CHECKED cenote_status cn_option_values_check(const cn_options *options, const cn_options *before, cenote_error *err);
/* Options under which Cenote could not write a table as asked, at some level. */
CN_CHECKED cenote_status cn_option_values_check_writable(const cn_table_config *config, cenote_error *err);

#endif
