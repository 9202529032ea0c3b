/* commit.h: what the public functions that commit share. */
#ifndef CN_API_COMMIT_H
#define CN_API_COMMIT_H

#include "api/table.h"
#include "table/commit.h"

/* Also refuses a system table. `user` may be NULL, here and below. */
CN_CHECKED cenote_status cn_api_read_write_options(const cenote_table *table, const cenote_write_options *user,
                                                   cenote_write_options *out, cenote_error *err);
/* Comes before the commit, so that reporting it cannot fail. */
CN_CHECKED cenote_status cn_api_check_commit_result(const cenote_commit_result *user, cenote_error *err);
CN_CHECKED cenote_status cn_api_report_commit(const cn_commit_result *result, cenote_commit_result *user,
                                              cenote_error *err);

#endif
