"""The universal agent: runs any role, and knows none by name."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import structlog
from pydantic import BaseModel
from pydantic_core import to_json

from intents import limits
from intents.base import Intent
from intents.budget import Budget
from intents.chat import Attachment
from intents.core import Ask, HandOver, Revise
from intents.errors import DeniedError, IntentError, PermanentError, TransientError, explain
from intents.references import as_text
from intents.wording import duration, suggest
from roles import Context
from roles.context import Answer, Exchange
from runtime.agent import claims, recordings
from runtime.agent.dialogue import Dialogue
from runtime.agent.prompting import opening
from runtime.agent.tools import Toolbox, Watch
from runtime.guards import allowlists
from runtime.ids import short_id
from runtime.library.contents import AnyRole
from runtime.monitoring import metrics
from runtime.processor.processor import detect, perform
from runtime.processor.reply import Part
from runtime.processor.work import IN_DOUBT, Work
from workers.changes import ConflictError

log = structlog.get_logger()

Draft = Callable[[str, Callable[[str], str]], None]
"""Takes the text so far, and the function that says how much of it may be shown."""

_HAND_OVERS_DEEP = 4


@dataclass
class Agent:
    work: Work
    history: tuple[Exchange, ...] = ()
    inputs: Mapping[str, Any] = field(default_factory=dict)
    quoted: frozenset[str] = frozenset()
    """The inputs that the text already holds, which the model need not be shown twice."""
    draft: Draft | None = None
    attachments: tuple[Attachment, ...] = ()
    output: type[BaseModel] | None = None
    """In place of the role's own output type, where only the task knows which fields it needs."""
    tools: Sequence[str] | None = None
    """In place of the role's own tools, likewise."""
    watch: Watch | None = None
    """Hears of each tool call."""
    _in_doubt: bool = False
    """Whether the model's prose could leave the user believing that something was done."""

    def context(self, text: str, addressed: bool = False) -> Context:
        work, origin = self.work, self.work.origin
        return Context(
            text=text,
            request=origin.request,
            now=work.now,
            user=origin.user,
            conversation=origin.conversation,
            private=origin.private,
            addressed=addressed,
            in_task=work.task is not None,
            history=self.history,
            inputs=self.inputs,
            attachments=self.attachments,
            catalogue=work.library.catalogue,
            seed=work.journal.job_id,
        )

    async def run(self, name: str, text: str, *, addressed: bool = False, scope: str = "", depth: int = 0) -> Any:
        """Run a role to its end and return its output. What it says and does is left in the work."""
        work = self.work
        if (role := work.library.roles.get(name)) is None:
            raise PermanentError(f"There is no role '{name}'.{suggest(name, work.library.roles)}")
        if depth > _HAND_OVERS_DEEP:
            raise PermanentError(f"Roles keep handing this over to each other ({name}), so I stopped.")
        if role.reach != "internal" and not role.urgent and work.services.rules.bars(name, work.origin):
            raise DeniedError(f"The role '{name}' is not allowed here, by a rule in the settings.")
        role = replace(role, output=self.output) if self.output else role
        role = role if self.tools is None else replace(role, tools=self.tools)
        work.roles.append(name)
        if depth == 0:
            work.own_words += [each.request for each in self.history if each.user == work.origin.user]
        budget = budget_of(work, role)
        seconds = work.services.settings.for_role(name).timeout or (budget.seconds if budget else None)
        work.acting.append((name, budget))
        try:
            async with asyncio.timeout(seconds) as timer:
                return await self._rounds(role, text, addressed, scope, depth)
        except TimeoutError:
            if not timer.expired():
                raise
            doubt = f" {IN_DOUBT}" if work.write_in_doubt else ""
            raise TransientError(f"The role '{name}' took more than its {duration(seconds or 0)}.{doubt}") from None
        finally:
            work.acting.pop()

    async def _rounds(self, role: AnyRole, text: str, addressed: bool, scope: str, depth: int) -> Any:
        work, name = self.work, role.name
        ctx = self.context(text, addressed)
        for round_number in range(limits.QUESTION_ROUNDS):
            here = f"{scope}{name}/{round_number}"
            ctx = replace(ctx, now=work.now, seed=f"{work.journal.job_id}/{here}")
            recordings.note_asked(work, here, name, role.version, ctx)
            output, items = await self.decide(role, ctx, here)
            recordings.note_returned(work, here, items)
            for item in items:
                if isinstance(item, Intent):
                    allowlists.check_returned(work, role, item)
            if not (answers := await self._act(items, ctx, here, depth)):
                if depth == 0 and self._in_doubt and not work.has_acted:
                    work.say("nothing done", Part("text", claims.NOTHING_DONE))
                return output
            ctx = replace(ctx, answers=(*ctx.answers, *answers))
        raise PermanentError(f"The role '{name}' asked {limits.QUESTION_ROUNDS} rounds of questions, so I stopped it.")

    async def decide(self, role: AnyRole, ctx: Context, scope: str) -> tuple[Any, list[str | Intent]]:
        """The role's output and what its `post` returns, none of which has been carried out."""
        with _blaming(role, "pre"):
            data = await role.pre(ctx, _Reader(self.work, scope)) if role.pre else None
        output = matched(role, ctx)
        if output is None and role.known is not None:
            with _blaming(role, "known"):
                output = role.known(data)
        dialogue = None
        if output is None and role.prompt is not None:
            dialogue = self._dialogue(role, ctx, data, scope)
            output = await dialogue.output()
        elif output is None:
            if role.match is not None:
                raise PermanentError(f"/{role.name} did not understand that. It is for this: {role.description}")
            output = ctx.text
        items = self._post(role, output, ctx, data, by_model=dialogue is not None)
        if (faults := _revisions(items)) and role.prompt is not None:
            dialogue = dialogue or self._dialogue(role, ctx, data, scope)
            reason = next(item.reason for item in items if isinstance(item, Revise))
            output = await dialogue.revised(faults)
            items = self._post(role, output, ctx, data, by_model=True)
            metrics.REVISIONS.add(role.name, reason, "failed" if _revisions(items) else "done")
        if faults := _revisions(items):
            listed = "\n".join(f"- {fault}" for fault in faults)
            raise TransientError(f"The model's answer was not usable, even at the second try:\n{listed}")
        self.work.unsound.clear()  # from here on, effects depend on these replies
        return output, items

    def _dialogue(self, role: AnyRole, ctx: Context, data: Any, scope: str) -> Dialogue:
        shown = {name: value for name, value in ctx.inputs.items() if name not in self.quoted and value is not None}
        with _blaming(role, "show"):
            if (own := role.show(data) if role.show else None if role.brief else data) is not None:
                shown[role.name] = self.work.blobs.plain(own)
        self.work.outside |= role.history and any(exchange.outside for exchange in ctx.history)
        self.work.personal |= role.history and any(exchange.personal for exchange in ctx.history)
        visible = role.draft or (str if role.post is None else None)

        def on_text(text: str) -> None:
            if self.draft is not None and visible is not None and role.output is str:
                self.draft(text, lambda so_far: claims.without_claims(visible(so_far), ctx.text))

        with _blaming(role, "prompt"):
            start = opening(role, ctx, role.brief(data) if role.brief else "", shown)
            return Dialogue(self.work, role, start, Toolbox(self.work, role, self.watch), scope, on_text)

    def _post(self, role: AnyRole, output: Any, ctx: Context, data: Any, by_model: bool) -> list[str | Intent]:
        written = as_text(self.work.blobs.plain(output)) if by_model or role.post is None else ""
        if role.post is None:
            items: list[str | Intent] = [written]
        else:
            with _blaming(role, "post"):
                items = detect(role.post(output, ctx, data))
        if not by_model or (role.post is None and role.output is not str):
            return items
        vouched = [claims.without_claims(each, ctx.text, written) if isinstance(each, str) else each for each in items]
        speaks = role.output is str and any(isinstance(each, str) for each in items)
        self._in_doubt |= vouched != items or (speaks and claims.asks_for_action(ctx.text))
        return [claims.without_marks(each, written) if isinstance(each, str) else each for each in vouched]

    async def _act(self, items: list[str | Intent], ctx: Context, scope: str, depth: int) -> list[Answer]:
        answers = []
        # Questions go last, so that everything else is done and said before the wait.
        for index, item in sorted(enumerate(items), key=lambda numbered: isinstance(numbered[1], Ask)):
            step = f"{scope}/{index}"
            if isinstance(item, str):
                self.work.say(step, Part("text", item))
            elif isinstance(item, HandOver):
                text = item.text or ctx.text
                await self.run(item.role, text, addressed=item.text is not None, scope=f"{step}/", depth=depth + 1)
            else:
                output = await perform(self.work, item, step, "post")
                if isinstance(item, Ask):
                    answers.append(Answer(question=item.question, text={True: "yes", False: "no"}.get(output, output)))
        return answers


