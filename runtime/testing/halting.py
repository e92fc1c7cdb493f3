"""Ends a rehearsed turn at once, however much the agent or the role would forgive."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NoReturn

from intents.errors import IntentError

_reasons: ContextVar[list[BaseException]] = ContextVar("reasons")


class _Halt(BaseException):
    pass


def halt(reason: BaseException) -> NoReturn:
    _reasons.get().append(reason)
    raise _Halt


@contextmanager
def surfacing() -> Iterator[None]:
    """Raises the first reason to halt, even if it was caught, and a role's own exception instead of its wording."""
    __tracebackhide__ = True
    reasons: list[BaseException] = []
    token = _reasons.set(reasons)
    try:
        yield
    except IntentError as error:
        reasons.append(error.__cause__ if error.__cause__ and _raised_by_the_runtime(error) else error)
    except BaseException:
        if not reasons:
            raise
    finally:
        _reasons.reset(token)
    if reasons:
        context = reasons[0].__context__
        try:
            raise reasons[0]
        finally:
            reasons[0].__context__ = context  # how it got here is no part of the story


def _raised_by_the_runtime(error: BaseException) -> bool:
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    module = last.tb_frame.f_globals["__name__"] if last else ""
    return module.startswith(("runtime.agent.", "runtime.processor.writes"))
