"""What a model server's HTTP errors mean."""

from typing import Protocol

import httpx2

from intents.errors import IntentError, PermanentError
from intents.wording import one_line
from runtime.connections.refusals import pause_in, words_in
from runtime.guards.secrecy import without_secrets
from runtime.models.base import BrokenAnswerError, KeyRefusedError, ModelUnavailableError


class StatusError(Protocol):
    """As both SDKs raise it."""

    message: str
    body: object
    response: httpx2.Response


def http_failure(error: StatusError) -> IntentError:
    status = error.response.status_code
    if status == 401:  # the body can quote a part of the key
        return KeyRefusedError("it refused the API key (HTTP 401)")
    message = f"HTTP {status}: {one_line(without_secrets(words_in(error.body) or error.message), 300)}"
    if status == 403:  # also for a model or a country that the key is not good for
        return KeyRefusedError(f"it refused the API key for this request ({message})")
    if status == 200:  # an error in the middle of a stream
        return BrokenAnswerError(message)
    if status not in (408, 409, 429) and status < 500:
        return PermanentError(message)
    return ModelUnavailableError(message, pause_in(error.response.headers))
