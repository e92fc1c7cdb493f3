"""Asks the model what the job is, and leaves it to the compiler to say how."""

import re

from intents import Ask, Revise
from intents.compiler.actions import EARLIER
from intents.compiler.binding import is_a_place
from intents.compiler.offering import Offer, offer
from intents.compiler.pipeline import faults_of
from intents.compiler.plan import CompilePlan, Delivery, Plan, Recalled, RecallPlan, Source, Step
from intents.wording import one_line
from roles import Context, PromptFile, Read, Role
from roles.scheduling.messages import request_in
from roles.scheduling.setting import setting

NAME = "planning"

_REFERS_BACK = re.compile(
    r"\b(?:it|that|this|these|those|them|same|again|above|instead|too|also|more)\b", re.IGNORECASE
)
_SOMEONE = re.compile(r"\b(?:to|mail|email|send|tell) (?:him|her|there)\b|\b(?:it|them|that) there\b")


async def pre(ctx: Context, read: Read) -> Recalled:
    recalled: Recalled = (
        Recalled(plan=None) if ctx.answers or ctx.attachments else await read(RecallPlan(request=ctx.text))
    )
    return recalled


def values(ctx: Context) -> dict[str, str]:
    notes = [f"read {EARLIER}: the last reply in this conversation."] if ctx.history else []
    if ctx.attachments:
        notes.append(f"The request came with these files, to be read by their paths: {_file_names(ctx)}")
    return {"offered": "\n".join(_offer(ctx).lines), "earlier": "\n".join(notes)}


def _offer(ctx: Context) -> Offer:
    has_material = ctx.attachments or (ctx.history and _REFERS_BACK.search(ctx.text))
    return offer(_words(ctx), ctx.catalogue, NAME, bool(has_material))


def post(plan: Plan, ctx: Context, recalled: Recalled) -> CompilePlan | Revise | list[Ask]:
    if not ctx.answers and (questions := [Ask(question=each.question) for each in plan.unclear if not each.guess]):
        return questions
    own_words = "\n".join(
        [
            ctx.request,
            _file_names(ctx),
            *(each.text for each in ctx.answers),
            *(each.request for each in ctx.history if each.user in ("", ctx.user)),
        ]
    )
    if faults := faults_of(plan, ctx.catalogue, own_words):
        return Revise(map(str, faults), reason=faults[0].stage)
    if not plan.schedule and (timed := setting(request_in(ctx.text), False)) and timed.kind == "task":
        plan = plan.model_copy(update={"schedule": timed.time})  # or what was meant for later would be done now
    reads_earlier = any(source.read.casefold() == EARLIER for source in plan.sources)
    return CompilePlan(
        plan=plan,
        request=ctx.text,
        own_words=own_words,
        earlier=ctx.history[-1].reply if reads_earlier and ctx.history else "",
        reusable=not (reads_earlier or ctx.attachments) and _stands_alone(plan, _words(ctx), own_words),
    )


def _words(ctx: Context) -> str:
    return "\n".join([ctx.text, _file_names(ctx), *(each.text for each in ctx.answers)])


def _file_names(ctx: Context) -> str:
    return ", ".join(one_line(each.name) for each in ctx.attachments)


def _stands_alone(plan: Plan, request: str, own_words: str) -> bool:
    """Whether the same words would mean the same job in another conversation, on another day."""
    said = request.casefold()
    parts: list[Source | Step | Delivery] = [*plan.sources, *plan.steps, *plan.deliver]
    filters = [each.value for part in parts for each in part.where]
    settings = [each.value for part in parts for each in part.settings]
    if any(
        day not in said for value in (*filters, *settings, plan.schedule) for day in re.findall(r"\d{4}-\d\d", value)
    ):
        return False
    places = [each.value for part in parts for each in part.settings if is_a_place(each.name)]
    if _SOMEONE.search(said) or any(each.casefold().lstrip("#") not in said and each in own_words for each in places):
        return False
    read_from = [each.value for source in plan.sources for each in source.settings]
    return not _REFERS_BACK.search(said) or (
        bool(plan.sources) and all(each.casefold() in said for each in (*read_from, *filters))
    )


planning: Role[Plan, Recalled] = Role(
    name=NAME,
    description="Do a job of several steps, or one that needs files, mail, sheets or other services",
    prompt=PromptFile(beside=__file__, values=values),
    output=Plan,
    choices=lambda ctx: _offer(ctx).choices,
    demonstrations=lambda ctx: _offer(ctx).examples,
    pre=pre,
    known=lambda recalled: recalled.plan,
    show=lambda recalled: None,
    post=post,
    returns=[CompilePlan],
    history="inside",  # so that nothing fetched can add a task
    tier="strong",
    examples=["write one slogan for tea and one for coffee, then pick the best"],
)
