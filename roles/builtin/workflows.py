"""Explains, saves, runs, schedules and exports the workflows that were planned."""

import json
import re
from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel, Field

from intents import Ask, HandOver, Intent, SendFile
from intents.compiler.naming import fresh_name
from intents.saved import DeleteWorkflow, Kept, KeptWorkflows, ReadWorkflows, SaveWorkflow
from intents.wording import count, one_line, suggest
from roles import Context, PromptFile, Read, Role
from roles.scheduling.timing import timings
from roles.timewords.phrases import parse_when
from roles.timewords.when import Unclear

_LAST = r"(?:(?:that|this|the|the last|my last) workflow|(?P<pronoun>it|that|this))"
_NAMED = r"(?:(?:the |my )?(?:saved )?workflow (?P<name>.+?)|(?:the|my) (?P<label>.+?) workflow)"
_EITHER = rf"(?:{_LAST}|{_NAMED})"
_WHEN = r"(?:every|each|daily|weekly|monthly|on|at|in|tomorrow)\b.*"
_TASK = r"(?:task|step) (?P<number>[1-9][0-9]{0,3})|(?:each|every) (?:task|step)"
_FORMS = {
    "list": r"(?:(?:list|show)(?: me)?(?: all)? )?(?:my )?(?:saved )?workflows",
    "save": rf"(?:save|keep) {_LAST}(?: as (?P<name>.+))?",
    "run": rf"(?:run|start) {_EITHER}(?: again| now)?",
    "schedule": rf"(?:schedule|repeat|run) {_EITHER} (?:for )?(?P<time>{_WHEN})",
    "export": rf"export {_EITHER}(?: (?:as|to) (?:a )?(?:json )?(?:file|json))?",
    "delete": rf"(?:delete|remove|forget) {_NAMED}",
    "explain": rf"(?:explain|show|describe) (?!it$|that$|this$){_EITHER}"
    rf"|(?:why|explain)(?: is)?(?: there)? (?P<task>{_TASK})(?: there| needed)?",
}


class Request(BaseModel):
    action: Literal["list", "save", "run", "schedule", "export", "delete", "explain"]
    name: str = Field(default="", max_length=80)
    time: str = Field(default="", max_length=200)
    task: int = Field(default=0, ge=0, description="To explain only the task of this number")


def match(text: str, ctx: Context) -> Request | None:
    said = " ".join(text[:400].split()).rstrip(".!?").removeprefix("please ").removesuffix(" please")
    just_planned = any(
        each.type.startswith(("plan.", "workflow")) for turn in ctx.history[-8:] for each in turn.actions
    )
    if ctx.addressed:
        said = re.sub(
            r"(?i)^(run|export|delete|explain) (?!.*\b(?:workflow|task|step|it|that)\b)",
            r"\1 workflow ",
            said or "workflows",
        )
    for action, form in _FORMS.items():
        if (found := re.fullmatch(form, said, re.IGNORECASE)) is None:
            continue
        parts = {name: value or "" for name, value in found.groupdict().items()}
        name, time = (parts.get("name") or parts.get("label", "")).strip("\"'“”"), parts.get("time", "")
        if (parts.get("pronoun") or parts.get("task")) and not (just_planned or ctx.addressed):
            return None
        if (
            len(name) > 80
            or len(time) > 200
            or re.search(r"[,;]| (?:and|then) ", name)
            or (time and not parse_when(time))
        ):
            return None
        if action == "run" and re.fullmatch(_FORMS["schedule"], said, re.IGNORECASE):
            continue
        return Request.model_validate({"action": action, "name": name, "time": time, "task": parts.get("number") or 0})
    return None


async def pre(ctx: Context, read: Read) -> KeptWorkflows:
    request = match(ctx.text, ctx)
    kept: KeptWorkflows = await read(ReadWorkflows(name=request.name if request and request.action != "save" else ""))
    return kept


def post(request: Request, ctx: Context, kept: KeptWorkflows) -> Iterator[str | Intent]:
    found = kept.found
    if request.action == "list":
        yield "\n".join(
            [f"You have {count(len(kept.names), 'saved workflow')}.", *(f"- {each}" for each in kept.names)]
        )
    elif request.action == "delete" and request.name:
        yield DeleteWorkflow(name=request.name)
    elif request.name and request.action != "save" and match(ctx.text, ctx) is None:  # `pre` could not know which
        yield HandOver(role="workflows", text=f"{request.action} workflow {request.name} {request.time}".strip())
    elif found is None or request.action == "delete":
        missing = f"You have no workflow '{one_line(request.name)}'.{suggest(request.name, kept.names)}"
        yield (
            missing
            if request.name and request.action != "save"
            else "No workflow has been planned here lately. Say which one."
        )
    elif request.action == "save":
        yield SaveWorkflow(name=request.name or found.name)
    elif request.action == "run":
        yield found.workflow
    elif request.action == "export":
        written = found.workflow.model_dump(mode="json", exclude_unset=True)
        yield SendFile(name=f"{fresh_name(found.name)}.json", content=json.dumps(written, indent=2, ensure_ascii=False))
    elif request.action == "explain":
        yield _explained(found, request.task)
    else:
        try:
            own = {"kind": "task", "name": found.name, "workflow": found.workflow}
            yield from [each.model_copy(update=own) for each in timings(request.time, ctx)]
        except Unclear as question:
            yield Ask(question=str(question))


def _explained(kept: Kept, only: int) -> str:
    tasks = kept.workflow.tasks
    if only > len(tasks):
        return f'"{one_line(kept.name)}" has only {count(len(tasks), "task")}.'
    lines = [
        f"{number}. {task.title}. {'' if task.role else task.description or ''}".strip()
        for number, task in enumerate(tasks, 1)
    ]
    if only:
        return "Task " + lines[only - 1].replace(".", ":", 1)
    return "\n".join([f'"{one_line(kept.name)}":', *lines, "", *kept.reasoning])


workflows: Role[Request, KeptWorkflows] = Role(
    name="workflows",
    description="Explain, save, run, schedule or export a workflow that exists",
    prompt=PromptFile(beside=__file__),
    output=Request,
    match=match,
    pre=pre,
    show=lambda kept: {"saved": kept.names},
    post=post,
    history="inside",
)
