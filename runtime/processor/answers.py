"""The changes that store a question, and those that settle it. Its record's version lets only one answer count."""

from typing import TYPE_CHECKING

from intents.origin import Origin
from roles.context import Exchange
from runtime.channels import users
from runtime.channels.turn_keys import TURNS_QUEUE, load_turn, queueing, turn_job, turn_key, turn_of
from runtime.guards import audit
from runtime.guards.wording import quoted
from runtime.ids import short_id
from runtime.processor import unanswered
from runtime.processor.questions import EXPIRED, Question, questions_in
from runtime.processor.reply import unmarked
from runtime.processor.work import Work
from workers.changes import Change, command, dequeue, enqueue, retire, set_fields
from workers.claim import Claim
from workers.graph import runs
from workers.graph.layout import run_key
from workers.journal import Journal
from workers.records import Versioned

if TYPE_CHECKING:
    from runtime.services import Services

_QUOTED_REQUEST = 300
_YEAR_MS = 365 * 86_400_000
"""Only approvals expire, so another question may wait long."""
_OUTCOMES: dict[str, audit.Outcome] = {"yes": "approved", "no": "declined", EXPIRED: "expired"}


def whereabouts_key(question: str) -> str:
    """Holds the conversation of a question, so that an answer from another, or a late one, finds it."""
    return f"intentd:question:{question}"


async def parking(work: Work, question: Question) -> list[Change]:
    work.mark_said()
    asked = question.model_copy(update={"asked": max(question.asked, await work.clock())})
    return [*work.ending(), *storing(work.services, work.origin, asked)]


def storing(services: "Services", origin: Origin, question: Question) -> list[Change]:
    if question.approvers:
        words = f", who wrote {quoted(origin.request, _QUOTED_REQUEST)}" if origin.request else ""
        question = question.model_copy(update={"requester": quoted(origin.name or origin.user) + words})
    return _storing(services, question)


def _storing(services: "Services", question: Question) -> list[Change]:
    lasts_ms = int(services.settings.approval_hours * 3_600_000)
    kept_ms = (lasts_ms if question.approvers else _YEAR_MS) + services.settings.retention_ms
    changes = [
        *questions_in(question.conversation).put(question.id, question, 0),
        *unanswered.listing(question),
        command("SET", whereabouts_key(question.id), question.conversation, "PX", kept_ms),
        _auditing(services, question, "asked"),
    ]
    if question.approvers:
        ids, due = [question.conversation, question.id], question.asked + lasts_ms
        changes.append(enqueue(_expiry(question), "expiry", ids, pool="turns", queue=TURNS_QUEUE, due_ms=due))
        for approver in set(question.approvers) - {question.user}:
            job = f"notice:{question.id}:{question.asked}:{approver}"
            changes.append(enqueue(job, "notice", [*ids, approver], pool="turns", queue=TURNS_QUEUE))
    return changes


async def notify(services: "Services", claim: Claim) -> None:
    """The job that puts an approval to someone other than the requester, wherever they are to be reached."""
    conversation, question, approver = claim.ids
    changes = []
    if found := await questions_in(conversation).get(services.store, question):
        run = f" (run {found.value.task[0]})" if found.value.task else ""
        text = (
            f"Your approval is needed{run}, for {found.value.requester}.\n\n{found.value.text} "
            f"Answer with `/answer {question} yes` or `/answer {question} no`."
        )
        changes = _telling(services, approver, await users.home_of(services.store, approver), text, found.value)
    await claim.finish(changes)


