"""Finds elements by their roles, labels and the text around them. A near miss must not pass for a match."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz

from intents.browser.actions import How
from intents.browser.page import SPOT, TEXT, Element, Page

LIKELY = 0.7
SURE = 0.9

_NEARLY = 0.85
_TIE = 0.04
_ROLES = {
    ("button",): "button btn",
    ("link",): "link",
    ("textbox", "searchbox", "spinbutton", "combobox"): "textbox field input textarea",
    ("textbox", "searchbox", "checkbox", "combobox"): "box",
    ("checkbox", "switch"): "checkbox switch toggle",
    ("combobox", "listbox"): "combobox dropdown select list",
    ("button", "img", "link"): "icon",
    ("img",): "image picture logo",
}
_ROLES_BY_WORD = {word: roles for roles, words in _ROLES.items() for word in words.split()}
_ROLES_BY_WORD |= {
    role: (role,)
    for role in (TEXT, *"radio tab option menuitem slider searchbox spinbutton listbox treeitem img".split())
}
_CONFUSED = {"button", "link", "tab", "menuitem", TEXT}
_FILLERS = frozenset(
    "the a an of for in on at to with near next beside by row item entry labelled labeled called named that s".split()
)
_TURNS_THE_MEANING = frozenset("in out up down on off no not don never all cancel".split())
_UNDOING = frozenset("cancel delete remove discard disable stop reject decline".split())
_ORDINALS = {word: place for place, word in enumerate("first second third fourth fifth".split())} | {"last": -1}
_OWN_FORM = re.compile(
    r'(?P<role>\w+) "(?P<name>.*?)"(?: near "(?P<near>.*)")?(?: #(?P<place>[1-9]\d{0,3}))?', re.DOTALL
)


class Match(NamedTuple):
    element: Element
    confidence: float


class Found(NamedTuple):
    element: Element
    description: str
    how: How
    confidence: float


def matches(description: str, page: Page) -> list[Match]:
    """The best, or all that fit about equally well, in the page's order."""
    if own := _OWN_FORM.fullmatch(description.strip()):
        if found := _alike(page, own["role"], own["name"], own["near"]):
            chosen = found[int(own["place"]) - 1 :][:1] if own["place"] else found
            return [
                Match(each, 1.0 if each.name and not own["place"] else SURE if each.name else LIKELY) for each in chosen
            ]
        if own["place"]:
            return []
        if own["near"]:  # "Mary Ann" is not the "Ann" that has gone
            return [Match(each, min(score, _NEARLY)) for each, score in _best(_words(description), page)]
    words = _words(description)
    if best := _best(words, page):
        return best
    for word in _ORDINALS.keys() & words:
        if len(several := _best([each for each in words if each != word], page)) > max(_ORDINALS[word], 0):
            return [several[_ORDINALS[word]]]
    return []


def described(element: Element, page: Page, words: str = "") -> str:
    """In a form that `matches` finds again, on this page and on one like it. `words` say what it was wanted for."""
    plain = f'{element.role} "{element.name}"'
    if element.role == SPOT:
        return "the place at {},{}".format(*element.box.centre)
    named = named_near(element, words)
    if not (element.in_row or named) and len(_alike(page, element.role, element.name, None)) == 1:
        return plain
    # A row's number soon belongs to another row.
    for near in (*named, *sorted(element.around, key=lambda each: not any(map(str.isalpha, each)))):
        if len(_alike(page, element.role, element.name, near)) == 1:
            return f'{plain} near "{near}"'
    if len(twins := _alike(page, element.role, element.name, None)) == 1:
        return plain
    return f"{plain} #{twins.index(element) + 1}"


def named_near(element: Element, words: str) -> list[str]:
    """The texts around it that the words speak of, such as "Ann Lee" for "Delete Ann". The likeliest comes first."""
    own = {*_words(element.name), *_FILLERS, *_ROLES_BY_WORD}
    said = {word for start in range(0, len(words), 400) for word in _words(words[start:])}
    shares = {
        near: len(said & telling) / len(telling) for near in element.around if (telling := set(_words(near)) - own)
    }
    return sorted((near for near in shares if shares[near] >= 0.5), key=lambda near: (-shares[near], near.isdigit()))


