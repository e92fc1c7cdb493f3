"""The one way in which a run is started, whatever asked for it."""

from functools import reduce
from math import isfinite
from operator import or_
from typing import TYPE_CHECKING, Literal, NamedTuple

from intents import limits
from intents.catalogue import Catalogue
from intents.errors import DeniedError, PermanentError
from intents.events import RUN_FINISHED
from intents.origin import Origin
from intents.workflow import WorkflowIntent
from roles.context import Exchange
from runtime.channels import conversations, users
from runtime.guards import audit
from runtime.guards.estimates import affording, certain
from runtime.guards.review import Request, review
from runtime.ids import short_id
from runtime.processor import answers
from runtime.processor.questions import GO_AHEAD, YES_OR_NO, Approval, Question, questions_in
from runtime.processor.reply import unmarked
from workers.changes import Change
from workers.graph import runs
from workers.graph.layout import ROOT, Cause, Grant, Header, routes, run_key

if TYPE_CHECKING:
    from runtime.services import Services


class Launch(NamedTuple):
    changes: list[Change]
    question: Question | None
    """The approval that the run waits for. The caller puts it to the requester."""


def launching(
    services: "Services",
    run: str,
    workflow: WorkflowIntent,
    origin: Origin,
    cause: Cause,
    now_ms: int,
    *,
    outside: bool = False,
    granted: Grant | Literal["whatever it needs"] | None = None,
) -> Launch:
    """Start a workflow which has passed validation, or store it to wait for approval."""
    if origin.depth >= limits.RUNS_DEEP:
        raise PermanentError(f"Runs and events may lead to further runs at most {limits.RUNS_DEEP} deep.")
    unattended = origin.unattended or workflow.mode == "unattended"
    origin = origin.model_copy(update={"depth": origin.depth + 1, "unattended": unattended})
    grant = granted if isinstance(granted, Grant) else Grant()
    changes: list[Change] = []
    requests = []
    for request in review(services, workflow, origin, outside, grant):
        if isinstance(granted, str) and origin.user in request.approvers:
            fields = {"run": run, "by": origin.user, "decision": "with the request"}
            changes.append(
                audit.recording(services.settings, origin, "approval", "approved", request.lines[0], **fields)
            )
            grant |= request.grant
        else:
            requests.append(request)
    question = held = None
    if requests:
        question = _question(run, requests, origin, now_ms)
        whole = reduce(or_, (each.grant for each in requests), grant)
        held = runs.Hold((questions_in(origin.conversation).key, question.id), whole)
        changes += answers.storing(services, origin, question)
    if cause.kind in ("request", "silent"):  # the others have nobody to refuse, so their tasks fail instead
        changes += affording(services, certain(workflow.tasks), origin, run_key(run), workflow.budget, now_ms)
    catalogue = services.loader.library.catalogue
    seconds = services.settings.budgets.run.within(workflow.budget).seconds
    header = Header(
        name=workflow.name,
        origin=origin,
        cause=cause,
        output=workflow.output,
        routes=routes(workflow, catalogue, origin),
        outside=outside,
        grant=grant,
        budget=workflow.budget,
        seconds=seconds if seconds and isfinite(seconds) else None,
        pausable=workflow.mode == "semi-attended",
    )
    changes += runs.starting(
        services.store,
        run,
        workflow,
        header,
        reports=cause.kind != "silent" or _is_heard(catalogue),
        listed_in=conversations.key("runs", origin.conversation),
        index=index_of(origin.user),
        retention_ms=services.settings.retention_ms,
        held=held,
    )
    return Launch(changes, question)


def index_of(user: str) -> str:
    """The owner sees every run, and so needs no index of their own."""
    return "" if user == users.OWNER else user


def asking(services: "Services", origin: Origin, launch: Launch) -> list[Change]:
    """The launch's changes, with its question as a message of its own."""
    if launch.question is None:
        return launch.changes
    message = Exchange(reply=unmarked(launch.question.to_requester), outside=True)
    return [
        *launch.changes,
        *services.conversations.saying(origin, message, off_record=True, asks=launch.question.offered),
    ]


def _question(run: str, requests: list[Request], origin: Origin, now_ms: int) -> Question:
    if origin.unattended:
        needs = ", ".join(name for each in requests for name in each.grant.intents)
        raise DeniedError(
            f"The run is unattended, so it cannot wait for approval of {needs}. Start it with --yes, or add a rule."
        )
    first, *later = (Approval("\n".join([*each.lines, "", GO_AHEAD]), each.approvers) for each in requests)
    return Question(
        id=short_id(run, length=6),
        user=origin.user,
        conversation=origin.conversation,
        text=first.text,
        choices=YES_OR_NO,
        asked=now_ms,
        job="",
        owner=run_key(run),
        step="",
        task=(run, ROOT),
        approvers=first.approvers,
        later=tuple(later),
    )


def _is_heard(catalogue: Catalogue) -> bool:
    return bool(catalogue.listeners(RUN_FINISHED))
