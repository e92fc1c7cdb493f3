from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from http import HTTPStatus
from pathlib import Path
from uuid import UUID
from zoneinfo import ZoneInfo

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from intents import Emit, Outcome, Repeat, Schedule, Task, WorkflowIntent
from intents.files import WriteFile
from runtime.home import SetupError
from runtime.models.base import Reply
from runtime.replay.source import Source
from runtime.testing import Bot

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text() | st.text("'\"\\\n{}"),
    lambda parts: st.lists(parts) | st.lists(parts).map(tuple) | st.dictionaries(st.text(), parts),
    max_leaves=12,
)
TWICE = datetime(2030, 10, 27, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Berlin"))


@given(VALUES)
@example([date(2030, 1, 2), datetime(2030, 1, 2, tzinfo=UTC), timedelta(days=1.5), Decimal("1.10"), {1, 2}, b"\0"])
@example([UUID(int=1), HTTPStatus.OK, Path("a"), ("x" * 200,), Outcome(0, "Done", [Emit(name="a", data={"b": 1})])])
@example([Schedule(at=TWICE, repeat=Repeat(cron="0 9 * * *"))])
@example([WorkflowIntent(name="w", tasks=[Task(id="a", intent="data.value", args={"value": "{{input.x}}" * 20})])])
def test_a_value_is_written_as_code_that_builds_it_again(value):
    source, names = Source(Path()), {}
    statement = source.statement("return ", [value], "")
    exec(f"{source.imports()}\ndef build():\n{statement}", names)
    assert names["build"]() == value


def test_only_public_names_are_imported():
    task = Task(id="a", intent="data.value", args={"value": 1}, when={"left": "{{input.n}}", "op": ">", "right": 3})
    value = [WriteFile(path="a.txt", content=b"a"), WorkflowIntent(name="w", tasks=[task])]
    source, names = Source(Path()), {"bot": Bot()}
    statement = source.statement("return ", [value], "")
    assert source.imports() == "from intents import Task, WorkflowIntent, named_intent"
    exec(f"{source.imports()}\ndef build():\n{statement}", names)
    assert names["build"]() == value


@pytest.mark.parametrize(("value", "cause"), [(WriteFile, "public names"), (Reply(stop="cut"), "cut off")])
def test_what_has_no_public_form_is_refused(value, cause):
    with pytest.raises(SetupError, match=cause):
        Source(Path()).value(value)
