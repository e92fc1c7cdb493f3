"""What `intentd backup`, `restore`, `users export` and `users erase` do and say."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from sqlite3 import OperationalError

import typer

from intents.wording import count
from runtime.backup import belongings, erasing, exporting, home_files, private_file, restoring, saving
from runtime.backup.belongings import Holding
from runtime.backup.server import Server, opened
from runtime.channels.users import OWNER
from runtime.cli.terminal import harmless, say
from runtime.home import Home, SetupError
from runtime.settings import load_settings
from workers.connection import without_password


def backup(home: Home, file: Path | None, replace: bool) -> None:
    settings, path = load_settings(home), _target(home, file, "intentd-{}.tar.gz", replace)

    async def save() -> saving.Saved:
        async with opened(home, settings) as server:
            return await saving.save(home, server, path)

    with _disk_faults("No backup was written"):
        saved = asyncio.run(save())
    say(f"✓ Saved {count(saved.keys, 'key')} and {count(saved.files, 'file')} in {path}. It holds your secrets.")
    for name in saved.left_out:
        say(f"Left out, as it is a link or a special file: {name}")


def restore(home: Home, file: Path, replace: bool, keep_expired: bool) -> None:
    settings = load_settings(home)
    with _disk_faults("The backup was not restored"), file.open("rb") as saved:
        done = asyncio.run(restoring.restore(home, settings, saved, replace=replace, keep_expired=keep_expired))
    made = datetime.fromtimestamp(done.manifest.at / 1000, UTC)
    server = without_password(settings.redis_url.get_secret_value()) if settings.redis_url else "the embedded server"
    say(
        f"✓ Restored the backup of {made:%Y-%m-%d %H:%M} UTC: {count(done.manifest.keys, 'key')} into {server}, "
        f"and {count(done.files, 'file')} into {home.path}."
    )
    if done.unfinished_runs:
        say(
            f"It has {count(done.unfinished_runs, 'unfinished run')}. What was done after the backup will be done "
            "again. To look first: `intentd up --no-worker`, then `intentd runs`."
        )


def export(home: Home, name: str, file: Path | None, replace: bool) -> None:
    stem = re.sub(r"[^\w-]+", "-", name)[:60]
    settings, path = load_settings(home), _target(home, file, f"intentd-{stem}-{{}}.zip", replace)

    async def write() -> list[str]:
        async with opened(home, settings) as server:
            _, ids = await belongings.ids_of(server, name)
            holdings = await _holdings(server, name, ids)
            with private_file.written(path) as written:
                return await exporting.export(server, holdings, written)

    with _disk_faults("No export was written"):
        names = asyncio.run(write())
    say(f"✓ Exported {name} to {path}: {', '.join(dict.fromkeys(re.split('[./]', each)[0] for each in names))}.")


def erase(home: Home, name: str, yes: bool) -> None:
    settings = load_settings(home)

    async def survey() -> tuple[str, set[str], list[Holding]]:
        async with opened(home, settings) as server:
            user, ids = await belongings.ids_of(server, name)
            if user == OWNER:
                raise SetupError(f"{name} is the owner, who cannot be erased: the installation is theirs.")
            try:
                return user, ids, await _holdings(server, name, ids)
            except SetupError:
                if not settings.redis_url:  # an erasure may have broken off just before this last step
                    await erasing.rewrite_data_files(server)
                raise

    async def remove(user: str, ids: set[str]) -> list[str]:
        async with opened(home, settings) as server:
            kept = await erasing.erase(server, settings, user, ids)
            if not settings.redis_url:
                await erasing.rewrite_data_files(server)
            return kept

    user, ids, holdings = asyncio.run(survey())
    subjects = ", ".join(sorted({each.kind.exported for each in holdings} - {"", "blobs"})) or "only traces"
    if not (yes or _is_confirmed(f"{name} ({user}) has: {subjects}.\nStop their work and erase it all, for good?")):
        raise SetupError("Nothing was erased.")
    kept = asyncio.run(remove(user, ids))
    say(f"✓ Erased {name}.")
    if kept:
        say(f"Other people's agents use {count(len(kept), 'agent')} of theirs, kept with no author: {', '.join(kept)}")
    files = "the server's own files until it rewrites them, " if settings.redis_url else ""
    say(f"Not reached: backups, logs, {files}the files folder, the settings, and what others said or were sent.")


async def _holdings(server: Server, name: str, ids: set[str]) -> list[Holding]:
    if found := await belongings.holdings(server, await belongings.person_with(server, ids), with_echoes=False):
        return found
    raise await belongings.nothing_found(server, name)


def _is_confirmed(question: str) -> bool:
    try:
        return typer.confirm(harmless(question))
    except typer.Abort:
        return False


def _target(home: Home, given: Path | None, usual: str, replace: bool) -> Path:
    path = given or Path()
    if path.is_dir():
        path /= usual.format(f"{datetime.now(UTC):%Y%m%d-%H%M%S}")
    if not path.parent.is_dir():
        raise SetupError(f"There is no folder {path.parent}.")
    if path.exists() and not (replace and path.is_file()):
        raise SetupError(f"{path} exists. Name another file{', or add --replace' if path.is_file() else ''}.")
    if home_files.holds(home, path):
        raise SetupError(f"{path} is among the home's own files, which roles and users may read. Name another place.")
    return path


@contextmanager
def _disk_faults(outcome: str) -> Iterator[None]:
    try:
        yield
    except (OSError, OperationalError) as error:
        raise SetupError(f"{outcome}: {error}") from None
