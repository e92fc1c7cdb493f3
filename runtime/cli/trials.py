"""`intentd try`."""

import asyncio
import json
import sys
from contextlib import redirect_stdout
from datetime import UTC, datetime
from typing import TextIO

from pydantic import BaseModel, ValidationError

from intents.arguments import describe
from runtime import logs
from runtime.cli.terminal import harmless
from runtime.dry_run import Trial, services_for_trials, try_message
from runtime.home import Home, SetupError
from runtime.services import Services
from runtime.settings import load_settings
from runtime.zone_names import zone_name


class _Line(BaseModel):
    text: str
    now: str | None = None
    tz: str | None = None


def try_texts(home: Home, text: str, now: str | None, zone: str | None, *, use_model: bool, as_json: bool) -> None:
    settings, out = load_settings(home), sys.stdout
    logs.configure("error")

    async def main() -> None:
        async with services_for_trials(home, settings, use_model) as services:
            if text == "-":
                return await _try_lines(services, now, zone, out)
            trial = await _try(services, text, now, zone)
            return print(trial.model_dump_json() if as_json else harmless(_described(trial)), file=out)

    with redirect_stdout(sys.stderr):  # what a role prints must not end up among the results
        asyncio.run(main())


async def _try_lines(services: Services, now: str | None, zone: str | None, out: TextIO) -> None:
    """One line out for each line in, so that a bad line does not shift the rest."""
    failed = False
    while raw := await asyncio.to_thread(sys.stdin.buffer.readline):
        if not raw.strip():
            continue
        try:
            line = _Line.model_validate_json(raw.removeprefix(b"\xef\xbb\xbf"))
            answer = (await _try(services, line.text, line.now or now, line.tz or zone)).model_dump_json()
        except (ValidationError, SetupError) as error:
            cause = describe(error.errors()[0]) if isinstance(error, ValidationError) else str(error)
            answer = json.dumps({"role": None, "model_calls": 0, "intents": [], "reply": cause, "error": cause})
            failed = True
        print(answer, file=out, flush=True)
    if failed:
        raise SetupError("Some lines could not be read; each has an 'error'.")


async def _try(services: Services, text: str, now: str | None, zone: str | None) -> Trial:
    try:
        zone = zone_name(zone or services.settings.timezone)
    except ValueError as error:
        raise SetupError(f"'{zone}': {error}") from None
    try:
        instant = datetime.fromisoformat(now) if now else datetime.now(UTC).replace(microsecond=0)
    except ValueError:
        raise SetupError(f"'{now}' is not a time such as 2027-03-14T09:00 or 2027-03-14T09:00+01:00.") from None
    if not 1970 <= instant.year <= 3000:
        raise SetupError(f"'{now}' is too far away. Give a time from 1970 to 3000.")
    return await try_message(services, text, instant, zone)


def _described(trial: Trial) -> str:
    lines = [f"Role: {trial.role or 'none'}", f"Model calls: {trial.model_calls}"]
    lines += [f"Intent: {json.dumps(intent, ensure_ascii=False)}" for intent in trial.intents] or ["Intents: none"]
    return "\n".join([*lines, "The reply would be:", "", trial.reply, "", "This was a trial. Nothing was changed."])
