/* format.c: the formats of data files. */
#include "format/format.h"

#include "format/avro/avro.h"
#include "format/avro/container.h"
#include "format/orc/orc.h"
#include "format/parquet/parquet.h"

static const struct {
    const cn_format *format;
    const char *magic;
} formats[] = {
    {&cn_parquet_format, "PAR1"},
    {&cn_avro_format, CN_AVRO_MAGIC},
    {&cn_orc_format, CN_ORC_MAGIC},
};

const cn_format *cn_format_find(const char *name) {
    for (size_t i = 0; i < CN_COUNT(formats); i++)
        if (strcmp(name, formats[i].format->name) == 0) return formats[i].format;
    return NULL;
}

const cn_format *cn_format_detect(cn_bytes head) {
    for (size_t i = 0; i < CN_COUNT(formats); i++) {
        size_t size = strlen(formats[i].magic);
        if (head.size >= size && memcmp(head.data, formats[i].magic, size) == 0) return formats[i].format;
    }
    return NULL;
}
