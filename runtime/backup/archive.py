"""The backup file: a gzipped tar of `backup.json`, then `store/N.jsonl`, then `home/PATH`.

A line of the store is one `Part`. Bytes that are not UTF-8 are written as the escapes \\udc80 to \\udcff.
"""

import gzip
import io
import json
import os
import tarfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple

from pydantic import BaseModel

from runtime.backup.server import PREFIXES
from runtime.backup.values import Part
from runtime.home import SetupError
from workers.format import FORMAT

_MANIFEST = "backup.json"
_MEMBER_BYTES = 2**20


class Manifest(BaseModel):
    format: int
    """Of the stored data, and of this file."""
    intentd: str
    at: int
    """When it was made, in milliseconds."""
    keys: int


class HomeFile(NamedTuple):
    name: str
    mode: int
    modified: float
    content: IO[bytes]


class Writer:
    def __init__(self, tar: tarfile.TarFile) -> None:
        self._tar = tar

    def add_store(self, manifest: Manifest, lines: Iterable[str]) -> None:
        self._add_bytes(_MANIFEST, manifest.model_dump_json(indent=2).encode())
        waiting, number = bytearray(), 0
        for line in lines:
            waiting += f"{line}\n".encode()
            if len(waiting) >= _MEMBER_BYTES:
                self._add_bytes(f"store/{number}.jsonl", waiting)
                waiting, number = bytearray(), number + 1
        self._add_bytes(f"store/{number}.jsonl", waiting)

    def add_file(self, name: str, file: IO[bytes]) -> None:
        status, member = os.fstat(file.fileno()), tarfile.TarInfo(f"home/{name}")
        member.size, member.mode, member.mtime = status.st_size, status.st_mode & 0o777, int(status.st_mtime)
        self._tar.addfile(member, file)

    def _add_bytes(self, name: str, data: bytes | bytearray) -> None:
        member = tarfile.TarInfo(name)
        member.size, member.mode = len(data), 0o600
        self._tar.addfile(member, io.BytesIO(data))


@contextmanager
def writing(file: IO[bytes]) -> Iterator[Writer]:
    with gzip.GzipFile("", "wb", 6, file) as packed, tarfile.open(fileobj=packed, mode="w|") as tar:
        yield Writer(tar)


def contents(file: IO[bytes]) -> Iterator[Manifest | Part | HomeFile]:
    """The checksum is at the end, so nothing is known to be sound until all has been read."""
    file.seek(0)
    with refusing_damage(), gzip.GzipFile(fileobj=file) as packed, tarfile.open(fileobj=packed, mode="r|") as tar:
        for number, member in enumerate(tar):
            content = tar.extractfile(member) if member.isfile() else None
            if content is None or (member.name == _MANIFEST) != (number == 0):
                raise ValueError(f"{member.name!r} does not belong there")
            if number == 0:
                yield _manifest(content)
            elif member.name.startswith("store/"):
                yield from map(_part, content)
            elif member.name.startswith("home/"):
                yield HomeFile(member.name.removeprefix("home/"), member.mode & 0o777, member.mtime, content)
            else:
                raise ValueError(f"{member.name!r} does not belong there")
        while packed.read(_MEMBER_BYTES):
            pass


@contextmanager
def refusing_damage() -> Iterator[None]:
    try:
        yield
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, ValueError, LookupError, TypeError) as error:
        cause = str(error).partition("\n")[0]
        raise SetupError(f"The file is damaged, cut off, or no backup of intentd's ({cause}).") from None


def _manifest(content: IO[bytes]) -> Manifest:
    fields = json.load(content)
    if fields["format"] > FORMAT:
        raise SetupError(
            f"This backup was made by a newer intentd (format {fields['format']}; this version reads format "
            f"{FORMAT}). Upgrade intentd."
        )
    return Manifest.model_validate(fields)


def _part(line: bytes) -> Part:
    part = Part(*json.loads(line))
    if not (str(part.key).startswith(PREFIXES) and part.items and part.writing()):
        raise ValueError(f"the key {part.key!r} does not belong there")
    return part
