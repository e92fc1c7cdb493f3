"""Where each user's elements were found before, by site, page and description."""

import re
from base64 import b64encode
from urllib.parse import urlsplit

from intents import limits
from intents.base import Value
from intents.browser.actions import How
from runtime.ids import short_id
from workers.changes import Change, command
from workers.store import Store

_VARYING = re.compile(r"[^/]*\d[^/]*")
_ARTICLES = frozenset(("the", "a", "an"))


class Hint(Value):
    id: str
    page: str
    description: str
    label: str
    """Its role and name, as the page had them. Empty where those do not single it out."""
    role: str = ""
    selector: str = ""
    picture: str = ""
    """A PNG, in base 64."""
    how: How
    at: int

    def with_picture(self, png: bytes) -> "Hint":
        return self.model_copy(update={"picture": b64encode(png).decode()})


def page_key(address: str) -> str:
    """`/orders/17` and `/orders/18` are one page."""
    parts = urlsplit(address)
    return parts.netloc.rpartition("@")[2] + _VARYING.sub("*", parts.path)


def plainly(description: str) -> str:
    return " ".join(word for word in re.findall(r"[^\s\"'“”.]+", description.casefold()) if word not in _ARTICLES)


def hint_id(address: str, description: str) -> str:
    return short_id(page_key(address), plainly(description), length=16)


class Hints:
    def __init__(self, store: Store, user: str) -> None:
        self._store = store
        self._key = f"intentd:elements:{user}"
        self._order = f"{self._key}:order"

    async def get(self, wanted: str) -> Hint | None:
        text = await self._store.read("HGET", self._key, wanted)
        return None if text is None else Hint.model_validate_json(text)

    async def latest(self, offset: int, limit: int) -> tuple[list[Hint], int]:
        ids = await self._store.read("ZRANGE", self._order, offset, offset + limit - 1, "REV")
        found = await self._store.read("HMGET", self._key, *ids) if ids else []
        return [Hint.model_validate_json(each) for each in found if each], await self._store.read("ZCARD", self._order)

    async def keeping(self, hint: Hint) -> list[Change]:
        """At the limit the oldest give way, as they can be found again."""
        oldest = await self._store.read("ZRANGE", self._order, 0, -limits.REMEMBERED_ELEMENTS)
        return [
            *(change for each in oldest for change in self.dropping(each)),
            command("HSET", self._key, hint.id, hint.model_dump_json(exclude_defaults=True)),
            command("ZADD", self._order, hint.at, hint.id),
        ]

    def dropping(self, wanted: str) -> list[Change]:
        return [command("HDEL", self._key, wanted), command("ZREM", self._order, wanted)]
