"""Restores a backup. The file is read twice: first to find every reason to refuse it, and then to write it out."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import file_digest
from io import BufferedReader, BytesIO
from pathlib import Path
from typing import IO, NamedTuple, cast

from intents.wording import count
from runtime.backup import archive, home_files, kinds, private_file
from runtime.backup.archive import HomeFile, Manifest
from runtime.backup.server import Command, Server, opened
from runtime.backup.values import Part
from runtime.home import Home, SetupError
from runtime.settings import Settings
from workers.format import FORMAT_KEY, UNFINISHED

_COMMANDS_AT_ONCE = 500
_BYTES_AT_ONCE = 2**20
_REPLACE = "Add --replace to put the backup in its place."


class Restored(NamedTuple):
    manifest: Manifest
    files: int
    unfinished_runs: int


async def restore(home: Home, settings: Settings, file: IO[bytes], *, replace: bool, keep_expired: bool) -> Restored:
    manifest, clashes = _examined(home, file)
    async with opened(home, settings, to_restore=True) as server:
        with _alone_in(home):
            await _refuse_if_in_use(server)
            if not replace:
                await _refuse_to_overwrite(home, server, clashes)
            await server.call("SET", FORMAT_KEY, UNFINISHED)
            async for keys in server.keys():
                await server.each([("UNLINK", key) for key in keys if key != FORMAT_KEY])
            delay_ms = max(await server.store.now() - manifest.at, 0) if keep_expired else 0
            files = await _write(home, server, file, delay_ms)
            await server.call("SET", FORMAT_KEY, manifest.format)
            return Restored(manifest, files, await server.call("ZCARD", "intentd:runs:active"))


def _examined(home: Home, file: IO[bytes]) -> tuple[Manifest, list[str]]:
    """With the files that it would overwrite."""
    manifest, clashes, keys, last_key = None, [], 0, None
    with archive.refusing_damage():
        for each in archive.contents(file):
            if isinstance(each, Manifest):
                manifest = each
            elif isinstance(each, Part):
                keys, last_key = keys + (each.key != last_key), each.key
            elif _clashes(home, each):
                clashes.append(each.name)
        if manifest is None or manifest.keys != keys:
            raise ValueError("keys are missing")
    return manifest, clashes


def _clashes(home: Home, saved: HomeFile) -> bool:
    path = home_files.destination(home, saved.name)
    if path.is_dir() or any(map(Path.is_file, path.parents)):
        raise SetupError(f"{path} cannot be written, as a file or folder is in the way. Move that.")
    if saved.name == home.settings.name:
        return home_files.has_other_settings(home, saved.content.read())
    if not path.exists():
        return False
    with path.open("rb") as present:
        digests = {file_digest(cast(BufferedReader, each), "sha256").digest() for each in (present, saved.content)}
    return len(digests) > 1


@contextmanager
def _alone_in(home: Home) -> Iterator[None]:
    """No daemon can start in the home meanwhile."""
    if any(home.is_locked(lock.name) for lock in home.state("").glob("worker-*.lock")) and not home.daemon_is_running():
        raise SetupError(f"A worker is running for {home.path}. Stop it first.")
    if (lock := home.lock("daemon.lock")) is None:
        raise SetupError(f"A daemon is running for {home.path}. Stop it with `intentd down`.")
    with lock:
        yield


async def _refuse_if_in_use(server: Server) -> None:
    """Every daemon and worker listens for signals, wherever it runs."""
    listeners = await server.call(
        "PUBSUB", "NUMSUB", *(server.store.channels + each for each in ("daemons", "workers"))
    )
    if any(listeners[1::2]):
        raise SetupError("A daemon or worker is using the store. Stop them all first, on every machine.")


async def _refuse_to_overwrite(home: Home, server: Server, clashes: list[str]) -> None:
    async for keys in server.keys():
        if any(key != FORMAT_KEY and kinds.is_lasting(key) for key in keys):
            raise SetupError(f"The store already holds data. {_REPLACE}")
    if clashes:
        some = ", ".join(clashes[:5]) + (", ..." if clashes[5:] else "")
        raise SetupError(f"{home.path} has {count(len(clashes), 'file')} with other content: {some}. {_REPLACE}")


async def _write(home: Home, server: Server, file: IO[bytes], delay_ms: int) -> int:
    waiting: list[Command] = []
    size = files = 0
    for each in archive.contents(file):
        if isinstance(each, HomeFile):
            _write_file(home, each)
            files += 1
        elif isinstance(each, Part) and each.key != FORMAT_KEY:
            commands = each.writing(delay_ms)
            waiting += commands
            size += sum(len(str(word)) for command in commands for word in command)
        if len(waiting) >= _COMMANDS_AT_ONCE or size >= _BYTES_AT_ONCE:
            await server.each(waiting)
            waiting, size = [], 0
    await server.each(waiting)
    return files


def _write_file(home: Home, saved: HomeFile) -> None:
    path, is_settings = home_files.destination(home, saved.name), saved.name == home.settings.name
    content = BytesIO(home_files.settings_for(home, saved.content.read())) if is_settings else saved.content
    path.parent.mkdir(parents=True, exist_ok=True)
    with private_file.written(path) as file:
        shutil.copyfileobj(content, file)
    if not is_settings:  # which may have gained a server's password
        path.chmod(saved.mode)
        os.utime(path, (saved.modified, saved.modified))
