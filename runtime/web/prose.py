"""The daemon's Markdown as a tree of a few known kinds, so that the console never has to read markup."""

import asyncio
import re
from collections.abc import Iterator
from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from intents import limits
from intents.base import Value
from runtime.processor.reply import TICK
from runtime.web.common import answer, parse_body, read_body
from runtime.web.description import takes

_LONGEST = 50_000
"""Characters. A longer text is shown as it is."""
_RECEIPT = re.compile(rf"^{TICK} (.*(?:\n(?!{TICK} ).+)*)", re.MULTILINE)
_WEB_ADDRESS = re.compile(r"https?://[^/]", re.IGNORECASE)
_KINDS = "paragraph heading blockquote bullet_list list_item table thead tbody tr th td strong em s hr".split()

Node = str | dict[str, Any]


class Texts(Value):
    texts: list[str] = Field(max_length=200)


class Trees(BaseModel):
    trees: list[list[Node]]


def add_routes(router: APIRouter) -> None:
    @router.post("/api/prose", response_model=Trees, openapi_extra=takes(Texts))
    async def parse_prose(request: Request) -> Response:
        """Each text as a list of nodes: strings, and objects with a `kind` and `children`."""
        texts = parse_body(Texts, await read_body(request, limits.MESSAGE_BYTES)).texts
        return answer(Trees(trees=await asyncio.to_thread(lambda: [tree(text) for text in texts])))


def tree(text: str) -> list[Node]:
    """Receipts are cut out first, so that no unclosed fence or quote before one can swallow it."""
    nodes: list[Node] = []
    for index, part in enumerate(_RECEIPT.split(text)):
        parsed = _parsed(part) if len(text) <= _LONGEST else [{"kind": "paragraph", "children": [part.strip("\n")]}]
        if part.strip():
            nodes += [{"kind": "receipt", "children": parsed}] if index % 2 else parsed
    return nodes


def _parsed(text: str) -> list[Node]:
    from markdown_it.tree import SyntaxTreeNode

    from runtime.channels.parser import PARSER

    def inside(parent: SyntaxTreeNode) -> list[Node]:
        return [each for child in parent.children for each in converted(child) if each]

    def converted(node: SyntaxTreeNode) -> Iterator[Node]:
        match node.type:
            case "text":
                yield node.content
            case "softbreak" | "hardbreak":
                yield "\n"
            case "code_inline" | "fence":
                yield {"kind": node.type, "children": [node.content.removesuffix("\n")]}
            case "ordered_list":
                yield {"kind": node.type, "start": node.attrs.get("start", 1), "children": inside(node)}
            case "link" | "image":
                address = str(node.attrs.get("href") or node.attrs.get("src") or "")
                if _WEB_ADDRESS.match(address):
                    yield {"kind": "link", "address": address, "children": inside(node)}
                else:
                    yield from (*inside(node), f" ({address})" if address else "")
            case kind if kind in _KINDS:
                yield {"kind": kind, "children": inside(node)}
            case _:
                yield from inside(node)

    return inside(SyntaxTreeNode(PARSER.parse(text))) or [{"kind": "paragraph", "children": [text.strip()]}]
