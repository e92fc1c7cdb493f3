"""A procedure's time with and without locating ahead, in real Chromium, with a scripted model that takes a second."""

import statistics
import tempfile

from tests.procedures.club import BOARD, Club
from tests.procedures.conftest import SETTINGS, Runner, signing_up, steps
from tests.procedures.tester import Tester
from tests.support.model_server import ModelServer
from tests.support.site import Site

_ROUNDS = 3


def on_a_canvas(club):
    """Only the vision model can find these elements."""
    club.pages["board"] = BOARD % 100
    return steps(f"{club.url}/board", *(f'Click tile {number} -> "Hit {number}"' for number in range(1, 7)))


WORKLOADS = {"Six clicks on a canvas": on_a_canvas, "The sign-up example": signing_up}


def seconds(locate_ahead):
    """For each workload, the medians of a user's first run and of the second, which is from its recording."""
    with ModelServer() as model, Club() as club, tempfile.TemporaryDirectory() as home:
        model.script = tester = Tester(delay=1)
        tester.see = lambda wanted: {"places": [{"x": 100, "y": 200, "confidence": 0.9}]}
        env = model.as_openai | SETTINGS | {"INTENTD_LOCATE_AHEAD": str(locate_ahead)}
        with Site(home, env, probes=False, guarded=True) as site:
            Runner(site.up()).passes(steps(club.url, 'Click "Log in"'))  # starts Chromium
            return {name: _medians(site, written(club)) for name, written in WORKLOADS.items()}


def _medians(site, procedure):
    def timed(user):
        report = user.passes(procedure)
        return (report["ended"] - report["began"]) / 1000

    pairs = [(timed(user), timed(user)) for user in (Runner(site) for _ in range(_ROUNDS))]
    return [statistics.median(each) for each in zip(*pairs, strict=True)]
