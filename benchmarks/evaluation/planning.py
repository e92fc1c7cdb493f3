"""The compiler against a model that writes the graph itself, through a real daemon, with the configured model."""

import asyncio
import json
import re
import shutil
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import httpx2

from benchmarks.evaluation.bench import Figure, share
from runtime.home import Home
from runtime.settings import load_settings
from tests.compiler.cases import CASES, ORDERED, with_files
from tests.support.site import Site

_WAYS = {"planning": "The compiler", "direct": "Direct graph writing"}
_MOST_TOKENS = 300  # twice what the longest right plan takes
_RUN_SECONDS = 150
_MODEL_SETTINGS = ("model", "strong_model", "anthropic")


class Trial(NamedTuple):
    valid: bool
    ran: bool
    right: bool
    asked: bool
    calls: int
    tokens: int
    seconds: float
    said: str


async def evaluate(bench):
    settings = load_settings(Home.current())
    if not (settings.model_url or settings.anthropic_api_key):
        yield Figure("Planning", "skipped, as no model is configured")
        return
    cases = CASES[: bench.options.sample]
    for role, way in _WAYS.items():
        trials = await asyncio.to_thread(_try_all, _environment(settings), role, cases, bench.options.misses)
        counts = {
            name: share(sum(getattr(each, name) for each in trials), len(trials))
            for name in ("valid", "ran", "right", "asked")
        }
        middle = {name: statistics.median(getattr(each, name) for each in trials) for name in ("tokens", "seconds")}
        notes = [
            f"valid: {counts['valid']}; ran to its end: {counts['ran']}; asked a question instead: {counts['asked']}",
            f"one model call: {share(sum(each.calls == 1 for each in trials), len(trials))}",
            f"medians for planning: {middle['tokens']:,.0f} tokens, {middle['seconds']:.1f} s",
        ]
        yield Figure(f"{way}, right results", counts["right"], notes=notes)


def _environment(settings):
    """The user's models, and nothing else of theirs."""
    chosen = {name: value for name, value in settings if name.startswith(_MODEL_SETTINGS) and value is not None}
    plain = {
        name: value.get_secret_value() if hasattr(value, "get_secret_value") else value
        for name, value in chosen.items()
    }
    env = {
        f"INTENTD_{name.upper()}": ",".join(value) if isinstance(value, tuple) else str(value)
        for name, value in plain.items()
    }
    is_local = settings.model_url is not None  # a small model may otherwise write on for minutes
    limits = (
        {role: {"max_tokens": _MOST_TOKENS} for role in (*_WAYS, "writer", "extractor", "conversation")}
        if is_local
        else {}
    )
    return env | {
        "INTENTD_ROLES": json.dumps(limits),
        "INTENTD_BUDGETS": json.dumps({"run": {"seconds": _RUN_SECONDS}}),
    }


def _try_all(env, role, cases, is_verbose):
    with TemporaryDirectory() as folder, Site(folder, env, probes=False) as site:
        shutil.copy(Path(__file__).with_name("direct_planning.py"), site.home.roles)
        with_files(site.up()).http.timeout = httpx2.Timeout(900)
        trials = []
        for number, case in enumerate(cases):
            trials.append(trial := _try(site.chat(f"user-{number}"), role, case))
            if is_verbose:
                print(f"    {role}: {case.request!r}: {trial._replace(said=trial.said[:300])}", flush=True)
        return trials


def _try(chat, role, case):
    """A question counts as a miss, as nobody is there to answer it."""
    began = time.monotonic()
    answer = chat.post(f"/{role} {case.request}")
    seconds, runs = time.monotonic() - began, answer["runs"]
    asked = bool(chat.site.http.get(f"/api/conversations/{chat.id}/questions").json()["questions"])
    used = [
        row
        for row in chat.site.http.get("/api/usage").json()["rows"]
        if (row["user"], row["role"]) == (chat.user, role)
    ]
    status = chat.site.view(runs[0], wait=_RUN_SECONDS + 10)["status"] if runs else ""
    ran = status == "succeeded"
    said = case.result(chat, runs) if ran else chat.heard()[-1]
    if status in ("running", "waiting"):
        chat.say("/stop")
    calls, tokens = sum(row["calls"] for row in used), sum(row["input"] + row["output"] for row in used)
    return Trial(bool(runs), ran, ran and is_right(case, said), asked, calls, tokens, round(seconds, 1), said)


def is_right(case, said):
    """Each wanted row has its cells in one line or record, in order if that was asked, and nothing unwanted shows."""

    def holds(text, cell):
        return re.search(rf"(?<![\w.]){re.escape(cell)}(?:\.?0+)?(?!\w|\.\d)", text, re.IGNORECASE)

    lines = re.split(r"\n|\}\s*,", said.replace("\\", ""))
    for row in case.gives:
        found = [index for index, line in enumerate(lines) if all(holds(line, cell) for cell in row.split("|"))]
        if not found:
            return False
        lines = lines[found[0] + 1 :] if case.pattern in ORDERED else lines
    return not any(holds(said, each) for each in case.lacks)
