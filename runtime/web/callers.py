"""Who is making a request."""

from dataclasses import dataclass

from fastapi import HTTPException, Request

from runtime.channels import users
from workers.changes import submit
from workers.store import Store


@dataclass(frozen=True)
class Caller:
    user: str

    @property
    def is_owner(self) -> bool:
        return self.user == users.OWNER

    def speaking_as(self, name: str | None) -> str:
        """The owner may speak as any user, and a member only as themselves."""
        user = self.user if name is None else users.user_id("api", name)
        if user != self.user and not self.is_owner:
            raise HTTPException(403, "Only the owner can speak as another user.")
        return user

    async def admitted_as(self, store: Store, name: str | None) -> str:
        """As `speaking_as`, and a user whom the owner names is created on first use."""
        if (user := self.speaking_as(name)) not in (self.user, name):
            await submit(store, [users.admitting(user, "api", name)])
        return user


def caller_of(request: Request) -> Caller:
    """The guard has put it there."""
    return Caller(request.scope["user"])
