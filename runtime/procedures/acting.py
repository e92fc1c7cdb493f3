"""Does a step: from its recording as far as that still fits, and from there by its role."""

from intents.errors import PermanentError
from intents.procedures.evidence import seen_in
from intents.procedures.recording import LOOKS, calls_of, guesses_at
from intents.procedures.results import Progress, Recorded, ToolResult
from intents.references import as_text
from roles.builtin.procedures import Acted
from runtime.procedures.asking import ask, findings_of, kept_of
from runtime.procedures.attempt import Attempt
from runtime.procedures.replaying import Replay

_ANOTHER_WAY = (
    "You gave up without trying another way. Scroll, close what covers the page, locate it in other words, "
    "or use a scripted click. If that fails too, say so."
)


async def act(attempt: Attempt) -> Progress:
    if attempt.recorded is not None and (kept := await _replayed(attempt, attempt.recorded)) is not None:
        return await attempt.conclude(True, "Done as recorded.", 1, kept=kept, recorded=attempt.recorded)
    before = len(attempt.tools)
    acted: Acted
    acted, page = await ask(attempt, "first", _about_the_last(attempt))
    if not acted.done and attempt.has_browser and not _has_tried_another_way(attempt.tools[before:]):
        acted, _ = await ask(attempt, "again", _ANOTHER_WAY)
    shown = seen_in([page, *(as_text(each.output) for each in attempt.tools if each.intent == "browser.read")])
    now = attempt.observed(await attempt.page())
    kept, fault = kept_of(attempt, acted.keep, f"{shown}\n{now}")
    if fault := (_unfounded(attempt.tools) or fault) if acted.done else acted.note or "It could not be done.":
        await attempt.conclude(False, fault, acted.confidence)
        raise PermanentError(fault)
    step = attempt.placed.step
    calls = calls_of(attempt.tools, attempt.data, attempt.words, shown, attempt.work.library.catalogue)
    findings = findings_of(attempt, kept, now)
    is_sure = findings is not None and not guesses_at(
        calls, attempt.given.progress.kept, as_text([step.action, step.data])
    )
    recorded = Recorded(calls=calls, findings=findings) if is_sure else None
    return await attempt.conclude(True, acted.note, acted.confidence, kept=kept, recorded=recorded)


async def _replayed(attempt: Attempt, recorded: Recorded) -> dict[str, str] | None:
    replay = Replay(attempt)
    if attempt.earlier:  # some of its calls have been made
        return None
    is_verified = attempt.placed.step.is_verified
    if not recorded.calls and (is_verified or not recorded.findings):  # nothing needed doing, which may have changed
        proof = await attempt.recording_of("verification") if is_verified else None
        if proof is None or not await replay.calls(proof) or await replay.checks(proof, patient=False) is None:
            return None
    return await replay.checks(recorded) if await replay.calls(recorded) else None


def _about_the_last(attempt: Attempt) -> str:
    done = [each for last in attempt.earlier for each in last.tools if each.error is None and each.intent not in LOOKS]
    listed = ", ".join(f"{each.intent} {as_text(each.arguments)}" for each in done)
    return f"An earlier attempt failed, after these calls had worked: {listed}" if done else ""


def _has_tried_another_way(tools: list[ToolResult]) -> bool:
    missed = next((place for place, each in enumerate(tools) if each.error is not None), None)
    return missed is not None and len(tools) > missed + 1


def _unfounded(tools: list[ToolResult]) -> str:
    """A model may say that it is done although its last action failed."""
    actions = [each for each in tools if each.intent not in LOOKS] or [each for each in tools if each.error]
    return f"{actions[-1].intent} failed: {actions[-1].error}" if actions and actions[-1].error else ""
