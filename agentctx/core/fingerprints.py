"""Numbers that stand in for ids."""

from _blake2 import blake2b  # It is hashlib's, without the 3 ms of loading OpenSSL.
from zlib import adler32, crc32


def fingerprint(text: str) -> int:
    """Return a 64-bit stand-in for an id, which SQLite stores and compares quickly."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)


def local_id(text: str) -> int:
    """Return a cheaper stand-in, for ids that need to differ only within one thread."""
    data = text.encode()
    return crc32(data) ^ adler32(data) << 31
