"""How work fails, and what is tried again. The message of each of these errors is shown to the user as it is."""

from collections.abc import Sequence

USUAL_RETRIES = 2
LONGEST_PAUSE = 20
"""The most seconds to wait while holding a worker. A task can wait longer, in its queue."""
_LONGEST_WAIT = 6 * 3600


class IntentError(Exception):
    pass


class PermanentError(IntentError):
    """Trying again would fail the same way, so a task's `retries` do not apply."""


class TransientError(IntentError):
    """Trying again may work."""

    def __init__(self, message: str = "", retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        """The seconds that the other side asked to be left alone for."""


class NotSentError(TransientError):
    """Raised by a `write` performer that is sure nothing happened. No other write is retried."""


class OutcomeUnknownError(TransientError):
    """A call was cut off, and may or may not have taken effect. For a `write`, the user is asked what to do."""


class VerificationError(TransientError):
    """A result did not pass its check. It is tried once more, as what was checked may still have been settling."""


class CircuitOpenError(NotSentError):
    """A service has failed too often in a row, so it was not called."""


class DeniedError(PermanentError):
    """A rule, an allowlist or a person said no."""


class BudgetError(PermanentError):
    """A budget does not cover the next step. It ends the whole turn or run."""


class InvalidWorkflowError(PermanentError):
    def __init__(self, faults: Sequence[str], what: str = "workflow") -> None:
        self.faults = tuple(faults)
        super().__init__(f"The {what} was refused:\n" + "\n".join(f"- {fault}" for fault in faults))


def pause_before_retry(error: Exception, failures: int, retries: int | None) -> float | None:
    """The seconds to wait before another attempt, or None if there is to be none.

    `failures` counts the attempts before this one. Without a number of `retries`, only a fault that is known to
    pass is tried again.
    """
    if isinstance(error, PermanentError):
        return None
    if isinstance(error, VerificationError):
        retries = 1 if retries is None else min(retries, 1)
    elif retries is None:
        retries = USUAL_RETRIES if is_outage(error) and not isinstance(error, CircuitOpenError) else 0
    asked = error.retry_after if isinstance(error, TransientError) else 0
    return max(min(0.25 * 2.0**failures, 60), asked) if failures < retries and asked <= _LONGEST_WAIT else None


def is_outage(error: BaseException) -> bool:
    """Whether the fault is the service's own, and so counts against its breaker."""
    return isinstance(error, TransientError | ConnectionError) and not isinstance(error, VerificationError)


def explain(error: BaseException) -> str:
    return str(error) if isinstance(error, IntentError) else f"{type(error).__name__}: {error}"
