"""Runs a procedure's role, and holds what it says it has kept against what was there to see."""

from collections.abc import Iterable
from typing import Any

from intents.browser.matching import described
from intents.procedures.evidence import finding, holds
from intents.procedures.placeholders import filled, name_of
from intents.procedures.results import Finding, ToolResult
from roles.builtin.procedures import Kept
from runtime.agent.universal import Agent
from runtime.browser.access import browsing
from runtime.browser.locating import located_ahead
from runtime.connectors.browser.looking import excerpt
from runtime.procedures.attempt import Attempt

_OUTLINED = 120


async def ask(attempt: Attempt, round_name: str, objection: str = "") -> tuple[Any, str]:
    """The role's output, and the page that it was shown."""
    given, step, role = attempt.given, attempt.placed.step, attempt.role
    shown: dict[str, Any] = {
        "procedure": _outline(attempt),
        "data": {name: value for name, value in attempt.data.items() if value},
        "earlier results": [each.model_dump(exclude={"began", "ended"}) for each in given.progress.results],
        "tools used just before": _told(given.progress.tools),
        "already done in this step": _told(attempt.tools),
    }
    page = ""
    if attempt.has_browser:
        async with browsing(attempt.work) as session:
            now = await session.look()
            page, shown["page"] = now.text, excerpt(now.text)
            if attempt.phase == "action" and (found := await located_ahead(session, now)):
                shown["located"] = f"{found.description} is {found.element.id}, {described(found.element, now)}"
    lines = [
        f"{attempt.placed.title}: {attempt.words}" if attempt.words else "Only keep these values, and pass if you can."
    ]
    if attempt.phase == "verification" and step.action and step.action != step.expect:
        lines = [f"{attempt.placed.title} was: {filled(step.action, attempt.data)}", f"Expected: {attempt.words}"]
    lines += [f"Its data: {name} = {attempt.data[name]}" for name in step.data]
    lines += [f"Keep as '{name}': {filled(about, attempt.data) or name}" for name, about in wanted(attempt).items()]
    agent = Agent(
        attempt.work,
        inputs={name: each for name, each in shown.items() if each},
        tools=[str(each) for each in role.tools],
        watch=attempt.note_use,
    )
    attempt.has_asked = True
    text, scope = "\n".join([*lines, objection]).strip(), f"{attempt.scope}/{round_name}/"
    return await agent.run(role.name, text, addressed=True, scope=scope, depth=1), page


def wanted(attempt: Attempt) -> dict[str, str]:
    """A step's values are kept by its last role."""
    step = attempt.placed.step
    return step.keep if attempt.phase == "verification" or not step.is_verified else {}


def kept_of(attempt: Attempt, said: Iterable[Kept], seen: str) -> tuple[dict[str, str], str]:
    """The values, and what is wrong with those that the step asks for."""
    claimed = {name_of(each.name): each.value.strip() for each in said}
    kept = {name: value for name, value in claimed.items() if holds(value, seen)}
    faults = (
        f"'{claimed[name]}' was given as {name}, and is not to be seen."
        if name in claimed
        else f"'{name}' was not kept."
        for name in wanted(attempt)
        if name not in kept
    )
    return kept, " ".join(faults)


def findings_of(attempt: Attempt, kept: dict[str, str], seen: str) -> tuple[Finding, ...] | None:
    """None if one of them could not be found again."""
    found = [finding(name, value, seen, attempt.data) for name, value in kept.items()]
    return tuple(each for each in found if each) if all(found) else None


def _outline(attempt: Attempt) -> str:
    """Later steps are left out, so that none is done early."""
    procedure = attempt.given.procedure
    steps = procedure.placed[: attempt.given.place]
    done = (f"{each.title} (done): {(each.step.action or each.step.expect)[:_OUTLINED]}" for each in steps)
    return "\n".join(filter(None, [procedure.name, procedure.description, *done]))


def _told(tools: Iterable[ToolResult]) -> list[dict[str, Any]]:
    return [
        each.model_dump(exclude={"at", "confidence"}, exclude_none=True)
        for each in tools
        if each.intent != "browser.read"
    ]
