/* wire.h: the numbers that Parquet files carry, shared by the reader and the writer. */
#ifndef CN_FORMAT_PARQUET_WIRE_H
#define CN_FORMAT_PARQUET_WIRE_H

#define CN_PARQUET_MAGIC "PAR1"
#define CN_PARQUET_MAGIC_ENCRYPTED "PARE"
#define CN_PARQUET_MAGIC_BYTES 4
/* Neither is read or written past these sizes. A page's counts both as it is stored and decompressed. */
#define CN_PARQUET_MAX_PAGE_BYTES (1 << 30)
#define CN_PARQUET_MAX_FOOTER_BYTES (256 << 20)
/* The elements of one row in one leaf column, counting nulls and empty lists. */
#define CN_PARQUET_MAX_ROW_ELEMENTS (1 << 25)
/* INT96 holds nanoseconds within the day, then a Julian day. This one is 1970-01-01. */
#define CN_PARQUET_JULIAN_EPOCH_DAY 2440588
#define CN_PARQUET_NANOS_PER_DAY 86400000000000LL

/* Type codes of Thrift's compact protocol. A boolean field's value is its type code. */
typedef enum {
    CN_THRIFT_STOP = 0,
    CN_THRIFT_TRUE = 1,
    CN_THRIFT_FALSE = 2,
    CN_THRIFT_BYTE = 3,
    CN_THRIFT_I16 = 4,
    CN_THRIFT_I32 = 5,
    CN_THRIFT_I64 = 6,
    CN_THRIFT_DOUBLE = 7,
    CN_THRIFT_BINARY = 8,
    CN_THRIFT_LIST = 9,
    CN_THRIFT_SET = 10,
    CN_THRIFT_MAP = 11,
    CN_THRIFT_STRUCT = 12,
    CN_THRIFT_UUID = 13,
} cn_thrift_type;

typedef enum {
    CN_PARQUET_BOOLEAN = 0,
    CN_PARQUET_INT32 = 1,
    CN_PARQUET_INT64 = 2,
    CN_PARQUET_INT96 = 3,
    CN_PARQUET_FLOAT = 4,
    CN_PARQUET_DOUBLE = 5,
    CN_PARQUET_BYTE_ARRAY = 6,
    CN_PARQUET_FIXED_LEN_BYTE_ARRAY = 7,
} cn_parquet_physical;

typedef enum { CN_PARQUET_REQUIRED = 0, CN_PARQUET_OPTIONAL = 1, CN_PARQUET_REPEATED = 2 } cn_parquet_repetition;

/* The older annotation of a schema element. */
typedef enum {
    CN_PARQUET_CONVERTED_NONE = -1, /* never written */
    CN_PARQUET_CONVERTED_UTF8 = 0,
    CN_PARQUET_CONVERTED_MAP = 1,
    CN_PARQUET_CONVERTED_MAP_KEY_VALUE = 2,
    CN_PARQUET_CONVERTED_LIST = 3,
    CN_PARQUET_CONVERTED_ENUM = 4,
    CN_PARQUET_CONVERTED_DECIMAL = 5,
    CN_PARQUET_CONVERTED_DATE = 6,
    CN_PARQUET_CONVERTED_TIME_MILLIS = 7,
    CN_PARQUET_CONVERTED_TIME_MICROS = 8,
    CN_PARQUET_CONVERTED_TIMESTAMP_MILLIS = 9,
    CN_PARQUET_CONVERTED_TIMESTAMP_MICROS = 10,
    CN_PARQUET_CONVERTED_UINT_8 = 11,
    CN_PARQUET_CONVERTED_UINT_16 = 12,
    CN_PARQUET_CONVERTED_UINT_32 = 13,
    CN_PARQUET_CONVERTED_UINT_64 = 14,
    CN_PARQUET_CONVERTED_INT_8 = 15,
    CN_PARQUET_CONVERTED_INT_16 = 16,
    CN_PARQUET_CONVERTED_INT_32 = 17,
    CN_PARQUET_CONVERTED_INT_64 = 18,
    CN_PARQUET_CONVERTED_JSON = 19,
    CN_PARQUET_CONVERTED_BSON = 20,
    CN_PARQUET_CONVERTED_INTERVAL = 21,
} cn_parquet_converted;