def may_be_renamed(label: str, name: str) -> bool:
    """ "Save" may have become "Apply". "Unsubscribe", "Log out" or "Pay 50" is not "Subscribe", "Log in" or "Pay 5"."""
    own = _OWN_FORM.fullmatch(label)
    before, now = set(_words(own["name"] if own else label)), set(_words(name))
    changed = before ^ now
    is_undone = any(word.removeprefix(start) in changed - {word} for word in changed for start in ("un", "de", "dis"))
    is_turned = any(word in _TURNS_THE_MEANING or word.isdigit() for word in changed)
    return not (is_undone or (is_turned and before & now) or _UNDOING & (now - before))


def is_one_of_a_kind(element: Element, page: Page, words: str) -> bool:
    """Only then do its picture and its attributes tell it from the others, and from the next in its place."""
    return not ((element.in_row and element.around) or named_near(element, words)) and (
        not element.name or len(_alike(page, element.role, element.name, None)) == 1
    )


def _alike(page: Page, role: str, name: str, near: str | None) -> list[Element]:
    return [each for each in page.elements if (each.role, each.name) == (role, name) and near in (None, *each.around)]


def _best(words: Sequence[str], page: Page) -> list[Match]:
    scored = [Match(each, round(_score(words, each), 2)) for each in page.elements]
    top = max((each.confidence for each in scored), default=0)
    return [each for each in scored if each.confidence >= max(top - _TIE, LIKELY)]


def _score(words: Sequence[str], element: Element) -> float:
    return max(_score_as(words, _words(name), element) for name in {element.name, element.placeholder or element.name})


def _score_as(words: Sequence[str], name: Sequence[str], element: Element) -> float:
    """Every word that matters must be borne out by the name, the role, or the text around it."""
    words = _respelt(words, name)
    rest = [word for word in words if not _is_among(word, name)]
    kinds = [_ROLES_BY_WORD[word] for word in rest if word in _ROLES_BY_WORD]
    rest = [word for word in rest if word not in _ROLES_BY_WORD and word not in _FILLERS]
    unsaid = [word for word in name if not _is_among(word, words)]
    if (name and len(unsaid) == len(name)) or _TURNS_THE_MEANING.intersection(unsaid):
        return 0
    around = _words(" ".join(element.around)) if rest else ()
    if not set(rest) <= set(around):  # no slip is forgiven here, as Anna is not Ann
        return 0
    if not name:  # a field whose label is not tied to it, or an icon
        return 0.75 if rest and any(element.role in roles for roles in kinds) else 0
    score = 1 - 0.4 * len(unsaid) / len(name) - (0 if set(name) - set(unsaid) <= set(words) else 1 - _NEARLY)
    if any(word.isalnum() and word not in _FILLERS for word in unsaid):
        score = min(score, _NEARLY)
    if kinds and not any(element.role in roles for roles in kinds):
        is_confused = element.is_usable and element.role in _CONFUSED and any(_CONFUSED & set(each) for each in kinds)
        score *= 0.9 if is_confused else 0.5
    return score if element.is_usable else score * 0.75


def _respelt(words: Sequence[str], name: Sequence[str]) -> Sequence[str]:
    """ "Login" is "Log in", and "e-mail" is "Email"."""
    whole = "".join(name)
    for start, word in enumerate(words):
        for end in range(start + 1, start + 4) if whole.startswith(word) else ():
            if "".join(words[start:end]) == whole:
                return [*words[:start], *name, *words[end:]]
    return words


def _is_among(word: str, others: Iterable[str]) -> bool:
    """A slip of the pen is forgiven, but not "un-" or another number."""
    return any(
        word == other or (word[:2] == other[:2] and (word + other).isalpha() and fuzz.ratio(word, other) >= 82)
        for other in others
    )


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+|[\xd7✕+<>←→☰…]", text[:400].casefold())
