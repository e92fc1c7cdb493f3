"""Makes a backup."""

import tempfile
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from runtime.backup import archive, home_files, private_file, snapshot
from runtime.backup.server import Server
from runtime.home import Home
from workers.format import FORMAT_KEY


class Saved(NamedTuple):
    keys: int
    files: int
    left_out: list[str]


async def save(home: Home, server: Server, path: Path) -> Saved:
    """The store goes first, so that every file which it says was written is there."""
    stored_format = int(await server.call("GET", FORMAT_KEY))
    with (
        private_file.written(path) as file,
        archive.writing(file) as writer,
        tempfile.TemporaryDirectory(dir=path.parent, prefix=".intentd-") as scratch,
    ):
        async with snapshot.taken(server, Path(scratch, "store")) as copy:
            now, keys = await server.store.now(), copy.size()
            manifest = archive.Manifest(format=stored_format, intentd=version("intentd"), at=now, keys=keys)
            writer.add_store(manifest, copy.lines())
        return Saved(keys, *_add_files(home, writer))


def _add_files(home: Home, writer: archive.Writer) -> tuple[int, list[str]]:
    added, left_out = 0, []
    for path, is_kept in home_files.listed(home):
        name = str(path.relative_to(home.path))
        if not is_kept:
            left_out.append(name)
            continue
        with suppress(FileNotFoundError), path.open("rb") as file:  # it may have been removed just now
            writer.add_file(name, file)
            added += 1
    return added, left_out
