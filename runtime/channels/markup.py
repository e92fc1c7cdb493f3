"""Reads Markdown once, for every platform. What is not Markdown, raw HTML included, stays text."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from markdown_it.tree import SyntaxTreeNode

from runtime.channels.parser import PARSER

Style = Literal["bold", "italic", "strike", "code", "block", "quote"]

_STYLES: dict[str, Style] = {"strong": "bold", "heading": "bold", "em": "italic", "s": "strike", "blockquote": "quote"}
_RULE = "\N{EM DASH}" * 3


class Span(NamedTuple):
    """Text as the reader is to see it, with nothing escaped."""

    text: str
    styles: frozenset[Style] = frozenset()
    link: str = ""
    language: str = ""
    """Of a code block."""


def spans(markdown: str) -> list[Span]:
    """For a platform with no lists, headings or tables: they become bullets, bold lines and aligned code blocks."""
    merged: list[Span] = []
    for span in _blocks(SyntaxTreeNode(PARSER.parse(markdown)).children, frozenset(), "", "\n\n"):
        if merged and merged[-1][1:] == span[1:] and "block" not in span.styles:
            merged[-1] = span._replace(text=merged[-1].text + span.text)
        elif span.text:
            merged.append(span)
    # Some text, such as a lone "#", renders as nothing, and no platform takes an empty message.
    return merged if any(span.text.strip() for span in merged) else [Span(markdown.strip() or "…")]


def plain_text(markdown: str) -> str:
    return _spelled_out(spans(markdown))


def _spelled_out(found: Iterable[Span]) -> str:
    return "".join(each.text + (f" ({each.link})" if each.link not in ("", each.text) else "") for each in found)


def _blocks(nodes: Sequence[SyntaxTreeNode], styles: frozenset[Style], indent: str, gap: str) -> Iterator[Span]:
    for index, node in enumerate(nodes):
        if index:
            yield Span(gap + indent, styles)
        yield from _block(node, styles | {_STYLES[node.type]} if node.type in _STYLES else styles, indent)


def _block(node: SyntaxTreeNode, styles: frozenset[Style], indent: str) -> Iterator[Span]:
    match node.type:
        case "fence":
            yield Span(
                node.content.removesuffix("\n"), frozenset({"block"}), language=node.info.strip().partition(" ")[0]
            )
        case "table":
            yield Span(_table(node), frozenset({"block"}))
        case "hr":
            yield Span(_RULE, styles)
        case "bullet_list" | "ordered_list":
            for index, item in enumerate(node.children):
                marker = f"{item.info}. " if node.type == "ordered_list" else "• "
                yield Span(("\n" + indent if index else "") + marker, styles)
                yield from _blocks(item.children, styles, indent + "  ", "\n")
        case "blockquote":
            yield from _blocks(node.children, styles, indent, "\n\n")
        case _:
            yield from _inline(node, styles, "", indent)


def _inline(parent: SyntaxTreeNode, styles: frozenset[Style], link: str, indent: str) -> Iterator[Span]:
    for node in parent.children:
        if node.type == "text":
            yield Span(node.content, styles, link)
        elif node.type == "code_inline":
            yield Span(node.content, styles | {"code"}, link)
        elif node.type in ("softbreak", "hardbreak"):
            yield Span("\n" + indent, styles, link)
        else:
            target = str(node.attrs.get("href") or node.attrs.get("src") or link)
            inner = list(
                _inline(node, styles | {_STYLES[node.type]} if node.type in _STYLES else styles, target, indent)
            )
            yield from inner if any(each.text for each in inner) else [Span(target, styles, target)]


def _table(table: SyntaxTreeNode) -> str:
    rows = [
        [_spelled_out(_inline(cell, frozenset(), "", "")) for cell in row.children]
        for part in table.children
        for row in part.children
    ]
    widths = [min(max(map(len, column)), 40) for column in zip(*rows, strict=True)]
    lines = [" | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows]
    return "\n".join([lines[0], "-|-".join("-" * width for width in widths), *lines[1:]])
