import asyncio
from typing import Annotated

from fastapi import APIRouter, Header, HTTPException, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

from intents import limits
from intents.base import Value
from runtime.channels import inbox
from runtime.channels.conversations import Message, as_served
from runtime.channels.turn_keys import load_turn
from runtime.processor.questions import questions_in
from runtime.services import Services
from runtime.web.callers import caller_of
from runtime.web.common import Label, answer, parse_body, promptly, read_body
from runtime.web.description import gives, takes
from runtime.web.events import conversation_events
from workers.signals import Signals

_CURSOR = r"^[0-9]{1,15}-[0-9]{1,15}$"
_LARGEST_BODY = 6 * limits.MESSAGE_BYTES + 4096  # JSON can spend six bytes on one


class NewMessage(Value):
    text: str
    conversation: Label | None = None
    user: Label | None = None
    id: Label | None = None


class Accepted(BaseModel):
    turn: str
    conversation: str


class Replied(Accepted, inbox.Answered):
    pass


class Messages(BaseModel):
    messages: list[Message]


class WaitingQuestion(BaseModel):
    id: str
    user: str
    text: str
    choices: tuple[str, ...]
    task: tuple[str, str] | None
    """The run and the task that wait for the answer."""
    uncertain: bool
    approvers: tuple[str, ...]
    """For an approval, those who can answer it."""


class Questions(BaseModel):
    questions: list[WaitingQuestion]


def add_routes(router: APIRouter, services: Services, signals: Signals, stopping: asyncio.Event) -> None:
    @router.post(
        "/api/messages",
        response_model=Replied,
        responses={202: {"model": Accepted}},
        openapi_extra=takes(NewMessage),
    )
    async def send_message(request: Request, wait: bool = True) -> Response:
        """Send a message and get the reply; with `wait=false`, return once it is stored."""
        message = parse_body(NewMessage, await read_body(request, _LARGEST_BODY))
        caller = caller_of(request)
        await caller.check_conversation(services.store, message.conversation, to_write=True)
        async with promptly():
            origin = await inbox.accept(
                services,
                message.text,
                channel="api",
                sender=message.user if caller.is_owner else caller.speaking_as(message.user),
                conversation=message.conversation,
                message_id=message.id,
                signing=caller.signing,
            )
        turn = origin.request_id
        if not wait:
            return answer(Accepted(turn=turn, conversation=origin.conversation), 202)
        answered = await signals.until(f"turn:{turn}", lambda: inbox.answer_to(services.store, turn))
        return answer(Replied(turn=turn, conversation=origin.conversation, reply=answered.reply, runs=answered.runs))

    @router.get("/api/turns/{turn}")
    async def wait_for_reply(request: Request, turn: str) -> inbox.Answered:
        """Wait for the reply to a message that was sent with `wait=false`."""
        async with promptly():
            if not (user := await inbox.sender_of(services.store, turn)) or not caller_of(request).may_see(user):
                raise HTTPException(404, "There is no such turn. It may have expired.")
            origin, _ = await load_turn(services.store, turn)
        answered = await signals.until(f"turn:{turn}", lambda: inbox.answer_to(services.store, turn))
        return inbox.Answered(reply=as_served(answered.reply, origin.conversation, is_theirs=True), runs=answered.runs)

    @router.get("/api/conversations/{conversation:path}/messages", response_model=Messages)
    async def list_messages(
        request: Request,
        conversation: str,
        after: Annotated[str | None, Query(pattern=_CURSOR)] = None,
        last: Annotated[int | None, Query(ge=1, le=1_000_000)] = None,
    ) -> Response:
        """The conversation's messages, oldest first."""
        await caller_of(request).check_conversation(services.store, conversation)
        async with promptly():
            found = await services.conversations.served(conversation, caller_of(request).may_see, after, last)
        return answer(Messages(messages=found))

    @router.get("/api/conversations/{conversation:path}/questions")
    async def list_questions(request: Request, conversation: str) -> Questions:
        """The questions that are waiting. Answer one with the message `/answer ID TEXT`."""
        await caller_of(request).check_conversation(services.store, conversation)
        async with promptly():
            found = [each.value for each in (await questions_in(conversation).all(services.store)).values()]
        found.sort(key=lambda each: each.asked)
        return Questions(questions=[WaitingQuestion.model_validate(each, from_attributes=True) for each in found])

    @router.get(
        "/api/conversations/{conversation:path}/events",
        response_class=StreamingResponse,
        responses=gives("text/event-stream"),
    )
    async def follow_events(
        request: Request,
        conversation: str,
        after: Annotated[str | None, Query(pattern=_CURSOR)] = None,
        last_event_id: Annotated[str | None, Header(pattern=_CURSOR)] = None,
    ) -> StreamingResponse:
        """Server-sent events: each `message` after the given id (or from now), `draft`s, and `progress` of runs."""
        await caller_of(request).check_conversation(services.store, conversation)
        if (cursor := last_event_id or after) is None:
            async with promptly():
                latest = await services.conversations.messages(conversation, last=1)
            cursor = latest[0].id if latest else "0-0"
        events = conversation_events(services, signals, stopping, conversation, caller_of(request), cursor)
        return StreamingResponse(events, media_type="text/event-stream")
