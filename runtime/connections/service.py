"""What a connector says of its own set-up. Any module-level `Service` in `runtime/connectors/` is found."""

from collections.abc import Awaitable, Callable, Coroutine, Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from pydantic import SecretStr, ValidationError

from intents.arguments import describe
from intents.base import Value
from intents.errors import PermanentError
from intents.wording import clip, suggest
from runtime.library.packages import built_in
from runtime.settings import Settings

if TYPE_CHECKING:
    from runtime.connections.connection import Connection

AccountT = TypeVar("AccountT", bound=Value)


class TokenAccount(Value):
    """The base of an account whose bearer token never changes."""

    token: SecretStr


class Token(NamedTuple):
    value: str
    seconds: float
    """How long it lasts."""


class RevokedError(PermanentError):
    """Raised by `renew`, with the reason, when the service no longer honours the account."""


@dataclass(frozen=True, kw_only=True)
class Service(Generic[AccountT]):
    name: str
    """As in `intentd connect NAME`."""
    title: str
    instructions: str
    account: type[AccountT]
    """Its required fields are asked for, each by its description. A `SecretStr` is hidden as it is typed."""
    check: Callable[["Connection[AccountT]"], Awaitable[str]]
    """Tries a connection before it is saved, and says whose account it is."""
    connector: str = ""
    """What its intent types start with, if that is not its name."""
    members_may_add: bool = False
    """Only if its values name no host, and `check` proves its secrets: they are then hidden in everyone's text."""
    sign_in: Callable[[AccountT, Settings], Coroutine[Any, Any, Mapping[str, str]]] | None = None
    """Runs in the terminal once the fields are known, and gives the values of further ones."""
    renew: Callable[[AccountT, Settings], Awaitable[Token]] | None = None
    """Gets a bearer token that lasts for a while."""

    @property
    def secret_fields(self) -> list[str]:
        fields = self.account.model_fields
        return [name for name, field in fields.items() if field.annotation in (SecretStr, SecretStr | None)]

    def account_from(self, values: Mapping[str, str]) -> AccountT:
        try:
            return self.account.model_validate(values)
        except ValidationError as error:  # with no input, as that may be a secret
            faults = (describe(each | {"input": {}}, self.account.model_fields) for each in error.errors())
            raise PermanentError(" ".join(faults)) from None


@cache
def known_services() -> dict[str, Service[Any]]:
    found = (each for module in built_in() for each in vars(module).values() if isinstance(each, Service))
    return {each.name: each for each in sorted(found, key=lambda each: each.name)}


def service_named(name: str) -> Service[Any]:
    if name not in known_services():
        raise PermanentError(f"There is no service '{clip(name, 60)}' to connect.{suggest(name, known_services())}")
    return known_services()[name]


@cache
def uses_connections(connector: str) -> bool:
    return any(connector == (each.connector or each.name) for each in known_services().values())
