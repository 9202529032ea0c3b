"""The time that zstd alone needs for the pages of Parquet or ORC files, on one thread, with Cenote's library."""

import ctypes
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow.parquet

FRAME_MAGIC = b"\x28\xb5\x2f\xfd"
LARGEST_PAGE_BYTES = 64 << 20
LEVEL = 1

zstd = ctypes.CDLL("libzstd.so.1")
pointer, size = ctypes.c_void_p, ctypes.c_size_t
zstd.ZSTD_createCCtx.restype = zstd.ZSTD_createDCtx.restype = pointer
zstd.ZSTD_findFrameCompressedSize.restype = zstd.ZSTD_decompressDCtx.restype = size
zstd.ZSTD_findFrameCompressedSize.argtypes = [pointer, size]
zstd.ZSTD_decompressDCtx.argtypes = [pointer, pointer, size, pointer, size]
zstd.ZSTD_compressCCtx.argtypes = [pointer, pointer, size, pointer, size, ctypes.c_int]
zstd.ZSTD_isError.argtypes = [size]
compressor, decompressor = zstd.ZSTD_createCCtx(), zstd.ZSTD_createDCtx()


def frames(data: bytes) -> Iterator[tuple[int, int]]:
    """The address and size of each. A frame says where it ends, so the page headers between them need no parsing."""
    start = ctypes.cast(ctypes.c_char_p(data), pointer).value or 0
    at = data.find(FRAME_MAGIC)
    while at >= 0:
        length = zstd.ZSTD_findFrameCompressedSize(start + at, len(data) - at)
        if zstd.ZSTD_isError(length):
            length = 1
        else:
            yield start + at, length
        at = data.find(FRAME_MAGIC, at + length)


def stored_bytes(file: str, columns: tuple[str, ...]) -> bytes:
    data = Path(file).read_bytes()
    if not columns:
        return data
    footer = pyarrow.parquet.read_metadata(file)
    chunks = (footer.row_group(g).column(c) for g in range(footer.num_row_groups) for c in range(footer.num_columns))
    spans = (
        (chunk.dictionary_page_offset or chunk.data_page_offset, chunk.total_compressed_size)
        for chunk in chunks
        if chunk.path_in_schema in columns
    )
    return b"".join(data[start : start + length] for start, length in spans)


def codec_seconds(work: str, files: Iterable[str], columns: tuple[str, ...] = ()) -> float:
    """`work` is "decompress" or "compress". With no columns, all count."""
    plain, packed = ctypes.create_string_buffer(LARGEST_PAGE_BYTES), ctypes.create_string_buffer(LARGEST_PAGE_BYTES)
    seconds = 0.0
    for file in files:
        data = stored_bytes(file, columns)
        for address, length in frames(data):
            start = time.perf_counter()
            plain_bytes = zstd.ZSTD_decompressDCtx(decompressor, plain, len(plain), address, length)
            if work == "compress" and not zstd.ZSTD_isError(plain_bytes):
                start = time.perf_counter()
                zstd.ZSTD_compressCCtx(compressor, packed, len(packed), plain, plain_bytes, LEVEL)
            seconds += time.perf_counter() - start
    return seconds
