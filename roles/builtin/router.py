"""One small model call that either answers as the conversation role or hands over to others."""

import re
from collections.abc import Iterator

from rapidfuzz import fuzz, utils

from intents import HandOver, Intent, Revise
from intents.catalogue import RoleType
from intents.wording import one_line, suggest
from roles import Context, PromptFile, Role
from roles.builtin.conversation import conversation, facts, instructions, remembering

SHORTLIST = 30

_SPLIT = '"time 3 minutes and name a fish" -> /timer 3 minutes\nTrout.'
_COMMAND = re.compile(r"\s*[`\"]?/([\w-]+)[`\".:]?(?:\s+(.*))?")
_MOST_COMMANDS = 3


def values(ctx: Context) -> dict[str, str]:
    roles = _shortlist(ctx)
    examples = [f'"{one_line(role.examples[0])}" -> /{role.name}' for role in roles if role.examples][:8]
    examples += ['"what is the capital of France?" -> Paris.', *([_SPLIT] if "timer" in ctx.catalogue.roles else [])]
    return {
        "commands": "\n".join(f"/{role.name}: {one_line(role.description, 120)}" for role in roles),
        "examples": "\n".join(examples),
    }


def post(text: str, ctx: Context, data: object) -> Iterator[str | Intent]:
    offered = {role.name: role for role in ctx.catalogue.roles.values() if role.is_routed}
    if (alone := _COMMAND.fullmatch(text)) and alone[1].lower() in offered:
        yield HandOver(role=alone[1].lower())  # the user's own words are safer than a retelling
    elif alone and not alone[2]:
        yield Revise(f"There is no /{alone[1]}.{suggest(alone[1], offered)} Or answer yourself.")
    else:
        lines = [(line, _hand_over(line, offered)) for line in text.splitlines()]
        commands = [command for _, command in lines if command]
        if not commands or len(commands) > _MOST_COMMANDS or "```" in text:  # it is talking about the commands
            yield text
        else:
            yield from commands
            yield "\n".join(line for line, command in lines if not command).strip()


def _hand_over(line: str, offered: dict[str, RoleType]) -> HandOver | None:
    found = _COMMAND.fullmatch(line)
    role = offered.get(found[1].lower()) if found else None
    if found is None or role is None or role.description[:20].lower() in line.lower():
        return None
    return HandOver(role=role.name, text=found[2] or None)


def draft(text: str) -> str:
    return "\n".join(line for line in text.splitlines() if not line.lstrip(' `"').startswith("/"))


def _shortlist(ctx: Context) -> list[RoleType]:
    roles = [role for role in ctx.catalogue.roles.values() if role.is_routed and role.name != conversation.name]
    if len(roles) <= SHORTLIST:
        return roles
    words = set(utils.default_process(ctx.text[:2000]).split())

    def relevance(role: RoleType) -> float:
        about = utils.default_process(" ".join((role.name, role.description, *role.examples))).split()
        return sum(
            max((fuzz.ratio(word, own, score_cutoff=80) for own in about), default=0) * len(word) for word in words
        )

    return sorted(roles, key=relevance, reverse=True)[:SHORTLIST]


router = Role(
    name="router",
    description="Answer a message or hand it to the role that fits",
    prompt=PromptFile(beside=__file__, values=values),
    pre=remembering,
    brief=instructions,
    show=facts,
    post=post,
    draft=draft,
    reach="internal",
)
