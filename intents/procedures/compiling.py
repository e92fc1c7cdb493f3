"""Turns a procedure into a chain of tasks, with each step's locating beside the verification before it."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any, Literal

from intents.catalogue import Catalogue, IntentType
from intents.procedures.definition import Placed, Procedure, Step
from intents.procedures.fields import refusal
from intents.procedures.placeholders import around_placeholders, is_secret
from intents.procedures.results import Phase
from intents.references import literal, pointing
from intents.wording import one_line, suggest
from intents.workflow import INPUT, Dependency, Task, WorkflowIntent

BROWSER = "browser"
END = "end"

_NO_TOOLS = ("procedure.", "browser.", "agent.")
_WAITS_FOR_A_BROWSER = 10
_ONE_TARGET = re.compile(
    r"(?:(?:double[- ])?click|tap|tick|untick|hover)(?: on| over)? (?P<clicked>.{1,100}?)"
    r"|(?:type|enter|select|choose|pick) .+ (?:in|into|from) (?P<filled>.{1,100}?)",
    re.IGNORECASE,
)
_SEVERAL = re.compile(r",|\b(?:and|then)\b", re.IGNORECASE)


def task_id(title: str, phase: Phase | Literal["ahead"]) -> str:
    ending = {"action": "act", "verification": "verify", "ahead": "locate"}[phase]
    return f"{title.lower().replace(' ', '-')}-{ending}"


def phases_of(step: Step) -> list[Phase]:
    acts: list[Phase] = ["action"] if step.action else []
    return [*acts, "verification"] if step.is_verified else acts


def target_in(action: str) -> str | None:
    """The element that an action names, if it plainly names one."""
    found = _ONE_TARGET.fullmatch(action.strip().rstrip("."))
    if found is None or _SEVERAL.search(re.sub(r'["“][^"”]*["”]', "", action)):
        return None
    return found["clicked"] or found["filled"]


def tools_of(procedure: Procedure, catalogue: Catalogue) -> list[IntentType]:
    kinds = [each for each in catalogue.intents.values() if each.plannable and not each.name.startswith(_NO_TOOLS)]
    found: dict[str, IntentType] = {}
    for pattern in procedure.tools:
        fitting = [kind for kind in kinds if any(fnmatchcase(name, pattern) for name in (kind.name, *kind.aliases))]
        if not fitting and pattern.partition(".")[0] == BROWSER:
            raise refusal("The browser's tools come with a 'url' or 'hosts', and are not listed in 'tools'.")
        if not fitting:
            raise refusal(f"There is no tool '{one_line(pattern)}'.{suggest(pattern, [each.name for each in kinds])}")
        found |= {kind.name: kind for kind in fitting}
    return list(found.values())


def compile_procedure(procedure: Procedure, *, fresh: bool, locate_ahead: bool, unattended: bool) -> WorkflowIntent:
    hosts = procedure.allowed_hosts
    shown, secrets = _without_secrets(procedure) if hosts else (procedure, {})
    whole = {"procedure": pointing(INPUT, "procedure"), "fresh": fresh}
    tasks: list[Task] = []
    edges: list[tuple[str, str]] = []

    def add(task: str, name: str, intent: str, args: dict[str, Any], after: list[str], **more: Any) -> None:
        tasks.append(Task(id=task, name=one_line(name), intent=intent, args=args, queue=procedure.queue, **more))
        edges.extend((source, task) for source in after)

    if hosts:
        opening = literal({"hosts": hosts, "url": procedure.url})
        add(BROWSER, "Open a browser", "browser.start", opening, [], retries=_WAITS_FOR_A_BROWSER)
    chain: list[str] = []
    for place, placed, phase in _in_order(procedure):
        args, after = whole | {"place": place}, chain[-1:] or [BROWSER] * bool(hosts)
        if phase == "action" and hosts and locate_ahead and len(chain) > 1 and chain[-1].endswith("-verify"):
            ahead, earlier = task_id(placed.title, "ahead"), args | {"progress": pointing(chain[-2])}
            add(ahead, f"{placed.title}: locate ahead", "procedure.ahead", earlier, [], on_error="continue")
            after.append(ahead)
        args |= {"progress": pointing(chain[-1])} if chain else {}
        chain.append(task_id(placed.title, phase))
        if phase == "action":
            add(chain[-1], f"{placed.title}: {placed.step.action}", "procedure.act", args, after)
        else:
            wanted = placed.step.expect or f"keep {', '.join(placed.step.keep)}"
            add(chain[-1], f"{placed.title}, verify: {wanted}", "procedure.verify", args, after)
    add(END, "Record it for the next run", "procedure.conclude", whole, chain[-1:])
    return WorkflowIntent(
        name=procedure.name,
        tasks=tuple(tasks),
        dependencies=tuple(Dependency(source=source, target=target) for source, target in edges),
        input={"procedure": shown.model_dump(mode="json", exclude_defaults=True), "secrets": secrets},
        output=pointing(END),
        mode="unattended" if unattended else "semi-attended",
        budget=procedure.budget,
    )


def _in_order(procedure: Procedure) -> Iterator[tuple[int, Placed, Phase]]:
    return ((place, each, phase) for place, each in enumerate(procedure.placed) for phase in phases_of(each.step))


def _without_secrets(procedure: Procedure) -> tuple[Procedure, dict[str, str]]:
    """A secret gives way to a placeholder that only the browser fills, so no model, report or recording has it."""
    secrets: dict[str, str] = {}

    def hide(name: str, value: str) -> str:
        parts = around_placeholders(value)
        for place in (place for place in range(0, len(parts), 2) if parts[place]):
            placeholder = "{{" + f"{name}#{len(secrets) + 1}" + "}}"
            secrets[placeholder], parts[place] = parts[place], placeholder
        return "".join(parts)

    def hidden(data: dict[str, str]) -> dict[str, str]:
        return {name: hide(name, value) if is_secret(name) else value for name, value in data.items()}

    def of(steps: tuple[Step, ...]) -> tuple[Step, ...]:
        return tuple(step.model_copy(update={"data": hidden(step.data)}) for step in steps)

    changed = {
        "data": hidden(procedure.data),
        "preconditions": of(procedure.preconditions),
        "steps": of(procedure.steps),
    }
    return procedure.model_copy(update=changed), secrets
