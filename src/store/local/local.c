/* local.c: puts the local backend together. */
#include "store/local/local.h"

#include "store/backend.h"

cenote_status cn_local_store_open(cenote_context *context, cenote_store **out, cenote_error *err) {
    cenote_store_ops ops = {.struct_size = sizeof ops};
    cn_local_add_reading(&ops);
    cn_local_add_writing(&ops);
    cn_local_add_directories(&ops);
    CN_TRY(cn_store_new(context, &ops, context, out, err));
    (*out)->list_names = cn_local_list_names;
    (*out)->renames_files = true;
    return CENOTE_OK;
}
