"""What the workers are handed to run a task."""

from typing import Any

from intents.arguments import build
from intents.errors import PermanentError
from intents.references import as_text, references, resolve
from roles.context import Exchange
from runtime.agent.universal import Agent
from runtime.guards import authority, provenance
from runtime.guards.estimates import affording, certain
from runtime.monitoring import watching
from runtime.processor import answers, questions
from runtime.processor.processor import perform
from runtime.processor.reply import render
from runtime.processor.work import Work
from runtime.saved.calling import offer_agents
from runtime.services import Services
from workers.changes import Change
from workers.graph import report
from workers.graph.executor import Attempt, Finished, Parked
from workers.graph.layout import run_key
from workers.graph.node import Node


async def run_task(services: Services, attempt: Attempt, values: dict[str, Any]) -> Finished | Parked:
    node, work = attempt.node, _new_work(services, attempt.node)
    with watching.task(node) as watch:
        try:
            output = await (_run_role(work, node, values) if node.task.role else _perform(work, node, values))
        except questions.Park as park:
            watch.outcome = "waiting"
            return await _park(work, park.question)
        except BaseException:
            attempt.on_failure = work.failing()
            attempt.may_repeat, attempt.write_in_doubt = not work.write_failed, work.write_in_doubt
            raise
    if node.header.cause.kind == "silent":
        return Finished(output, work.outside, work.ending(), has_effects=work.has_effects)
    parts = work.unsaid()
    noted = report.noting(node.run, [text for kind, text in parts if kind == "receipt"], work.outside)
    said = render(part for part in parts if part.kind == "text")
    # The report gives what the task said, where it said or did something, rather than its raw output.
    shown = said if (parts or work.has_effects) and said != output else None
    return Finished(output, work.outside, [*work.ending(), *noted], shown, work.has_effects)


async def clear_items(
    services: Services, attempt: Attempt, values: dict[str, Any], items: list[Any]
) -> list[Change] | Parked:
    """Before a fan-out starts: one question for all its destinations, and a check that its budget can cover it."""
    node, work = attempt.node, _new_work(services, attempt.node)
    try:
        for intent, found in provenance.of_items(work, node, values, items).items() if work.outside else ():
            await authority.clear_list(work, intent, work.library.performers[intent], found, f"items:{intent}")
    except questions.Park as park:
        return await _park(work, park.question)
    except BaseException:
        attempt.on_failure = work.failing()
        raise
    tasks = certain(
        (node.task.model_copy(update={"each": items, "when": node.task.when if node.task.filters_items else None}),)
    )
    return [
        *affording(services, tasks, work.origin, run_key(node.run), node.header.budget, work.now_ms),
        *work.ending(),
    ]


def _new_work(services: Services, node: Node) -> Work:
    return Work.of_claim(services, node.claim, node.header.origin, node.claim.now, node)


async def _run_role(work: Work, node: Node, values: dict[str, Any]) -> Any:
    name, description = node.task.role or "", node.task.description
    start = work.recall("start") or {"now": work.now_ms}
    work.note("start", start)
    work.now_ms = start["now"]
    quoted = frozenset(reference.name for reference in references(description))
    agent = Agent(work, inputs=values, quoted=quoted)
    text = as_text(resolve(description, values))
    await offer_agents(work, text)
    output = await agent.run(name, text, addressed=True)
    return render(work.parts.values()) if isinstance(output, str) else work.blobs.plain(output)


async def _perform(work: Work, node: Node, values: dict[str, Any]) -> Any:
    kind = work.library.catalogue.intent(node.task.intent or "")
    if kind is None:
        raise PermanentError(f"The intent '{node.task.intent}' is no longer loaded.")
    arguments = await work.blobs.with_bytes(resolve(node.task.args, values))
    intent = build(kind, arguments)
    if work.outside:
        work.trusted = provenance.vouched_for(work, node, intent, arguments)
    return await perform(work, intent, "task", "task")


async def _park(work: Work, question: questions.Question) -> Parked:
    conversation = work.origin.conversation
    message = Exchange(reply=render(work.unsaid()), outside=work.outside)
    changes = [
        *await answers.parking(work, question),
        *work.services.conversations.saying(work.origin, message, asks=question.offered),
    ]
    return Parked((questions.questions_in(conversation).key, question.id), question.uncertain, changes)
