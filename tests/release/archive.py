"""A folder as one small file. Git keeps neither times nor extended attributes, and the gateway's records need both."""

import io
import os
import struct
import tarfile

ATTRIBUTE = "user.cenote"


def pack(folder, archive):
    with tarfile.open(archive, "x:xz", format=tarfile.PAX_FORMAT) as packed:
        # Files of a kind are packed together, which makes them smaller.
        for path in sorted(folder.rglob("*"), key=lambda path: (path.is_file(), path.name[:8], path)):
            entry, status = tarfile.TarInfo(str(path.relative_to(folder))), path.stat()
            content = path.read_bytes() if path.is_file() else b""
            entry.type = tarfile.REGTYPE if path.is_file() else tarfile.DIRTYPE
            entry.mode, entry.size = status.st_mode & 0o777, len(content)
            if ATTRIBUTE in os.listxattr(path):
                entry.pax_headers = {"record": os.getxattr(path, ATTRIBUTE).hex(), "ns": str(status.st_mtime_ns)}
            packed.addfile(entry, io.BytesIO(content))


def unpack(archive, folder, only):
    """The top folder `only`, as if it had never moved: a gateway's record names its file's inode, in bytes 4 to 7."""
    with tarfile.open(archive) as packed:
        for entry in packed:
            path = folder / entry.name
            if entry.name.split("/")[0] != only:
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            if entry.isdir():
                path.mkdir(exist_ok=True)
            else:
                path.write_bytes(packed.extractfile(entry).read())
            path.chmod(entry.mode)
            if "record" in entry.pax_headers:
                record = bytearray.fromhex(entry.pax_headers["record"])
                struct.pack_into("=I", record, 4, path.stat().st_ino % 2**32)
                os.setxattr(path, ATTRIBUTE, record)
                os.utime(path, ns=(int(entry.pax_headers["ns"]),) * 2)
    return folder / only
