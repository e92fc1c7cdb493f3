"""`intentd compile`."""

import asyncio
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from datetime import UTC, datetime
from io import StringIO
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML

from intents.arguments import describe_in
from intents.compiler.faults import Fault
from intents.compiler.pipeline import Compiled
from intents.compiler.plan import CompilePlan, Plan
from runtime import logs
from runtime.cli.terminal import harmless, say
from runtime.cli.workflow_file import read_workflow
from runtime.dry_run import dry_work, services_for_trials
from runtime.home import Home, SetupError
from runtime.planning.previews import preview
from runtime.settings import load_settings


def compile_file(home: Home, file: Path, inputs: dict[str, Any], as_json: bool) -> int:
    try:
        plan = Plan.model_validate(read_workflow(file))
    except (ValidationError, SetupError) as error:
        causes = (
            [describe_in(Plan, each) for each in error.errors()] if isinstance(error, ValidationError) else [str(error)]
        )
        compiled = Compiled(errors=tuple(Fault(stage="understand", place="the plan", cause=each) for each in causes))
    else:
        logs.configure("error")
        with redirect_stdout(sys.stderr):  # what a role file prints must not end up in the workflow
            compiled = asyncio.run(_compiled(home, plan, {name: str(value) for name, value in inputs.items()}))
    if as_json:
        print(compiled.as_json())
    elif compiled.errors:
        print(harmless("\n".join(f"{each.stage}: {each}" for each in compiled.errors)), file=sys.stderr)
    else:
        say(_as_yaml(compiled))
    return 1 if compiled.errors else 0


async def _compiled(home: Home, plan: Plan, inputs: dict[str, str]) -> Compiled:
    settings = load_settings(home)
    async with services_for_trials(home, settings, use_model=False) as services:
        work = dry_work(services, "", datetime.now(UTC), settings.timezone)
        work = replace(work, origin=work.origin.model_copy(update={"unattended": True}))
        return await preview(work, CompilePlan(plan=plan), inputs)


def _as_yaml(compiled: Compiled) -> str:
    """A file for `intentd run`, with what was found as its comments."""
    given = (compiled.workflow or {}).get("input", {})
    notes = [
        *compiled.reasoning,
        *(
            f"'{each.wanted}' was not checked: {each.evidence}."
            for each in compiled.evidence
            if each.status == "skipped"
        ),
        *(
            f"Give --input {each.name}=... to `intentd compile`, or unchecked to `intentd run`: {each.question}"
            for each in compiled.inputs
            if each.name not in given
        ),
        *(
            [f"The plan is to run {compiled.plan.schedule}, which a file cannot say."]
            if compiled.plan and compiled.plan.schedule
            else []
        ),
    ]
    yaml, written = YAML(), StringIO()
    yaml.width, yaml.representer.ignore_aliases = 120, lambda _: True
    yaml.dump(compiled.workflow, written)
    return "".join(f"# {' '.join(each.split())}\n" for each in dict.fromkeys(notes)) + written.getvalue().rstrip()
