"""A whole bot for a test: send a message, then compare what came of it."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count
from os import PathLike
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn, TypeVar, cast

from structlog.testing import capture_logs

from intents.arguments import build
from intents.base import Intent
from intents.catalogue import Catalogue
from intents.origin import Origin
from intents.performer import Outcome
from intents.plain import plain
from intents.wording import one_line
from roles.builtin.answer_check import answer_check
from roles.builtin.router import router
from roles.context import Exchange
from runtime.agent.routing import ToRole, route
from runtime.agent.universal import Agent
from runtime.channels.inbox import check_message
from runtime.channels.users import OWNER, own_conversation
from runtime.guards.options import Rule
from runtime.home import Home
from runtime.library.loader import Loader, load
from runtime.models.base import Request
from runtime.models.fallback import Models
from runtime.models.objections import objection
from runtime.models.scripted import ScriptedModel
from runtime.processor import answers, questions
from runtime.processor.processor import perform
from runtime.processor.reply import Part, render
from runtime.processor.work import Work
from runtime.services import Services
from runtime.settings import Settings
from runtime.testing import folders
from runtime.testing.clock import Clock
from runtime.testing.halting import halt, surfacing
from runtime.testing.jobs import Job, Turn, joined
from runtime.testing.standins import Canned, rehearsing
from runtime.testing.store import RecordStore

T = TypeVar("T")
_NO_APPROVALS = (Rule(decision="allow", destinations=("*",)),)


class Bot:
    """Has the built-in roles, the role files in `folder`, and the roles, performers and modules that it is given."""

    def __init__(self, *more: folders.Loadable, folder: str | PathLike[str] | None = None) -> None:
        self.model = ScriptedModel(_unscripted)
        self.clock = Clock()
        self.history: list[Exchange] = []
        self.user = OWNER
        self.conversation = own_conversation(OWNER)
        self.private = True
        self._canned = Canned()
        self._store = RecordStore()
        self._jobs: dict[str, Job] = {}
        self._numbers = count(1)
        self._library = self._built_in = load(None)
        self._home = Home(Path.cwd())
        if folder is not None:
            folder = Path(folder).expanduser().resolve(strict=True)
            self._library, self._home = folders.library_of(folder), Home(folder.parent)
            more = (*folders.imported_directly(folder), *more)
        if more:
            self.add(*more)

    @property
    def catalogue(self) -> Catalogue:
        """What a role sees as `ctx.catalogue`, for `named_intent`."""
        return self._library.catalogue

    def add(self, *more: folders.Loadable) -> None:
        """Add roles, performers, or all those of a module. Each replaces any of the same name."""
        self._library = folders.extended(self._library, more)

    def given(self, intent: Intent | type[Intent], output: Any, *later: Any) -> None:
        """Can the output of one intent, or of all of a type. Several are given in order, and the last ever after.

        An output may also be an `Outcome`, an exception to raise, or a function of the intent.
        """
        self._canned.add(intent, (output, *later))

    def send(self, text: str) -> Turn:
        """Handle a message as the daemon would. What would fail the turn is raised instead."""
        __tracebackhide__ = True
        return _finish(self._handle(text))

    def emit(self, name: str, data: Any = None) -> Turn:
        """Run every role that is `on` the event."""
        __tracebackhide__ = True
        event = {"name": name, "data": plain(data, lambda raw: raw)}
        turns = []
        for role in self._library.catalogue.listeners(name):
            job = self._job("", inputs={"event": event}, in_task=True)
            job.to = ToRole(role, f"Handle the event {name}.", addressed=True)
            turns.append(_finish(self._run(job, "")))
        return joined(turns)

    def perform(self, intent: Intent, *, key: str | None = None) -> Outcome:
        """Run the intent's real performer, effect and all. The same `key` gives it the same `call.key`."""
        __tracebackhide__ = True
        return _finish(self._perform(intent, key))

    async def _handle(self, text: str) -> Turn:
        __tracebackhide__ = True
        check_message(text)
        job, services = self._job(text, history=tuple(self.history)), self._services()
        work = await job.work(services, self._store)
        waiting = await questions.waiting_questions(self._store, self.conversation, self.user)
        destination = await route(Agent(work, job.history), text, waiting)
        if isinstance(destination, ToRole):
            job.to = destination
            return self._remember(text, await job.run(work, self._store), work)
        question, answer = destination.question, destination.answer
        if answer is None:
            await self._store.commit(answers.withdrawing(question, 1))
            reply = render([Part("receipt", f"Dropped the question: {one_line(question.value.text)}")])
            return self._remember(text, Turn(None, [], reply, ""), None)
        await self._store.commit(answers.answering(services, question, answer, job.at_ms, self.user))
        return await self._run(self._jobs[question.value.job], text)

    async def _run(self, job: Job, request: str) -> Turn:
        __tracebackhide__ = True
        work = await job.work(self._services(), self._store)
        return self._remember(request, await job.run(work, self._store), work)

    async def _perform(self, intent: Intent, key: str | None) -> Outcome:
        __tracebackhide__ = True
        real = self._library.performer(intent)
        work = await self._job("", in_task=True).work(self._services(), self._store)
        work.library.performers[intent.type] = replace(real, local=True)
        if key is not None:
            work.journal.job_id = f"key:{key}"
        await perform(work, intent, "task", "task")
        await work.save(staged=True)
        entry = work.recall(f"task:{intent.type}")
        output = await work.blobs.with_bytes(await work.blobs.unpack(entry["output"]))
        kinds = work.library.catalogue.intents
        then = [build(kinds[each["type"]], await work.blobs.with_bytes(each)) for each in entry.get("then", ())]
        typed = real.output.model_validate(output) if real.output and output is not None else output
        return Outcome(typed, entry.get("receipt", ""), then or ())

    def _job(self, text: str, **fields: Any) -> Job:
        origin = Origin(
            user=self.user,
            conversation=self.conversation,
            private=self.private,
            zone=self.clock.zone,
            request_id=f"test{next(self._numbers)}",
            request=text,
        )
        job = Job(origin, round(self.clock.now.timestamp() * 1000), **fields)
        self._jobs[job.id] = job
        return job

    def _services(self) -> Services:
        own = [name for name, role in self._library.roles.items() if role is not self._built_in.roles.get(name)]
        library = rehearsing(self._library, self._canned.perform, own)
        # Without it, a message's form decides whether it is an answer, and the script is all for the role.
        del library.roles[answer_check.name]
        loader = cast(Loader, SimpleNamespace(library=library, faults=[]))
        # Constructed, so that nothing comes from the environment.
        settings = Settings.model_construct(timezone=self.clock.zone, rules=_NO_APPROVALS)
        return Services(self._home, "", settings, self._store, loader, Models([self.model]))

    def _remember(self, request: str, turn: Turn, work: Work | None) -> Turn:
        if request or turn.reply:
            said = Exchange(
                request=request,
                reply=turn.reply,
                actions=tuple(work.actions) if work else (),
                user=self.user if request else "",
                outside=work is not None and work.outside,
            )
            self.history.append(said)
        return turn


def _finish(work: Coroutine[Any, Any, T]) -> T:
    __tracebackhide__ = True

    def run() -> T:
        __tracebackhide__ = True
        with capture_logs(), surfacing(), asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
            return runner.run(work)

    if asyncio._get_running_loop() is None:
        return run()
    with ThreadPoolExecutor(1) as thread:  # the test is async, and a thread can run only one loop
        return thread.submit(run).result()


def _unscripted(request: Request) -> NoReturn:
    if fault := objection(request):
        cause = (
            f"The answer for the role '{request.role}' was sent back to the model, and no other is scripted: {fault}"
        )
    elif request.role == router.name:
        cause = (
            "No command and no single `match` took the message, so the router asked the model, which has no answer "
            'left. Start the message with /ROLE, or script the choice: bot.model.says("/ROLE")'
        )
    else:
        cause = f"The role '{request.role}' asked the model, which has no answer left. Use bot.model.says(...) first."
    halt(AssertionError(cause))
