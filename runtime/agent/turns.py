"""The job that handles one message, from routing to the commit that holds its reply."""

import asyncio
from collections.abc import Sequence

import structlog
from pydantic_core import to_json

from intents.chat import Attachment
from intents.errors import IntentError, PermanentError, explain
from intents.origin import Origin
from intents.wording import duration, one_line
from roles.context import Action, Exchange
from runtime.agent import attachments, recordings, summaries
from runtime.agent.drafts import Drafts
from runtime.agent.routing import ToQuestion, ToRole, route
from runtime.agent.universal import Agent
from runtime.channels.turn_keys import load_turn, queueing, turn_key, turn_of, unpacked
from runtime.monitoring import watching
from runtime.processor import answers, questions
from runtime.processor.reply import Part, render
from runtime.processor.work import IN_DOUBT, Work
from runtime.saved.calling import offer_agents
from runtime.services import Services
from workers.changes import Change, ConflictError, retire, set_fields, signal
from workers.claim import CRASHES_ALLOWED, Claim, Interrupted
from workers.journal import Journal, journal_key
from workers.supervision import log_ids

log = structlog.get_logger()

_CONFLICT_ROUNDS = 50


async def handle_turn(services: Services, claim: Claim) -> None:
    log_ids.set({"turn": claim.ids[0]})
    origin, at = unpacked(*claim.cargo)
    with watching.turn(claim.ids[0], (claim.now - at) / 1000) as watch:
        await (turn := _Turn(services, claim, origin, at)).handle()
        watch.outcome = turn.outcome


class _OutOfLine(BaseException):
    """The message skipped the line because it looked like an answer, and is not one."""


