"""The files that fit a pattern."""

import asyncio
import glob
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, tzinfo
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path, PurePath

from intents import limits
from intents.errors import PermanentError
from intents.files import FileEntry, ListFiles, Listing
from intents.wording import clip
from runtime.channels import attached
from runtime.connectors.files.folder import confined, disk_faults
from runtime.processor.work import Step


async def find(intent: ListFiles, step: Step) -> Listing:
    work, zone = step.work, step.now.tzinfo
    found = await asyncio.to_thread(_in_folder, work.services.home.files, intent.pattern, zone)
    entries = {each.path: each for each in found}
    for file in await attached.files(work.services.store, work.origin):
        if file.size and fnmatchcase(file.name, _in_any_case(intent.pattern.removeprefix("**/"))):
            sent = datetime.fromtimestamp(file.at_ms // 1000, zone)
            entries[file.name] = FileEntry(path=file.name, name=file.name, size=file.size, modified=sent)
    files = [entries[path] for path in sorted(entries)[: limits.EACH_ITEMS]]
    return Listing(files=files, unread=f"Only {len(files):,} files are listed." if len(files) < len(entries) else "")


def _in_folder(folder: Path, pattern: str, zone: tzinfo | None) -> list[FileEntry]:
    if PurePath(pattern).is_absolute() or ".." in PurePath(pattern).parts:
        raise PermanentError(f"'{clip(pattern, 200)}' is outside the files folder.")
    with disk_faults(pattern):
        if (named := confined(folder, pattern)).is_dir():
            pattern = str(PurePath(glob.escape(pattern), "*"))
        elif named.is_file():
            pattern = glob.escape(pattern)
        elif pattern.endswith("**"):
            pattern += "/*"
        if any("**" in part and part != "**" for part in PurePath(pattern).parts):  # Python 3.13 would read it as *
            raise PermanentError("In a pattern, ** stands alone between slashes, as in **/*.pdf.")
        return list(islice(_entries(folder, _in_any_case(pattern), zone), limits.EACH_ITEMS + 1))


def _entries(folder: Path, pattern: str, zone: tzinfo | None) -> Iterator[FileEntry]:
    for path in folder.glob(pattern):
        shown = path.relative_to(folder)
        with suppress(PermanentError, FileNotFoundError):  # a link that leads out, or a file that has just gone
            if not any(part.startswith(".") for part in shown.parts) and confined(folder, str(shown)).is_file():
                facts, text = path.stat(), str(shown).encode(errors="replace").decode()
                modified = datetime.fromtimestamp(int(facts.st_mtime), zone)
                yield FileEntry(path=text, name=PurePath(text).name, size=facts.st_size, modified=modified)


def _in_any_case(pattern: str) -> str:
    """So that *.pdf finds SCAN.PDF."""
    return re.sub(r"(\[.+?\])|[A-Za-z]", lambda found: found[1] or f"[{found[0].lower()}{found[0].upper()}]", pattern)