def answering(services: "Services", waiting: Versioned[Question], text: str, now_ms: int, by: str) -> list[Change]:
    """A task or a run goes on by itself. A turn is for the caller to take up, or to queue with `continuing`."""
    question = waiting.value
    outcome = _OUTCOMES[text] if question.approvers else "answered"
    changes = [
        *_removing(waiting, services.settings.retention_ms),
        _auditing(services, question, outcome, by),
    ]
    if question.task is not None and question.holds_a_run:
        run = question.task[0]
        if text == "yes":
            return changes + (_passing_on(services, question, run, now_ms) if question.later else runs.releasing(run))
        reason = f"Run {run} was {'not approved in time' if text == EXPIRED else 'declined'}, so none of it was done."
        changes += [*runs.cancelling(run), set_fields(run_key(run), {"error": reason, "report": reason})]
        return changes + (
            _telling(services, question.user, question.conversation, reason) if by != question.user else []
        )
    entry = {f"{question.step}/answer": {"text": text, "at": now_ms}}
    changes += Journal(question.job, question.owner, {}).writing(entry)
    return [*changes, runs.resuming(*question.task)] if question.task else changes


def _passing_on(services: "Services", approved: Question, run: str, now_ms: int) -> list[Change]:
    following = {"id": short_id(approved.id, run, length=6), "asked": now_ms, "later": approved.later[1:]}
    question = approved.model_copy(update=following | approved.later[0]._asdict())
    return [
        *_storing(services, question),
        *runs.holding_for(run, (questions_in(question.conversation).key, question.id)),
        *_telling(services, question.user, question.conversation, question.to_requester, question.offered),
    ]


async def continuing(services: "Services", question: Question, now_ms: int) -> list[Change]:
    """Queue a turn with no message of its own, which takes up a parked one in that one's conversation."""
    origin, _ = await load_turn(services.store, turn_of(question.job))
    turn = short_id(question.job, question.step, length=20)
    silent = origin.model_copy(update={"request_id": turn, "request": ""})
    return [
        set_fields(turn_key(turn), {"origin": silent.model_dump_json(), "user": origin.user, "at": str(now_ms)}),
        *Journal(turn_job(turn), turn_key(turn), {}).writing({"start": {"continues": question.job}}),
        queueing(turn, origin.conversation, has_journal=True),
    ]


def withdrawing(waiting: Versioned[Question], retention_ms: int) -> list[Change]:
    """Ends a parked turn without an answer."""
    return [*_removing(waiting, retention_ms), retire(waiting.value.owner, retention_ms)]


def _removing(waiting: Versioned[Question], retention_ms: int) -> list[Change]:
    version, question = waiting
    return [
        *questions_in(question.conversation).drop(question.id, version),
        *unanswered.unlisting(question),
        dequeue(_expiry(question)),
        command("PEXPIRE", whereabouts_key(question.id), retention_ms),
    ]


async def expire(services: "Services", claim: Claim) -> None:
    """The job that runs when an approval's time is up."""
    conversation, question = claim.ids

    async def expiring() -> list[Change]:
        if (waiting := await questions_in(conversation).get(services.store, question)) is None:
            return []
        changes = answering(services, waiting, EXPIRED, claim.now, "")
        return changes if waiting.value.task else changes + await continuing(services, waiting.value, claim.now)

    await claim.finish_with(expiring)


def _expiry(question: Question) -> str:
    return f"expiry:{question.id}:{question.asked}"


def _telling(
    services: "Services", user: str, conversation: str, text: str, asks: Question | None = None
) -> list[Change]:
    # It may quote outside text, and another person's request.
    origin = Origin(user=user, conversation=conversation, request_id="")
    return services.conversations.saying(
        origin, Exchange(reply=unmarked(text), outside=True), off_record=True, asks=asks
    )


def _auditing(services: "Services", question: Question, outcome: audit.Outcome, by: str = "") -> Change:
    turn = "" if question.task else turn_of(question.job)
    origin = Origin(user=question.user, conversation=question.conversation, request_id=turn)
    place = dict(zip(("run",) if question.holds_a_run else ("run", "task"), question.task or (), strict=False))
    # The lines after the first hold arguments, which are for the intent's own entry to record or not.
    about = question.text.partition("\n")[0]
    what, detail = ("approval", about) if question.approvers or question.uncertain else ("question", "")
    return audit.recording(services.settings, origin, what, outcome, f"{question.id} {detail}", by=by, **place)