class _Turn:
    def __init__(self, services: Services, claim: Claim, origin: Origin, at: int) -> None:
        self._services = services
        self._claim = claim
        self._origin = origin
        self._at = at
        self._drafts = Drafts(services.store, origin)
        self.outcome = "done"
        self._history_is_long = False
        self._files: tuple[Attachment, ...] = ()
        self._heard = origin.request
        """The message, with the words of any voice note."""
        self._work = self._new_work(origin, at)
        """This turn's own work, or that of the earlier turn whose question it answers."""

    async def handle(self) -> None:
        try:
            if self._claim.set_aside:
                raise PermanentError(
                    f"That message was set aside: its worker died {CRASHES_ALLOWED} times handling it."
                )
            await self._settle()
        except Interrupted as interruption:
            if interruption.reason in ("fenced", "shutdown") or (
                interruption.reason == "timeout" and self._work.write_in_doubt
            ):
                raise
            # A commit may have been in flight, and what it did must be in the reply.
            self._work.journal = await self._journal(self._work.journal.job_id)
            limit, is_stopped = duration(self._services.settings.turn_timeout), interruption.reason == "cancelled"
            text = "Stopped." if is_stopped else f"That took more than {limit}, so I gave up."
            await self._fail(f"{text} {IN_DOUBT}" if self._work.write_in_doubt else text, advises=not is_stopped)
            self.outcome = "interrupted"
        except IntentError as error:
            log.warning("turn failed", error=str(error))
            await self._fail(str(error))
        except Exception as error:
            log.exception("turn failed")
            await self._fail(f"That did not work: {explain(error)}")
        finally:
            self._drafts.close()

    async def _settle(self) -> None:
        for _ in range(_CONFLICT_ROUNDS):
            try:
                return await self._attempt()
            except ConflictError:
                self._claim.conflicted = True
        raise PermanentError("What you asked to change kept changing meanwhile, so nothing was done. Try again.")

    async def _attempt(self) -> None:
        try:
            await self._claim.interruptibly(self._run, self._services.settings.turn_timeout)
        except _OutOfLine:
            self.outcome = "interrupted"
            await self._claim.finish([queueing(self._origin.request_id, self._origin.conversation)])
        except questions.Park as park:
            parts, self.outcome = self._work.unsaid(), "waiting"
            await self._reply(parts, await answers.parking(self._work, park.question), parked=True, cancellable=True)
        else:
            await self._reply(self._work.unsaid(), self._work.ending(), cancellable=self._work.has_effects)

    async def _run(self) -> None:
        services, origin = self._services, self._origin
        await services.loader.current()
        work = self._work = self._new_work(origin, self._at)
        self._files = await attachments.read(work)
        origin, self._heard = work.origin, work.origin.request
        if (start := work.recall("start")) is None:
            past, waiting, _ = await asyncio.gather(
                services.conversations.history.read(origin.conversation),
                questions.all_questions(services.store, origin.conversation),
                offer_agents(work, origin.request),
            )
            history, self._history_is_long = past.shown(origin), past.is_long
            # A "yes" that was sent before an approval was asked for is no answer to it.
            waiting = [each for each in waiting if not each.value.approvers or each.value.asked <= self._at]
            destination = await route(self._agent(history), origin.request, waiting)
            if isinstance(destination, ToRole):
                if not (self._claim.in_line or work.library.roles[destination.role].urgent):
                    raise _OutOfLine
                start = {"history": history, **vars(destination)}
                work.note("start", start)
            elif (start := await self._answer(destination)) is None:
                return
        elif "continues" not in start:
            await offer_agents(work, origin.request)
        if "continues" in start:
            earlier, at = await load_turn(services.store, turn_of(start["continues"]))
            journal = await self._journal(start["continues"])
            work = self._work = self._new_work(earlier, at)
            work.journal = journal
            start, self._files = work.recall("start"), (*await attachments.read(work), *self._files)
            await offer_agents(work, earlier.request)
        await self._agent(start["history"]).run(start["role"], start["text"], addressed=start["addressed"])

    async def _answer(self, destination: ToQuestion) -> dict[str, str] | None:
        """A task goes on by itself. A turn is taken up here, so that its reply is the reply to the answer."""
        work, question = self._work, destination.question.value
        services, answer, user = self._services, destination.answer, self._origin.user
        if answer is None:
            work.stage("answered", {}, answers.withdrawing(destination.question, services.settings.retention_ms))
            work.say("answered", Part("receipt", f"Dropped the question: {one_line(question.text)}"))
            return None
        changes = answers.answering(services, destination.question, answer, self._at, user)
        is_at_home = (question.user, question.conversation) == (user, self._origin.conversation)
        if question.task is not None or not is_at_home:
            changes += [] if question.task else await answers.continuing(services, question, self._at)
            work.stage("answered", {}, changes)
            work.say("answered", Part("receipt", _taken(question, answer)))
            if question.task and question.holds_a_run and answer == "yes" and not question.later:
                work.actions.append(Action(type="workflow", output={"runs": [question.task[0]]}))
            return None
        start = {"continues": question.job}
        work.stage("start", start, changes)
        await work.save(staged=True)
        return start

    async def _fail(self, text: str, *, advises: bool = True) -> None:
        work = self._work
        work.actions, work.asked, self.outcome = [], None, "failed"
        advice = work.library.roles[work.roles[-1]].if_failed if advises and work.roles else ""
        await self._reply([*work.committed_receipts(), Part("text", text), Part("text", advice)], work.failing())

    async def _reply(
        self, parts: Sequence[Part], changes: list[Change], *, parked: bool = False, cancellable: bool = False
    ) -> None:
        work, origin, turn = self._work, self._origin, self._origin.request_id
        reply = render(parts) or "There is nothing to report."
        starts = [each.output for each in work.actions if work.library.performers[each.type].starts_runs]
        runs = [run for output in starts if output for run in output["runs"]]
        exchange = Exchange(
            request=self._heard,
            reply=reply,
            actions=tuple(work.actions),
            user=origin.user,
            outside=work.outside,
            personal=work.personal,
        )
        conversations, files = self._services.conversations, [] if parked else attachments.for_the_history(self._files)
        # A parked turn is unfinished, so its record and journal must not expire.
        ended = {turn_key(turn), work.journal.owner} - {work.journal.owner if parked else None}
        changes += [
            set_fields(turn_key(turn), {"reply": reply, "runs": to_json(runs).decode()}),
            *(change for each in files for change in conversations.history.adding(origin, each)),
            *conversations.saying(origin, exchange, turn, off_record=work.off_record, asks=work.asked),
            *(retire(key, self._services.settings.retention_ms) for key in ended if key),
            *recordings.indexing(work.journal.job_id, work.roles, self._services.settings.retention_ms),
            signal("daemons", f"turn:{turn}"),
        ]
        if self._history_is_long and work.model_calls:  # a conversation that needs no model is never charged for one
            changes.append(summaries.queueing(origin))
        self._drafts.close()
        await self._claim.finish(changes, cancellable=cancellable)
        log.info("turn answered", roles=",".join(work.roles), model_calls=work.model_calls)

    def _agent(self, history: list[str]) -> Agent:
        return Agent(
            self._work, tuple(map(Exchange.model_validate_json, history)), draft=self._drafts, attachments=self._files
        )

    def _new_work(self, origin: Origin, at: int) -> Work:
        return Work.of_claim(self._services, self._claim, origin, at)

    async def _journal(self, job: str) -> Journal:
        return Journal(job, turn_key(turn_of(job)), await self._services.store.hash(journal_key(job)))


def _taken(question: questions.Question, answer: str) -> str:
    if question.task is None:
        verdict = "Approved." if answer == "yes" else "Declined."
        return verdict if question.approvers else f"Answered: {one_line(answer)}"
    run, task = question.task
    if question.later and answer == "yes":
        return f"Approved. Run {run} waits for another approval."
    if question.holds_a_run:
        return f"Approved. Run {run} is running." if answer == "yes" else f"Declined. None of run {run} was done."
    return f"Task '{task}' of run {run} has your answer: {one_line(answer)}"
