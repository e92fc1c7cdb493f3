"""Which memories a request may be about, and whether it surely names one."""

import re

from intents.memory import Memory
from intents.terms import exact_words, terms
from roles.context import Context
from roles.keeping.facts import ANY_DAY, ANY_MONTH
from roles.keeping.memory_requests import Request, is_a_remark, match
from roles.phrases import tidied

_COPULA = re.compile(r"\s+(?:is|are)\s+", re.IGNORECASE)
_SAYS_MORE = re.compile(r"[,;.!] \S|\b(?:and|but|because|so)\b", re.IGNORECASE)
_LABELS = exact_words("number no code")
_HAS_ONE_VALUE = {*_LABELS, *exact_words("name password pin address email birthday size colour color")}
_KINDS = {
    "0": r"\d+(?:st|nd|rd|th)?",
    "day": rf"\b{ANY_DAY}\b",
    "month": rf"\b(?:{ANY_MONTH})\b",
    "colour": r"\b(?:red|orange|yellow|green|blue|purple|pink|brown|black|white|gr[ae]y|silver)\b",
}


def candidates(about: str, memories: list[Memory]) -> list[Memory]:
    """The closest first. Those that have only some of the words count only if none has them all."""
    if named := [each for each in memories if each.id == about.lower()]:
        return named
    wanted = set(terms(about))
    core = wanted - set(terms("number code")) or wanted
    held = [(each, {*terms(each.text), *terms(each.instruction or "")}) for each in memories]
    near = [each for each, own in held if core and core <= own] or [each for each, own in held if core & own]
    return sorted(near, key=lambda each: not _names(about, each))


def is_sure(request: Request, near: list[Memory], ctx: Context) -> bool:
    """Only the user's own words can make it so, never a model's choice."""
    first, rivals = near[0], near[1:]
    if request.about.lower() == first.id:
        return first.id in ctx.text.lower() or request == match(ctx.text, ctx)
    if not set(exact_words(request.about)) <= set(exact_words(ctx.text[:2200])) or not _names(request.about, first):
        return False
    # "My wife's birthday" is no rival to "my birthday", as "my gym locker" is to "my locker".
    if any(_names(request.about, each) or not re.search(r"['\u2019]s\b", _parts(each.text)[0]) for each in rivals):
        return False
    if request.action == "forget":
        return True
    (subject, old), (new_subject, new) = _parts(first.text), _parts(request.text)
    if not _names(new_subject, first):
        return False
    # "My son is 8" replaces "my son is 7", while "my son is asleep" says nothing against it.
    has_one_value = not _HAS_ONE_VALUE.isdisjoint(exact_words(subject)[-1:])
    return _shape(old) == _shape(new) or (has_one_value and not is_a_remark(ctx.text))


def _names(about: str, memory: Memory) -> bool:
    """Whether the words are the whole memory, or the subject of one that says a single thing."""
    wanted, whole = exact_words(about), exact_words(memory.text)
    subject, value = _parts(memory.text)
    if wanted == whole or (memory.instruction != "other" and wanted == exact_words(memory.instruction or "") != ()):
        return True
    if not wanted or _SAYS_MORE.search(tidied(value or subject)):
        return False
    if wanted[0] == "where":
        return re.search(r"\b(?:in|on|at|by|under|behind)\b", memory.text) is not None and (
            whole[: len(wanted) - 1] == wanted[1:]
        )
    own = exact_words(subject)
    is_a_number = re.fullmatch(r"(?:number|no)?\W*[A-Za-z]?\W?\d[\W\d]*(?:[A-Za-z]\W*)?", tidied(value)) is not None
    return bool(value) and (wanted == own or (is_a_number and _differ_by_a_label(wanted, own)))


def _differ_by_a_label(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    shorter, longer = sorted((one, other), key=len)
    return longer[:-1] == shorter and longer[-1] in _LABELS


def _parts(fact: str) -> tuple[str, str]:
    subject, *value = _COPULA.split(fact, maxsplit=1)
    return subject, "".join(value)


def _shape(value: str) -> tuple[str, ...]:
    for kind, pattern in _KINDS.items():
        value = re.sub(pattern, kind, value, flags=re.IGNORECASE)
    return tuple(word for word in exact_words(tidied(value)) if word != "now")
