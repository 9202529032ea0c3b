/* config.h: the settings that come from the config file and the environment. docs/command.md describes both. */
#ifndef CN_CLI_CONFIG_H
#define CN_CLI_CONFIG_H

#include "cli/support.h"

typedef struct {
    const char *warehouse;
    int64_t threads; /* 0 if unset */
    cn_cli_options options;
} cn_config;

/* `warehouse` is the one that the command line names, or NULL. */
CN_CLI_CHECKED cenote_status cn_config_load(cn_cli_heap *heap, const char *warehouse, cn_config *out,
                                            cenote_error *err);

#endif
