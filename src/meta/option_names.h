/* option_names.h: warns of an option whose name looks mistyped.
 * Tables and catalogs may carry any option, for other engines or for people, so an unknown name is never refused. It
 * gets a warning only if it is a slip or two away from a known one. */
#ifndef CN_META_OPTION_NAMES_H
#define CN_META_OPTION_NAMES_H

#include "base/context.h"

void cn_warn_of_table_option(const cenote_context *context, const char *key);
/* The lists may be NULL. */
void cn_warn_of_table_options(const cenote_context *context, const cenote_option *options);
/* For those of a catalog and its store. */
void cn_warn_of_access_options(const cenote_context *context, const cenote_option *options);

#endif
