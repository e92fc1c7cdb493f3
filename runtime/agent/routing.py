"""Decides what a message is: a command, an answer to a waiting question, or a request for a role."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import structlog

from intents.errors import DeniedError, IntentError, PermanentError
from intents.wording import one_line, suggest
from roles import Context
from roles.builtin.agents import agents
from roles.builtin.conversation import conversation
from roles.builtin.router import router
from roles.sentences import is_request
from runtime.agent import free_text
from runtime.agent.universal import Agent, matched
from runtime.channels.users import OWNER
from runtime.library.contents import Library
from runtime.library.names import ANSWER_COMMAND
from runtime.processor.answers import whereabouts_key
from runtime.processor.questions import Question, questions_in
from workers.records import Versioned

log = structlog.get_logger()

Waiting = Sequence[Versioned[Question]]

_COMMAND = re.compile(r"\s*/([\w-]+)(?:\s+(.*))?", re.DOTALL)
_RUN = re.compile(r"^\s*run\s+(?=/)", re.IGNORECASE)
_CASUAL = re.compile(r"\W*(?:ok(?:ay)?|sure)\W*", re.IGNORECASE)
_APPROVES = re.compile(r"\W*(?:yes|approved?|go ahead)\W*", re.IGNORECASE)
_EXPECTED_WITHIN = 4


@dataclass(frozen=True)
class ToRole:
    role: str
    text: str
    addressed: bool = False


@dataclass(frozen=True)
class ToQuestion:
    question: Versioned[Question]
    answer: str | None
    """None withdraws the question."""


def skips_the_line(text: str, waiting: Waiting, library: Library) -> bool:
    """Whether a message is looked at at once, even while its conversation is busy."""
    if command := _COMMAND.fullmatch(text):
        role = library.roles.get(command[1].lower())
        return command[1].lower() == ANSWER_COMMAND or (role is not None and role.urgent)
    if any(each.value.choice(text) for each in waiting):
        return True
    return any(not each.value.choices for each in waiting) and not (free_text.changes_subject(text) or is_request(text))


async def route(agent: Agent, text: str, asked: Waiting) -> ToRole | ToQuestion:
    library, user = agent.work.library, agent.work.origin.user
    waiting = [each for each in asked if each.value.is_for(user)]
    if command := _COMMAND.fullmatch(text):
        name, rest = command[1].lower(), (command[2] or "").strip()
        if name != ANSWER_COMMAND:
            return _command(agent, name, rest)
        return _explicit_answer(rest, await _named_question(agent, rest) or waiting)
    if chosen := _chosen(agent, waiting, text):
        return _explicit_answer(text, chosen)
    if _APPROVES.fullmatch(text) and not waiting and any(each.value.approvers for each in asked):
        raise DeniedError("What is waiting here is not yours to approve.")
    latest = waiting[-1:]
    if _APPROVES.fullmatch(text) and latest and latest[0].value.choices and free_text.is_fresh(agent, latest[0].value):
        return _explicit_answer(text, latest)  # it picks nothing, so the choices are put again
    own = [each for each in waiting if each.value.task is None]
    if free_text.NEVER_MIND.fullmatch(text) and own:
        return ToQuestion(own[-1], None)
    ctx = agent.context(text)
    expecting, goes_first = _expecting(agent, ctx)
    if expecting and goes_first:
        return ToRole(expecting, text)
    if len(matching := _matching(library, ctx)) == 1:
        return ToRole(matching[0], text)
    open_questions = [each for each in waiting if not each.value.choices]
    if open_questions and not matching and await free_text.answers(agent, open_questions[-1].value, text):
        # A turn's question was the last thing said. Those of tasks come at any time, so none is the obvious one.
        meant = open_questions[-1:] if open_questions[-1].value.task is None else open_questions
        return _explicit_answer(text.strip(), meant)
    return ToRole(expecting if expecting and not matching else router.name, text)


def role_for(agent: Agent, text: str) -> tuple[str, str]:
    """The role and its text for a request that is to be carried out later, chosen with no model call."""
    if command := _COMMAND.fullmatch(_RUN.sub("", text)):
        named = _command(agent, command[1].lower(), (command[2] or "").strip())
        is_saved = agent.work.library.roles[named.role].reach == "saved"
        return (agents.name, f"/{named.role} {named.text}") if is_saved else (named.role, named.text)
    matching = _matching(agent.work.library, agent.context(text))
    return matching[0] if len(matching) == 1 else router.name, text


def answering_role(roles: Sequence[str]) -> str | None:
    """The last of those that ran. A router that hands over to nobody has answered as the conversation role."""
    if not roles:
        return None
    return conversation.name if roles[-1] == router.name else roles[-1]


def _expecting(agent: Agent, ctx: Context) -> tuple[str | None, bool]:
    """The role whose `Expect` covers this message, and whether it goes before other roles' matches."""
    work = agent.work
    for since, exchange in enumerate(reversed(ctx.own_exchanges[-_EXPECTED_WITHIN:])):
        done = {each.type: each.output for each in exchange.actions}
        if expected := done.get("expect"):
            if (role := work.library.roles.get(expected["role"])) is None or work.now_ms > expected["until"]:
                break
            is_match = matched(role, ctx) is not None
            return role.name if is_match or not expected["only_matches"] else None, is_match and since == 0
        if "stop" in done or exchange.reply.endswith("?"):  # what comes next answers that question
            break
    return None, False


