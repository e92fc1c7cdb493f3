"""The part of the catalogue that a request may need, in as few words as will do."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from intents.catalogue import Catalogue, IntentType, RoleType, connector_of
from intents.compiler import examples
from intents.compiler.actions import CHAT, DATA_VERBS, EARLIER, MODEL_VERBS
from intents.compiler.schemas import output_of, parameters_of, takes
from intents.compiler.understand import is_offered
from intents.wording import one_line

_READER = "files.read_table"
_DESCRIBED = 6
_NAMED = 40
_ROLES = 6
_OPTIONAL_SHOWN = 2
_BY_CONVENTION = ("where", "fields", "limit", "rows", "attachments")
_COMMON = frozenset(
    "the and for with from that this into its are not all each one any user give get read write say".split()
)
_WRITING = re.compile(
    r"\W*(?:please )?(?:write|draft|compose|invent|describe|make up|come up|suggest)\b", re.IGNORECASE
)
_LATER = re.compile(r"\b(?:every|daily|weekly|monthly|tomorrow|tonight|\w+days?|(?:at|in) \d+\w*)\b", re.IGNORECASE)
_ABOUT_DATA = """sources deliver schedule if_empty assumptions unclear per part fields by options where settings limit
only_if""".split()
_ASKING = re.compile(
    r"\W*(?:please )?(?:which|what|who|how m(?:any|uch)|show|list|give|find|count|total|sum|average|sort|pivot)\b",
    re.IGNORECASE,
)
_TABLE = re.compile(r"\.(?:[ct]sv|xlsx?)\b", re.IGNORECASE)
_FILE = re.compile(r"(?<!\S)[^\s:@#]{1,200}\.(?:[ct]sv|xlsx?)\b", re.IGNORECASE)
_GOING_ON = re.compile(
    r"[@#]|://|\b(?:then|if|to|into|as an?|file|csv|xlsx|excel|json|spreadsheet"
    r"|export|save|send|store|tell|put|notify|remind|remember"
    r"|(?:over)?write|append|copy|update|replace|post|share|upload|forward)\b",
    re.IGNORECASE,
)
_BEYOND_TABLES = """deliver schedule if_empty assumptions unclear only_if Setting.field Step.settings Source.fields
Source.limit""".split()
_SIGNS = {
    r"https?://": "web page url",
    r"\w@\w": "mail send",
    _TABLE.pattern: "files table csv",
    r"\.(?:pdf|txt|md|json)\b": "files text",
    r"#[a-z]": "slack channel post",
}


class Offer(NamedTuple):
    lines: list[str]
    """The likeliest intents and roles, described."""
    choices: Mapping[str, list[str] | None]
    """All that the plan's `read`, `do` and `to` may be."""
    examples: list[tuple[str, str]]


@lru_cache(maxsize=1)  # the prompt, the choices and the demonstrations each ask in turn
def offer(request: str, catalogue: Catalogue, planner: str, has_material: bool) -> Offer:
    """`has_material` says that the request may be about its files or about the last reply."""
    said, plumbing = _said_in(request), _plumbing(catalogue)

    def relevance(names: str, about: str) -> int:
        return 3 * len(said & _stems(names)) + len(said & _stems(about))

    scores = {
        kind: relevance(_names(kind), kind.description)
        for kind in catalogue.intents.values()
        if is_offered(kind) and kind not in plumbing
    }
    kinds = sorted(scores, key=lambda kind: -scores[kind])[:_NAMED]
    routed = {role: relevance(role.name, role.description) for role in _other_roles(catalogue, planner)}
    roles = sorted(routed, key=lambda role: -routed[role])[:_ROLES]
    described = [kind for kind in kinds[:_DESCRIBED] if scores[kind]]
    is_only_writing = _WRITING.match(request) and not (has_material or _LATER.search(request))
    if is_only_writing and not any(said & _stems(_names(kind)) for kind in scores):
        # A small model fills in whatever it is shown, and would make up a file to read. Roles can still look things up.
        verbs = ["write", *(each.name for each in roles)]
        return Offer(list(map(_role_line, roles)), {"do": verbs} | dict.fromkeys(_ABOUT_DATA), examples.FOR_WRITING)
    if (
        not has_material
        and _only_asks_of_tables(request, catalogue)
        and (reader := catalogue.intent(_READER)) in scores
    ):
        narrowed = {"read": [_READER], "do": [*MODEL_VERBS, *DATA_VERBS], "Setting.name": list(parameters_of(reader))}
        return Offer([_line(reader)], narrowed | dict.fromkeys(_BEYOND_TABLES), examples.FOR_TABLES)
    return Offer(
        [
            *map(_line, sorted(described, key=lambda kind: kind.effect != "read")),
            *(_role_line(role) for role in roles[:2] if routed[role]),
        ],
        {
            "read": [*sorted(kind.name for kind in kinds if kind.effect == "read"), EARLIER],
            "do": [
                *MODEL_VERBS,
                *DATA_VERBS,
                *(each.name for each in roles if routed[each]),
                *(each.name for each in described),
            ],
            "to": [CHAT, *sorted(kind.name for kind in kinds if kind.effect != "read")],
        },
        examples.FOR_ANYTHING,
    )


