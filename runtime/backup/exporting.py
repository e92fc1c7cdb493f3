"""One person's data as a zip: a JSON file for each subject, and their files."""

import json
import re
from base64 import b64decode
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from runtime.backup.belongings import Holding
from runtime.backup.overheard import without_history
from runtime.backup.server import Server
from runtime.backup.values import Item, items_of, parts_of
from runtime.connections.records import Summary
from runtime.guards.secrecy import without_secrets
from workers.blobs import HANDLE

_WRAPPED_JSON = re.compile(r'\d+ (?=\{)|[ !]?(?=[\[{"])')
"""What stands before the JSON of a record or of a packed value."""


class _Export:
    def __init__(self, server: Server, archive: ZipFile) -> None:
        self._server = server
        self._archive = archive
        self._names: dict[str, str] = {}
        """Of the blobs that are attached files."""
        self._written: set[str] = set()

    async def add_records(self, subject: str, holdings: Sequence[Holding]) -> None:
        with self._archive.open(f"{subject}.json", "w", force_zip64=True) as file:
            for number, holding in enumerate(holdings):
                content = {holding.key.removeprefix("intentd:"): await self._content(holding)}
                text = json.dumps(content, indent=2, ensure_ascii=False)[1:-2]
                file.write((("," if number else "{") + text).encode(errors="replace"))
            file.write(b"\n}\n")

    async def add_blobs(self, holding: Holding) -> None:
        async for digest, text in items_of(self._server, holding.key):
            if text.startswith(("{", "[", '"')):
                self._add_file(f"{digest}.json", without_secrets(text).encode())
            else:
                self._add_file(f"{digest}-{self._names[digest]}" if digest in self._names else digest, b64decode(text))

    async def add_sent_file(self, holding: Holding) -> None:
        async for stored, _ in items_of(self._server, holding.key):
            name, _, data = stored.rpartition("\n")
            self._add_file(f"{holding.key.rpartition(':')[2]}-{name}", b64decode(data))

    def _add_file(self, name: str, data: bytes) -> None:
        if (name := re.sub(r"[^\w. -]", "_", name)[:120]) not in self._written:
            self._written.add(name)
            self._archive.writestr(f"files/{name}", data)

    async def _content(self, holding: Holding) -> Any:
        parts = holding.items or [part async for part in parts_of(self._server, [holding.key])]
        items = [item for part in parts if part.type != "stream-end" for item in part.items]
        match parts[0].type if parts else None:
            case "hash" if holding.kind.exported == "connections":
                public = set(Summary.model_fields)
                return {name: {k: v for k, v in self._plain(text).items() if k in public} for name, text in items}
            case "hash" if holding.kind.exported == "journals":
                return without_history({name: self._plain(text) for name, text in sorted(items)})
            case "hash":
                left_out = re.compile(holding.kind.bookkeeping).fullmatch
                return {name: self._plain(text) for name, text in sorted(items) if not left_out(name)}
            case "stream":
                return list(map(self._entry, items))
            case "string":
                return self._plain(items[0][0])
        return [self._plain(text) for text, _ in items]

    def _entry(self, item: Item) -> dict[str, Any]:
        position, fields = item
        at = datetime.fromtimestamp(int(position.partition("-")[0]) / 1000, UTC).isoformat()
        return {"at": at, **(self._plain(fields["e"]) if "e" in fields else self._cleaned(fields))}

    def _plain(self, text: str) -> Any:
        if wrapped := _WRAPPED_JSON.match(text):
            with suppress(ValueError):
                return self._cleaned(json.loads(text[wrapped.end() :]))
        return without_secrets(text)

    def _cleaned(self, value: Any) -> Any:
        if isinstance(value, dict):
            if isinstance(data := value.get("data"), dict) and HANDLE in data and "name" in value:
                self._names[str(data[HANDLE])] = str(value["name"])
            return {name: self._cleaned(part) for name, part in value.items()}
        if isinstance(value, list):
            return list(map(self._cleaned, value))
        return without_secrets(value) if isinstance(value, str) else value


async def export(server: Server, holdings: Sequence[Holding], file: IO[bytes]) -> list[str]:
    """Returns the names in the zip."""
    subjects = defaultdict(list)
    for holding in holdings:
        if holding.kind.exported:
            subjects[holding.kind.exported].append(holding)
    blobs, sent = subjects.pop("blobs", []), subjects.pop("files", [])
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        writer = _Export(server, archive)
        for subject, own in sorted(subjects.items()):
            await writer.add_records(subject, own)
        for holding in blobs:
            await writer.add_blobs(holding)
        for holding in sent:
            await writer.add_sent_file(holding)
        return archive.namelist()