def _chosen(agent: Agent, waiting: Waiting, text: str) -> Waiting:
    """The questions whose choice a message may be. A stray "ok" says nothing to one that the user has passed over."""
    fitting = [each for each in waiting if each.value.choice(text)]
    if not _CASUAL.fullmatch(text):
        return fitting
    return [each for each in fitting if each.value.approvers or free_text.is_fresh(agent, each.value)]


def _command(agent: Agent, name: str, text: str) -> ToRole:
    commands = [role.name for role in agent.work.library.roles.values() if role.reach != "internal"]
    if name not in commands:
        loader = agent.work.services.loader
        if agent.work.services.settings.for_role(name).disabled:
            raise PermanentError(f"/{name} is switched off in the settings.")
        broken = " A role file has a fault: see `intentd status`." if loader.faults else ""
        if agent.work.origin.user == OWNER and (faults := loader.faults_of(name)):  # they hold the host's paths
            raise PermanentError(f"/{name} is not loaded. {faults[0]}")
        raise PermanentError(f"There is no command /{name[:100]}.{suggest(name, commands)}{broken}")
    return ToRole(name, text, addressed=True)


def _matching(library: Library, ctx: Context) -> list[str]:
    names = []
    for role in library.roles.values():
        try:
            if role.reach == "routed" and matched(role, ctx) is not None:
                names.append(role.name)
        except IntentError as error:  # one role's broken `match` must not cost every message
            log.warning("match failed", role=role.name, error=str(error))
    return names


async def _named_question(agent: Agent, text: str) -> Waiting:
    """A question can be answered from any conversation, by its id."""
    store, question = agent.work.services.store, text.partition(" ")[0][:20].lower()
    if (conversation := await store.read("GET", whereabouts_key(question))) is None:
        return ()
    if (found := await questions_in(conversation).get(store, question)) is None:
        raise PermanentError(f"Question {question} has already been settled, so this changed nothing.")
    if not found.value.is_for(agent.work.origin.user):
        raise DeniedError(f"Question {question} is not yours to answer.")
    return [found]


def _explicit_answer(text: str, waiting: Waiting) -> ToQuestion:
    if not waiting:
        raise PermanentError("No question is waiting for you here.")
    first, _, rest = text.partition(" ")
    if named := [each for each in waiting if each.value.id == first.lower()]:
        waiting, text = named, rest.strip()
    if len(waiting) > 1 or not text:
        lines = [f"- `/answer {each.value.id} ...` {one_line(each.value.wording, 300)}" for each in waiting[:20]]
        raise PermanentError("\n".join(["Say which question you are answering, and how:", *lines]))
    question = waiting[0].value
    answer = question.choice(text) if question.choices else text
    if answer is None:
        raise PermanentError(f"That is not one of the choices. {question.wording}")
    return ToQuestion(waiting[0], answer)
