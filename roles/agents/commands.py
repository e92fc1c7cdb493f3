"""What can be said to the builder without a model."""

import re
from itertools import takewhile
from typing import Literal

from intents.agents.building import session_of
from intents.agents.building_sketches import Edit, StepSketch
from intents.agents.definition import Visibility
from intents.base import Value
from roles import Context
from roles.phrases import opened, tidied

Kind = Literal["new", "open", "resume", "leave", "yes", "no", "retry", "save", "publish", "revert", "edit", "other"]

_AGREES = (
    r"yes|yep|yeah|yup|y|ok|okay|sure|correct|right|exactly|confirm(?:ed)?|approved?|agreed?|perfect|great|good|fine"
    r"|lgtm|proceed|continue|go(?: ahead| on| for it)?|(?:do|build|make|create) it|spot on|ja|oui|s[ií]|sim|да|はい|👍"
)
_FILLS = r"that'?s|it'?s|that|this|it|is|looks?|sounds?|seems?|all|very|to me|i|let'?s|please|thanks|thank you|and|now"
_ASSENT = rf"(?:(?:{_FILLS})[ ,.!]+)*(?:{_AGREES})(?:[ ,.!]+(?:{_AGREES}|{_FILLS}))*"
_IT = r"(?: (?:it|this|that|(?:the|this|my) (?:agent|draft)))?"
_STEP = r"step (?P<step>\d{1,3})"
_SHORT = 200

TRY_AGAIN = 'Nothing is lost. Say "try again" to repeat your message.'
"""Ends the reply to a message that one of the builder's models failed on, and so marks it in the history."""

_ADDRESS = re.compile(r"^\s*/builder\s+", re.IGNORECASE)
_STARTS = re.compile(
    r"(?:help me |let'?s |i(?: want| would like|'d like) to )?(?:make|build|create|design)(?: me| us)?"
    r" (?:an?|another)(?: new)? agent(?:\W*$|:| (?:that|which|to|for|called)\b)",
    re.IGNORECASE,
)
_NEW = re.compile(r"(?:new agent|start (?:over|again))(?:\W*$|[:,]\s*)|new:\s*|(?P<bare>new$)", re.IGNORECASE)
_OPENS = r"(?:edit|open) (?:(?:my |the )?agent (?P<name>.+)|(?:my|the) (?P<label>.+) agent|/(?P<command>[\w-]+))"
_OPENS_ANY = r"(?:edit|open) (?!.*\b(?:it|steps?|prompt|field|name|description|inputs?|outputs?|draft)\b)(?P<name>.+)"
_FORMS: dict[Kind, str] = {
    "yes": rf"(?!is ){_ASSENT}",
    "no": r"no|nope|not quite|(?:that'?s |that is )?(?:wrong|not right)",
    "retry": r"(?:try )?again|retry",
    "leave": r"never ?mind|forget it|cancel|stop(?: building)?|quit|exit|(?:i'?m )?done|that'?s all",
    "save": rf"(?:{_ASSENT}[ ,.!]+)?save{_IT}(?: as a draft)?(?P<anyway> anyway)?",
    "publish": rf"(?:{_ASSENT}[ ,.!]+)?(?:save{_IT} (?:and|&) )?publish{_IT}"
    r"(?: (?P<public>publicly|(?:to|in|on) the marketplace))?(?P<anyway> anyway)?",
    "revert": rf"(?:discard|drop) (?:my |the |all )?changes|revert{_IT}",
    "edit": rf"show(?: me)? (?:the |my )?(?:draft|agent)|make{_IT} (?:(?P<public>public)|(?P<private>private))",
}
_EDITS = (
    ("remove", rf"(?:remove|delete|drop) {_STEP}"),
    ("move", rf"move {_STEP} to (?:(?:position |step )?(?P<position>[1-9]\d?)|the (?:end|(?P<top>start|top|front)))"),
    ("rename", rf"rename(?: {_STEP}|{_IT}) (?:to|as) (?P<text>(?:(?! and | then )[^,;]){{1,80}})"),
    ("add", r"add (?:the |my )?workflow (?P<workflow>(?:(?! (?:and|then|after|before|as|at) )[^,;]){1,80})"),
)


class Command(Value):
    kind: Kind
    text: str = ""
    """What the user said, less any word that only starts a conversation. For `open`, the agent's name."""
    edits: tuple[Edit, ...] = ()
    visibility: Visibility | None = None
    anyway: bool = False


def command_in(text: str, ctx: Context) -> Command:
    text, can_switch = text.strip(), session_of(ctx.user, ctx.conversation) is None
    if not text:
        return Command(kind="resume")
    if can_switch and (found := _NEW.match(text)) and (ctx.addressed or not found["bare"]):
        return Command(kind="new", text=text[found.end() :])
    if can_switch and _STARTS.match(opened(text[:_SHORT]) or ""):
        return Command(kind="new", text=text)
    if len(text) > _SHORT:
        return Command(kind="other", text=text)
    whole, asked = tidied(text), tidied(opened(text) or "")
    for form in (_OPENS, *([_OPENS_ANY] if ctx.addressed else [])) if can_switch else ():
        if parts := _parts(form, asked):
            return Command(kind="open", text=next(iter(parts.values())).strip("\"'“”"))
    for kind, form in _FORMS.items():
        is_doubt = kind == "yes" and "?" in text
        if not is_doubt and (parts := _parts(form, whole, *([] if kind == "yes" else [asked]))) is not None:
            anyway = bool(parts.pop("anyway", ""))
            return Command(kind=kind, text=text, visibility=next(iter(parts), None), anyway=anyway)
    for do, form in _EDITS:
        if (parts := _parts(form, asked)) is not None:
            return Command(kind="edit", text=text, edits=[_edit(do, parts)])
    return Command(kind="other", text=text)


def unanswered(ctx: Context) -> str:
    """What the user has just said to the builder in vain, since last asking for a new agent."""
    if session_of(ctx.user, ctx.conversation) is not None:  # there the model is shown it with the conversation
        return ""
    texts: list[str] = []
    for each in takewhile(lambda each: each.reply.endswith(TRY_AGAIN), reversed(ctx.own_exchanges)):
        text = _ADDRESS.sub("", each.request)
        if (kind := command_in(text, ctx).kind) != "retry" and text not in texts:
            texts.insert(0, text)
        if kind == "new":
            break
    return "\n".join(texts)


def _parts(form: str, *texts: str) -> dict[str, str] | None:
    found = next(filter(None, (re.fullmatch(form, text, re.IGNORECASE) for text in texts)), None)
    return found and {name: part for name, part in found.groupdict().items() if part}


def _edit(do: str, parts: dict[str, str]) -> Edit:
    name = parts.get("workflow", "").strip("\"'“”")
    return Edit(
        do=do,
        step=parts.get("step", ""),
        position=1 if "top" in parts else parts.get("position", 0),
        text=parts.get("text", "").strip("\"'“”"),
        new=StepSketch(name=name, kind="workflow", uses=name) if name else None,
    )
