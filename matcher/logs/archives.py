"""Open archives and compressed files, within limits. The format is told by the first bytes."""

import bz2
import gzip
import io
import lzma
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, Any

MIB = 1 << 20
_MOST_FILES = 10_000
_MOST_LEVELS = 4
_COMPRESSED: dict[bytes, Any] = {b"\x1f\x8b\x08": gzip, b"BZh": bz2, b"\xfd7zXZ\0": lzma}
_ZIP, _ZIP_ENTRY = b"PK\3\4", b"PK\1\2"
_NO_READER = (b"\x28\xb5\x2f\xfd", b"\x04\x22\x4d\x18", b"7z\xbc\xaf\x27\x1c", b"Rar!\x1a\x07")
"""Zstandard, LZ4, 7z and RAR."""
_DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError)


class NotOpened(Exception):
    """An archive was not read to its end. The message gives the reason."""


class Unpacker:
    """Opens any number of files. The limits are for all of them together."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self._bytes = self._files = 0

    def files_in(self, file: IO[bytes], level: int = 0) -> Iterator[IO[bytes]]:
        """The file itself, then each file that is packed in it. Raises NotOpened."""
        yield file
        try:
            for member in _members(file):
                self._files += 1
                if level >= _MOST_LEVELS or self._files > _MOST_FILES:
                    raise NotOpened("it holds too many files, or archives within archives")
                with tempfile.TemporaryFile() as copy:
                    self._copy(member, copy)
                    yield from self.files_in(copy, level + 1)
        except (*_DAMAGE, zipfile.BadZipFile, tarfile.TarError):
            raise NotOpened("it is damaged or encrypted") from None

    def _copy(self, member: IO[bytes], copy: IO[bytes]) -> None:
        for piece in pieces(member):
            self._bytes += len(piece)
            if self._bytes > self._most_bytes:
                raise NotOpened(f"the files expand to more than {self._most_bytes // MIB} MB")
            copy.write(piece)


def pieces(file: IO[bytes]) -> Iterator[bytes]:
    """The whole file from its start, a megabyte at a time."""
    file.seek(0)
    return iter(lambda: file.read(MIB), b"")


def _members(file: IO[bytes]) -> Iterator[IO[bytes]]:
    head = next(pieces(file), b"")
    file.seek(0)
    if head.startswith(_NO_READER):
        raise NotOpened("only zip, tar, gzip, bzip2 and xz can be opened")
    if head.startswith(_ZIP):
        yield from _zip_members(file)
    elif head[257:263] in (b"ustar\0", b"ustar "):
        with tarfile.open(fileobj=file, mode="r:") as tar:
            # A link, a folder or a device gives an empty file, so that it counts too.
            yield from ((each.isfile() and tar.extractfile(each)) or io.BytesIO() for each in tar)
    for mark, module in _COMPRESSED.items():
        if head.startswith(mark):
            with module.open(file) as unpacked:
                yield unpacked


def _zip_members(file: IO[bytes]) -> Iterator[IO[bytes]]:
    # ZipFile reads its whole directory into memory, so count the entries first.
    if sum(piece.count(_ZIP_ENTRY) for piece in pieces(file)) > _MOST_FILES:
        raise NotOpened("it holds too many files")
    with zipfile.ZipFile(file) as archive:
        for entry in archive.infolist():
            # With any other method, ZipFile puts no bound on what one read expands to.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise NotOpened("it uses a zip method other than Deflate")
            with archive.open(entry) as member:
                yield member
