"""Takes out of an accessibility tree what a person at the screen could not read."""

from collections.abc import Collection
from typing import NamedTuple

from intents.browser.page import FIELDS, Node

_DOTS = "••••"
_SHORTEST_IN_A_NAME = 4


class Password(NamedTuple):
    value: str
    is_also_text: bool
    """The page says it anyway, as it may if it is "password"."""


def without_passwords(node: Node, passwords: Collection[Password]) -> Node:
    """A field also lends its value to the name of whatever it is a label of."""
    if isinstance(node, str) or not passwords:
        return node
    node = dict(node)
    for value, is_also_text in sorted(passwords, key=lambda each: -len(each.value)):
        if node["role"] in FIELDS:
            if value and node.get("text") == value:
                node["text"] = _DOTS
        elif "name" in node and len(value) >= _SHORTEST_IN_A_NAME and not is_also_text:
            node["name"] = node["name"].replace(value, _DOTS)
    if "children" in node:
        node["children"] = [without_passwords(each, passwords) for each in node["children"]]
    return node
