/* Credentials for a store of the caller's own (store.h), from a REST catalog or from a provider chosen by name.
 * Cenote's built-in stores never look here: they sign with what they were opened with. */
#ifndef CENOTE_CREDENTIALS_H
#define CENOTE_CREDENTIALS_H

#include "cenote/catalog.h"
#include "cenote/store.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Keeps credentials, and renews them before they expire, with one fetch however many threads ask. */
typedef struct cenote_credential_source cenote_credential_source;

/* Both give an option list in one allocation, which the caller releases with cenote_free. `expires_ms` may be NULL. */
CENOTE_API cenote_status cenote_credential_source_get(cenote_credential_source *source, cenote_option **out,
                                                      int64_t *expires_ms, cenote_error *err);
/* The current credentials over `base`. Unless a factory has its own step, credentials win, and other spellings of
 * them in `base` are left out. */
CENOTE_API cenote_status cenote_credential_source_merge(cenote_credential_source *source, const cenote_option *base,
                                                        cenote_option **out, int64_t *expires_ms, cenote_error *err);
CENOTE_API void cenote_credential_source_close(cenote_credential_source *source);

/* The data token of a table in a REST catalog. It sends nothing yet. */
CENOTE_API cenote_status cenote_catalog_open_credentials(cenote_catalog *catalog, const char *database,
                                                         const char *name, cenote_credential_source **out,
                                                         cenote_error *err);

/* `state` must outlive the registry and its sources. Any thread may call the functions. */
typedef struct {
    uint64_t struct_size;
    void *state;
    /* Fills `out`, which comes initialised, with a provider for the files below `path`. */
    cenote_status (*create)(void *state, const char *path, const cenote_option *options,
                            cenote_credential_provider *out, cenote_error *err);
    /* May be NULL. Fills `out`, by cenote_credentials_set, with the options that a store should use. */
    cenote_status (*merge)(void *state, const cenote_option *base, const cenote_option *credentials,
                           cenote_credentials *out, cenote_error *err);
} cenote_credential_factory;
#define CENOTE_CREDENTIAL_FACTORY_INIT \
    { sizeof(cenote_credential_factory), NULL, NULL, NULL }

/* Factories by name. Safe to share between threads. */
typedef struct cenote_credential_registry cenote_credential_registry;

CENOTE_API cenote_status cenote_credential_registry_open(cenote_context *context, cenote_credential_registry **out,
                                                         cenote_error *err);
/* Copies name and factory. A name that is taken is CENOTE_EXISTS. */
CENOTE_API cenote_status cenote_credential_registry_add(cenote_credential_registry *registry, const char *name,
                                                        const cenote_credential_factory *factory, cenote_error *err);
/* Asks the factory of this name for a provider. An unknown name is CENOTE_NOT_FOUND. */
CENOTE_API cenote_status cenote_credential_registry_open_source(cenote_credential_registry *registry, const char *name,
                                                                const char *path, const cenote_option *options,
                                                                cenote_credential_source **out, cenote_error *err);
CENOTE_API void cenote_credential_registry_close(cenote_credential_registry *registry);

#ifdef __cplusplus
}
#endif
#endif