def _only_asks_of_tables(request: str, catalogue: Catalogue) -> bool:
    """Whether it is plainly a question about table files, to be answered here and now. Doubt counts against."""
    if len(request) > 400 or not (_ASKING.match(request) and _TABLE.search(request)):
        return False
    words = _FILE.sub("", request)
    return not (_GOING_ON.search(words) or _LATER.search(words) or _said_in(words) & _services(catalogue) - {"list"})


def _services(catalogue: Catalogue) -> set[str]:
    names = (name for kind in catalogue.intents.values() if is_offered(kind) for name in (kind.name, *kind.aliases))
    return _stems(" ".join(connector_of(name) for name in names if "." in name))


def _plumbing(catalogue: Catalogue) -> set[IntentType]:
    """The reads that the compiler puts in by itself, which would crowd out those that a plan needs."""
    kinds = list(filter(is_offered, catalogue.intents.values()))
    arguments = (each for kind in kinds for each in kind.schema.get("properties", {}).values())
    lookups = {str(each.get("lookup")) for each in arguments if isinstance(each, dict)}

    def handles_bytes(kind: IntentType) -> bool:
        taken = (each.column for each in parameters_of(kind).values())
        return any(each.type == "bytes" for each in (*taken, *output_of(kind.output).columns))

    return {kind for kind in kinds if kind.effect == "read" and (kind.name in lookups or handles_bytes(kind))}


def needs_a_workflow(request: str, catalogue: Catalogue, planner: str) -> bool:
    """Whether it names a service that no role is for, which only a plan can reach."""
    served = _stems(" ".join(f"{role.name} {role.description}" for role in _other_roles(catalogue, planner)))
    return bool(_said_in(re.sub(r"https?://\S+", "", request)) & (_services(catalogue) - served))


def _other_roles(catalogue: Catalogue, planner: str) -> list[RoleType]:
    return [role for role in catalogue.roles.values() if role.reach == "routed" and role.name != planner]


def _names(kind: IntentType) -> str:
    return " ".join((kind.name, *kind.aliases))


def _said_in(request: str) -> set[str]:
    hints = (words for sign, words in _SIGNS.items() if re.search(sign, request[:4000], re.IGNORECASE))
    return _stems(" ".join([_FILE.sub("", request[:4000]), *hints]))  # contacts.csv is no call for a CRM's contacts


def _stems(text: str) -> set[str]:
    words = re.findall(r"[a-z]{3,}", re.sub(r"\b[eg]-?mail", "mail", text.lower()))
    return {re.sub(r"(?:ing|es|ed|e|s)$", "", word) for word in words if word not in _COMMON}


def _line(kind: IntentType) -> str:
    own = {
        name: each for name, each in parameters_of(kind).items() if not (name in _BY_CONVENTION and takes(kind, name))
    }
    settings = [name for name, each in own.items() if each.required]
    settings += [f"{name}?" for name, each in own.items() if not each.required][:_OPTIONAL_SHOWN]
    fields = [each.name for each in output_of(kind.output).columns][:10] if kind.effect == "read" else []
    gives = f" Fields: {', '.join(fields)}" if fields else ""
    key = "read" if kind.effect == "read" else "to"
    return f"{key} {kind.name}({', '.join(settings)}): {one_line(kind.description, 90)}{gives}"


def _role_line(role: RoleType) -> str:
    return f"do {role.name}: {one_line(role.description, 90)}"
