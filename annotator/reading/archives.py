"""One zip: the names of its members as their owners wrote them, and their bytes."""

import struct
import threading
import zipfile
import zlib
from typing import IO

from annotator import limits
from annotator.errors import Refusal

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_LOCAL_HEADER = struct.Struct(
    "<26xHH"
)  # Ends with the lengths of the name and the extra field that follow it.
_UNICODE_PATH = b"up"  # The extra field in which some packers repeat a name in UTF-8.


class Archive:
    def __init__(self, file: IO[bytes], name: str, encoding: str | None) -> None:
        self._file, self._name, self._encoding = file, name, encoding
        self._lock = threading.Lock()

    def members(self) -> list[tuple[str, zipfile.ZipInfo]]:
        try:
            self._check_directory()
            with zipfile.ZipFile(self._file) as directory:
                members = directory.infolist()
        except (zipfile.BadZipFile, NotImplementedError, OSError, OverflowError, ValueError, struct.error):
            raise Refusal(f"{self._name} is damaged or is not a zip. Pack it again.") from None
        return [(self._path(member), member) for member in members]

    def read(self, member: zipfile.ZipInfo) -> bytes:
        """A member's bytes. `ZipFile.read` takes five times as long over a small file."""
        if member.flag_bits & _ENCRYPTED:
            raise Refusal(f"{self._name} has a password. Pack it again without one.")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Refusal(
                f"{self._name} uses an unusual compression. Pack it again with the usual one, Deflate."
            )
        try:
            with self._lock:
                self._file.seek(member.header_offset)
                self._file.seek(sum(_LOCAL_HEADER.unpack(self._file.read(_LOCAL_HEADER.size))), 1)
                data = self._file.read(min(member.compress_size, 2 * member.file_size + 1024))
            if member.compress_type == zipfile.ZIP_DEFLATED:
                # The directory may lie about the size, so unpack no more than it admits to.
                data = zlib.decompressobj(-zlib.MAX_WBITS).decompress(data, member.file_size + 1)
            if len(data) == member.file_size and zlib.crc32(data) == member.CRC:
                return data
        except (OSError, OverflowError, ValueError, struct.error, zlib.error):
            pass
        raise Refusal(f"{self._path(member)} is damaged in {self._name}. Pack the zip again.")

    def _check_directory(self) -> None:
        """Refuse a directory of too many members before `ZipFile` builds an object for each of them."""
        end = zipfile._EndRecData(self._file)  # type: ignore[attr-defined]
        if end and (end[4] > limits.FILES or end[5] > limits.FILES * 256):  # Its members, and its bytes.
            raise Refusal(f"{self._name} has more than {limits.FILES:,} files, the limit. Send fewer.")

    def _path(self, member: zipfile.ZipInfo) -> str:
        path = member.orig_filename
        if not (member.flag_bits & _UTF8_NAME or path.isascii()):
            path = self._decode(path.encode("cp437"), member.extra) or path
        return path.replace("\\", "/").replace("\0", "")

    def _decode(self, name: bytes, extra: bytes) -> str | None:
        """macOS writes UTF-8 without saying so. Windows writes a code page that only its user knows."""
        while len(extra) >= 4:
            end = 4 + int.from_bytes(extra[2:4], "little")
            if extra[:2] == _UNICODE_PATH and extra[5:9] == zlib.crc32(name).to_bytes(4, "little"):
                name = extra[9:end]
            extra = extra[end:]
        for encoding in ("utf-8", self._encoding or "cp437"):
            try:
                return name.decode(encoding)
            except UnicodeError:
                continue
        return None
