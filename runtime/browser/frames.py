"""A tab's accessibility tree, less what a person could not read. That is asked of each frame, and changes none."""

import asyncio
import json
from collections.abc import Iterable, Iterator
from importlib.resources import files
from typing import Any

from playwright.async_api import Error, Frame, FrameLocator
from playwright.async_api import Page as Tab

from intents.browser.concealing import Password, spans_of, without_passwords, without_the_transparent
from intents.browser.page import Node

_PASSWORDS = (
    "input[type=password]",
    "fields => fields.map(({value}) => [value, document.documentElement.innerText.includes(value)])",
)
_SIGHT = (":root", (files("runtime.browser") / "sight.js").read_text("utf-8"))


async def readable_tree(tab: Tab) -> list[Node]:
    # Passwords are looked for twice, as a frame may load or leave meanwhile. A lazy one would never answer.
    loaded = [frame for frame in tab.frames if frame.parent_frame and frame.url]
    tree, early = await asyncio.gather(tab.aria_snapshot_json(mode="ai", boxes=True), _ask(tab, loaded, *_PASSWORDS))
    entered = list(_frames_in(tree, tab))
    late, sights = await asyncio.gather(_ask(tab, entered, *_PASSWORDS), _ask(tab, entered, *_SIGHT))
    passwords = {Password(" ".join(value.split()), is_also_text) for value, is_also_text in early + late}

    def conceal() -> list[Node]:
        spans = spans_of(map(json.loads, sights))
        return [without_the_transparent(without_passwords(each, passwords), spans) for each in tree]

    return await asyncio.to_thread(conceal)


def _frames_in(nodes: Iterable[Node], tab: Tab) -> Iterator[FrameLocator]:
    for node in nodes:
        if isinstance(node, dict) and "children" in node:
            if node["role"] == "iframe" and "ref" in node:
                yield tab.locator(f"aria-ref={node['ref']}").content_frame
            yield from _frames_in(node["children"], tab)


async def _ask(tab: Tab, inner: Iterable[Frame | FrameLocator], selector: str, script: str) -> list[Any]:
    async def ask(frame: Tab | Frame | FrameLocator) -> Any:
        try:
            return await frame.locator(selector).evaluate_all(script)
        except Error:  # an inner frame may go at any time
            if frame is tab:
                raise
            return []

    return [each for found in await asyncio.gather(ask(tab), *map(ask, inner)) for each in found]