class _Reader:
    """The `read` that `pre` is given. A read is journalled under its content, so reads may overlap."""

    def __init__(self, work: Work, scope: str) -> None:
        self._work = work
        self._scope = scope
        self._times: Counter[str] = Counter()

    async def __call__(self, intent: Intent) -> Any:
        work = self._work
        digest = short_id(to_json(work.blobs.plain(intent)).decode())
        self._times[digest] += 1
        output = await perform(work, intent, f"{self._scope}/read:{digest}:{self._times[digest]}", "pre")
        output, model = await work.blobs.with_bytes(output), work.library.performer(intent).output
        return output if model is None else model.model_validate(output)


def budget_of(work: Work, role: AnyRole) -> Budget | None:
    owners = work.services.settings.for_role(role.name).budget
    return role.budget.overridden_by(owners) if role.budget else owners


def matched(role: AnyRole, ctx: Context) -> Any:
    with _blaming(role, "match"):
        output = role.match(ctx.text, ctx) if role.match else None
        if output is not None and not isinstance(output, role.output):
            raise TypeError(f"it must return {role.output.__name__} or None, not {type(output).__name__}")
    return output


def _revisions(items: list[str | Intent]) -> list[str]:
    return [fault for item in items if isinstance(item, Revise) for fault in item.faults]


@contextmanager
def _blaming(role: AnyRole, function: str) -> Iterator[None]:
    try:
        yield
    except (IntentError, ConflictError):
        raise
    except (Exception, SystemExit) as error:
        log.exception("role failed", role=role.name, function=function)
        raise TransientError(f"The role '{role.name}' failed in its `{function}`: {explain(error)}") from error
