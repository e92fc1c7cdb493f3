"""What waits for a user's answer. It is answered as in chat, by the message `/answer ID TEXT`."""

from fastapi import APIRouter, Request
from pydantic import BaseModel

from runtime.channels.places import channel_of
from runtime.guards.secrecy import without_secrets
from runtime.processor import unanswered
from runtime.processor.questions import Question, all_questions
from runtime.services import Services
from runtime.web.callers import Caller, caller_of
from runtime.web.common import Limit, Offset, promptly
from runtime.web.runs import visible_run
from workers.graph.layout import ROOT


class Asked(BaseModel):
    id: str
    text: str
    choices: tuple[str, ...]
    kind: str
    """An approval, an uncertain write, or a question."""
    asked: int
    expires: int | None
    channel: str | None
    requester: str
    """Who asked for it and in what words, if that was someone else."""
    run: str | None
    task: str | None
    answerable: bool


class Waiting(BaseModel):
    questions: list[Asked]
    total: int


def add_routes(router: APIRouter, services: Services) -> None:
    store, lasts_ms = services.store, int(services.settings.approval_hours * 3_600_000)

    def shown(question: Question, caller: Caller) -> Asked:
        run, task = question.task if question.task and caller.may_see(question.user) else (None, None)
        return Asked(
            id=question.id,
            text=without_secrets(question.text),
            choices=question.choices,
            kind="approval" if question.approvers else "uncertain" if question.uncertain else "question",
            asked=question.asked,
            expires=question.asked + lasts_ms if question.approvers else None,
            channel=channel_of(question.conversation),
            requester="" if question.user == caller.user else without_secrets(question.requester),
            run=run,
            task=None if task == ROOT else task,
            answerable=question.is_for(caller.user),
        )

    @router.get("/api/questions")
    async def list_waiting(request: Request, offset: Offset = 0, limit: Limit = 20, newest: bool = False) -> Waiting:
        """The approvals and questions that the caller can answer, from all conversations, oldest or `newest` first."""
        caller = caller_of(request)
        async with promptly():
            found, total = await unanswered.page(store, caller.user, offset, limit, newest)
        return Waiting(questions=[shown(each, caller) for each in found], total=total)

    @router.get("/api/runs/{run}/questions")
    async def list_waiting_of_run(request: Request, run: str, offset: Offset = 0, limit: Limit = 20) -> Waiting:
        """What a run waits for, oldest first, whoever has to answer."""
        async with promptly():
            asked = await all_questions(store, (await visible_run(request, store, run)).conversation)
        found = [question for _, question in asked if question.task and question.task[0] == run]
        caller = caller_of(request)
        return Waiting(questions=[shown(each, caller) for each in found[offset : offset + limit]], total=len(found))
