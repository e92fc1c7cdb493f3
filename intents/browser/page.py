"""A page's accessibility tree, as the elements that can be used and as text for a model."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from intents.wording import one_line

SPOT = "spot"
"""The role of a place that is no element of its own, as on a canvas."""
TEXT = "text"

_USABLE = frozenset(
    """button link textbox searchbox checkbox radio combobox listbox option menuitem menuitemcheckbox menuitemradio
    slider spinbutton switch tab treeitem""".split()
)
FIELDS = ("textbox", "searchbox", "spinbutton", "slider", "combobox")
_ROWS = ("row", "listitem", "article")
_ON_ONE_LINE = ("row", "listitem", "paragraph", "heading")
_DIALOGS = ("dialog", "alertdialog")
_ANNOUNCED = (*_DIALOGS, "alert", "status", "heading", "img")
_STATES = ("checked", "disabled", "expanded", "invalid", "pressed", "selected")
_AROUND = 6

Node = dict[str, Any] | str


class Box(NamedTuple):
    """In pixels from the window's top left corner."""

    x: int
    y: int
    width: int
    height: int

    @property
    def centre(self) -> tuple[int, int]:
        return self.x + self.width // 2, self.y + self.height // 2

    @property
    def area(self) -> int:
        return self.width * self.height

    def holds(self, x: int, y: int) -> bool:
        return self.x <= x < self.x + self.width and self.y <= y < self.y + self.height


WINDOW = Box(0, 0, 1280, 800)


@dataclass(frozen=True, slots=True)
class Element:
    id: str
    role: str
    name: str
    box: Box
    ref: str = ""
    """The browser's own name for it."""
    around: tuple[str, ...] = ()
    """The nearest texts that are not its own, such as those of its row."""
    placeholder: str = ""
    options: tuple[str, ...] = ()
    is_usable: bool = True
    in_row: bool = False
    in_dialog: bool = False
    is_on: bool = False
    """Ticked, pressed or open."""


@dataclass(frozen=True)
class Page:
    address: str
    title: str
    elements: list[Element] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join([f"Address: {self.address}", f"Title: {self.title}", *self.lines])

    @property
    def in_sight(self) -> list[Element]:
        return [each for each in self.elements if each.is_usable and WINDOW.holds(*each.box.centre)]

    def element(self, wanted: str) -> Element | None:
        return next((each for each in self.elements if each.id == wanted), None)

    def at(self, x: int, y: int) -> Element | None:
        """The usable one that a click there is likeliest to meet."""
        hit = (each for each in self.elements if each.is_usable and each.box.holds(x, y))
        return min(hit, key=lambda each: (not each.in_dialog, each.box.area), default=None)


class _Place(NamedTuple):
    around: tuple[str, ...] = ()
    left: int = 0
    top: int = 0
    in_row: bool = False
    in_dialog: bool = False


def page_of(address: str, title: str, tree: list[Node], id_for: Callable[..., str]) -> Page:
    """`id_for` names an element by all that must stay the same for it to be the same."""
    page = Page(address, title)

    def add(node: dict[str, Any], place: _Place, role: str, name: str) -> Element:
        box = node["box"]
        around = tuple(each for each in place.around if each != name)
        element = Element(
            id_for(node["ref"], role, name, around[:1] if place.in_row else ()),
            role,
            name,
            Box(box["x"] + place.left, box["y"] + place.top, box["width"], box["height"]),
            node["ref"],
            around,
            node.get("placeholder", ""),
            tuple(each.get("name", "") for each in _options(node)),
            is_usable(node),
            place.in_row,
            place.in_dialog,
            any(node.get(state) for state in ("checked", "pressed", "expanded")),
        )
        page.elements.append(element)
        return element

    def walk(node: Node, place: _Place) -> Iterator[str]:
        if isinstance(node, str):
            yield node
            return
        role, own = node["role"], node.get("name") or node.get("text") or ""
        if is_usable(node):
            name = one_line(node.get("called") or name_of(node), 200)
            element = add(node, place, TEXT if role == "generic" else role, name)
            if not node.get("faded"):
                yield _listed(element, node)
            yield from (line for child in node.get("children", ()) if _has_usable(child) for line in walk(child, place))
            return
        if "ref" in node and (own or role == "img") and "children" not in node:
            add(node, place, "img" if role == "img" else TEXT, one_line(own, 200))
        parts = [*filter(None, [node.get("name"), node.get("text")])]
        inner = _inside(node, place)
        parts += (line for child in node.get("children", ()) for line in walk(child, inner))
        lines = [(" | " if role == "row" else " ").join(parts)] if role in _ON_ONE_LINE and parts else parts
        yield from [f"{role}: {lines[0]}", *lines[1:]] if role in _ANNOUNCED and lines else lines

    page.lines.extend(line for node in tree for line in walk(node, _Place()))
    return page


