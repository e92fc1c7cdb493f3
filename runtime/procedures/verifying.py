"""Verifies a step: by its recorded checks if they hold, and otherwise by its role, whose proof code checks."""

from intents.errors import VerificationError
from intents.procedures.evidence import holds, landmark_of, leads_of, seen_in
from intents.procedures.placeholders import abstracted
from intents.procedures.recording import calls_of
from intents.procedures.results import Progress, Recorded
from intents.wording import one_line
from roles.builtin.procedures import Verdict
from runtime.browser.remembered import Hints
from runtime.procedures.asking import ask, findings_of, kept_of
from runtime.procedures.attempt import Attempt
from runtime.procedures.replaying import Replay

_SURE_ENOUGH = 0.5
_SETTLING_SECONDS = 1


async def verify(attempt: Attempt) -> Progress:
    if (recorded := attempt.recorded) is not None and not attempt.earlier:
        replay = Replay(attempt)
        if await replay.calls(recorded) and (kept := await replay.checks(recorded)) is not None:
            return await attempt.conclude(True, "Its recorded checks hold.", 1, kept=kept, recorded=recorded)
    objection = f"At a first look: {attempt.earlier[-1].note} Look again." if attempt.earlier else ""
    verdict: Verdict
    verdict, shown = await ask(attempt, "look", objection)
    page = await attempt.page()
    seen = attempt.observed(f"{page}\n{shown}", attempt.given.progress.tools)
    kept, fault = kept_of(attempt, verdict.keep, seen)
    if fault := _fault(verdict, seen, attempt.observed(page) or seen) or fault:
        await attempt.conclude(False, fault, verdict.confidence)
        if attempt.earlier:
            _doubt_what_vision_found(attempt)
        expected = f"Expected: {one_line(attempt.words, 300)} Found: " if attempt.words else ""
        raise VerificationError(expected + fault, _SETTLING_SECONDS)
    recording = _recording(attempt, verdict, kept, attempt.observed(page, attempt.given.progress.tools))
    return await attempt.conclude(True, verdict.note, verdict.confidence, kept=kept, recorded=recording)


def _fault(verdict: Verdict, seen: str, now: str) -> str:
    if not verdict.passed:
        return verdict.note or "It does not hold."
    if verdict.confidence < _SURE_ENOUGH:
        return f"The model is not sure of it. {verdict.note}"
    wrong = [f"'{each}' is not there" for each in verdict.shows if not holds(each, seen)]
    wrong += [f"'{each}' is there" for each in verdict.lacks if holds(each, now)]
    return f"The model says that it passed, but {' and '.join(wrong)}." if wrong else ""


def _recording(attempt: Attempt, verdict: Verdict, kept: dict[str, str], seen: str) -> Recorded | None:
    """None where only a model can tell."""
    used_its_eyes = any(
        each.intent == "browser.screenshot" and each.arguments.get("question") for each in attempt.tools
    )
    has_no_proof = attempt.words and not (verdict.shows or verdict.lacks)
    if used_its_eyes or has_no_proof or (findings := findings_of(attempt, kept, seen)) is None:
        return None
    calls = calls_of(attempt.tools, attempt.data, attempt.words, "", attempt.work.library.catalogue)
    reads = {each.model_dump_json(exclude={"digest"}): each.model_copy(update={"digest": ""}) for each in calls}
    data = attempt.data | kept
    quotes = verdict.shows or [*filter(None, [landmark_of(seen)] if verdict.lacks and attempt.has_browser else [])]
    before = [min(leads_of(each, seen), key=len, default="") for each in quotes]
    shows, leads, lacks = (
        abstracted([seen_in([each]) for each in texts], data) for texts in (quotes, before, verdict.lacks)
    )
    return Recorded(calls=tuple(reads.values()), shows=shows, leads=leads, lacks=lacks, findings=findings)


def _doubt_what_vision_found(attempt: Attempt) -> None:
    """It may have been the wrong element, and would be found so again."""
    hints = Hints(attempt.work.services.store, attempt.work.origin.user)
    for each in attempt.given.progress.tools:
        if isinstance(each.output, dict) and each.output.get("how") == "vision" and each.output.get("hint"):
            attempt.work.also(hints.dropping(each.output["hint"]))
