"""Files on their way to a conversation."""

import mimetypes
from base64 import b64decode, b64encode

from runtime.channels.interface import File
from workers.changes import Change, command
from workers.store import Store


def keeping(file: str, name: str, data: bytes, conversation: str, retention_ms: int) -> list[Change]:
    return [
        command("SET", _key(file), f"{name}\n{b64encode(data).decode()}", "PX", retention_ms),
        command("SET", _place_key(file), conversation, "PX", retention_ms),
    ]


async def conversation_of(store: Store, file: str) -> str:
    return await store.read("GET", _place_key(file)) or ""


async def load(store: Store, file: str) -> File | None:
    if (stored := await store.read("GET", _key(file))) is None:
        return None
    name, _, data = stored.partition("\n")
    return File(name, mimetypes.guess_type(name)[0] or "application/octet-stream", b64decode(data))


def _key(file: str) -> str:
    return f"intentd:file:{file}"


def _place_key(file: str) -> str:
    return f"intentd:file-in:{file}"