def name_of(node: dict[str, Any]) -> str:
    return node.get("name") or ("" if node["role"] in FIELDS else " ".join(_texts(node, usable_too=True)))


def reworded(node: Node, reword: Callable[[str], str]) -> Node:
    """With each text that the page gave put through `reword`."""
    if isinstance(node, str):
        return reword(node)
    changed: dict[str, Any] = {
        key: reword(node[key]) for key in ("name", "called", "text", "placeholder") if node.get(key)
    }
    if "children" in node:
        changed["children"] = [reworded(each, reword) for each in node["children"]]
    return node | changed


def _inside(node: dict[str, Any], place: _Place) -> _Place:
    role = node["role"]
    if role == "iframe" and "box" in node:  # a frame measures from its own corner
        place = place._replace(left=place.left + node["box"]["x"], top=place.top + node["box"]["y"])
    if role in _ROWS or not place.in_row:
        texts = tuple(one_line(each, 80) for _, each in zip(range(_AROUND), _texts(node), strict=False))
        place = place._replace(around=texts or place.around, in_row=place.in_row or bool(texts and role in _ROWS))
    return place._replace(in_dialog=place.in_dialog or role in _DIALOGS)


def is_usable(node: Node) -> bool:
    if isinstance(node, str) or "ref" not in node or "box" not in node:
        return False
    return node["role"] in _USABLE or (node.get("cursor") == "pointer" and node["role"] not in ("row", "iframe"))


def _has_usable(node: Node) -> bool:
    return is_usable(node) or (isinstance(node, dict) and any(map(_has_usable, node.get("children", ()))))


def _texts(node: Node, usable_too: bool = False) -> Iterator[str]:
    """A link counts, as it is often all that names a row."""
    if isinstance(node, str):
        yield node
    elif usable_too or node["role"] == "link" or not is_usable(node):
        yield from filter(None, [node.get("name"), node.get("text")])
        yield from (text for child in node.get("children", ()) for text in _texts(child, usable_too))


def _options(node: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for child in node.get("children", ()) if node["role"] in ("combobox", "listbox", "group") else ():
        if isinstance(child, dict):
            yield from [child] if child["role"] == "option" else _options(child)


def _listed(element: Element, node: dict[str, Any]) -> str:
    where = " at {},{}".format(*element.box.centre) if WINDOW.holds(*element.box.centre) else ""
    words = [f"[{element.id}{where}]", element.role, *([f'"{name}"'] if (name := one_line(name_of(node), 200)) else [])]
    if chosen := [each.get("name", "") for each in _options(node) if each.get("selected")]:
        words.append(f'= "{", ".join(chosen)}"')
    elif element.role in FIELDS:
        words.append(f'= "{node.get("text", "")}"')
    elif node.get("name") and (more := " ".join(list(_texts(node, True))[1:])) not in node["name"]:
        words.append(more)
    states = [state for state in _STATES if node.get(state)]
    states += ["not checked"] if element.role in ("checkbox", "radio", "switch") and not node.get("checked") else []
    states += [f"options: {one_line(', '.join(element.options), 300)}"] if element.options else []
    return " ".join(words) + (f" ({'; '.join(states)})" if states else "")