/* The newer annotation: field ids in the LogicalType union. */
typedef enum {
    CN_PARQUET_LOGICAL_NONE = 0, /* never written */
    CN_PARQUET_LOGICAL_STRING = 1,
    CN_PARQUET_LOGICAL_MAP = 2,
    CN_PARQUET_LOGICAL_LIST = 3,
    CN_PARQUET_LOGICAL_ENUM = 4,
    CN_PARQUET_LOGICAL_DECIMAL = 5,
    CN_PARQUET_LOGICAL_DATE = 6,
    CN_PARQUET_LOGICAL_TIME = 7,
    CN_PARQUET_LOGICAL_TIMESTAMP = 8,
    CN_PARQUET_LOGICAL_INTEGER = 10,
    CN_PARQUET_LOGICAL_UNKNOWN = 11, /* every value is null */
    CN_PARQUET_LOGICAL_JSON = 12,
    CN_PARQUET_LOGICAL_BSON = 13,
    CN_PARQUET_LOGICAL_UUID = 14,
    CN_PARQUET_LOGICAL_FLOAT16 = 15,
    CN_PARQUET_LOGICAL_VARIANT = 16,
    CN_PARQUET_LOGICAL_GEOMETRY = 17,
    CN_PARQUET_LOGICAL_GEOGRAPHY = 18,
} cn_parquet_logical;

/* Field ids in the TimeUnit union. */
typedef enum { CN_PARQUET_MILLIS = 1, CN_PARQUET_MICROS = 2, CN_PARQUET_NANOS = 3 } cn_parquet_time_unit;

typedef enum {
    CN_PARQUET_PLAIN = 0,
    CN_PARQUET_PLAIN_DICTIONARY = 2,
    CN_PARQUET_RLE = 3,
    CN_PARQUET_BIT_PACKED = 4,
    CN_PARQUET_DELTA_BINARY_PACKED = 5,
    CN_PARQUET_DELTA_LENGTH_BYTE_ARRAY = 6,
    CN_PARQUET_DELTA_BYTE_ARRAY = 7,
    CN_PARQUET_RLE_DICTIONARY = 8,
    CN_PARQUET_BYTE_STREAM_SPLIT = 9,
} cn_parquet_encoding;

typedef enum {
    CN_PARQUET_UNCOMPRESSED = 0,
    CN_PARQUET_SNAPPY = 1,
    CN_PARQUET_GZIP = 2,
    CN_PARQUET_LZO = 3,
    CN_PARQUET_BROTLI = 4,
    CN_PARQUET_LZ4 = 5, /* with Hadoop's framing, mostly */
    CN_PARQUET_ZSTD = 6,
    CN_PARQUET_LZ4_RAW = 7,
} cn_parquet_codec;

typedef enum {
    CN_PARQUET_DATA_PAGE = 0,
    CN_PARQUET_INDEX_PAGE = 1,
    CN_PARQUET_DICTIONARY_PAGE = 2,
    CN_PARQUET_DATA_PAGE_V2 = 3,
} cn_parquet_page_type;

/* Field ids in the ColumnOrder union. */
typedef enum { CN_PARQUET_TYPE_ORDER = 1, CN_PARQUET_IEEE_754_TOTAL_ORDER = 2 } cn_parquet_column_order;

typedef enum {
    CN_PARQUET_UNORDERED = 0,
    CN_PARQUET_ASCENDING = 1,
    CN_PARQUET_DESCENDING = 2,
} cn_parquet_boundary_order;

#endif
