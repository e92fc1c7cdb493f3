import pytest

from tests.chaos.cluster import FAULTS, Cluster
from tests.chaos.storm import storm
from tests.chaos.traffic import Operation
from tests.chaos.verdict import Verdict, judge_guards, judge_history, judge_marks


@pytest.mark.timeout(900)
def test_a_short_storm_breaks_no_promise(tmp_path):
    verdict = storm(tmp_path, seed=7, faults=len(FAULTS), operations=200)
    assert not any(verdict.broken.values()) and verdict.approvals and verdict.paid_calls, verdict


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_the_storm_notices_when_the_fence_is_removed(tmp_path):
    def notices(seed):
        (folder := tmp_path / str(seed)).mkdir()
        verdict = storm(folder, seed, faults=6, operations=400, kinds=[Cluster.freeze_worker], fenced=False)
        return verdict.doubled or verdict.repeated

    assert any(map(notices, (7, 8, 9)))  # where a freeze falls is the machine's timing


def test_each_count_can_rise():
    timers = [Operation(name, "timer", "", "room", turn="t") for name in ("op1x", "op2x")]
    history = {"room": [{"sender": "user", "turn": "t", "text": ""}, {"sender": "agent", "turn": "t", "text": ""}]}
    history["room"] += [{"sender": "agent", "turn": None, "text": "⏰ ring op2x"}] * 2
    verdict = judge_history(timers, history)
    assert (verdict.lost, verdict.doubled) == (["timer op1x"], ["timer op2x"])

    def mark(at, kind, label, *saw):
        return {"at": at, "kind": kind, "label": label, "saw": saw, "process": "w"}

    marks = [
        mark(1, "model", "op1x.d"),
        mark(2, "step.write", "op1x.b", "op1x.d=n"),
        mark(3, "model", "op1x.d"),
        mark(4, "step.write", "op1x.b"),
    ]
    judge_marks(verdict := Verdict(), marks, {}, {"op1x.b": 0}, [])
    assert (verdict.repeated, verdict.writes_repeated) == (["op1x.d"], ["op1x.b"])

    judge_guards(verdict, [mark | {"paid": mark["kind"] == "model"} for mark in marks], {"op1x": "no"}, affordable=1)
    assert (verdict.unapproved, verdict.overspent) == (["op1x"], ["op1x.d"])
