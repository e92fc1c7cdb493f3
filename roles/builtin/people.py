"""The commands about who may use intentd."""

import re

from intents import Intent
from intents.chat import AdmitUser, LinkAccount, ListUsers, RemoveUser, SignIn, SignOut
from roles import Context, Role


def pairing(text: str, ctx: Context, data: None) -> AdmitUser:
    who, _, rank = text.partition(" ")
    return AdmitUser(who=who, as_owner=rank.strip().lower() in ("owner", "as owner", "--owner"))


def managing(text: str, ctx: Context, data: None) -> Intent:
    action, _, account = text.partition(" ")
    return RemoveUser(account=account.strip()) if action.lower() == "remove" else ListUsers()


def signing(text: str, ctx: Context, data: None) -> Intent:
    return (
        SignOut() if re.fullmatch(r"(?:--)?(?:sign|log)[ -]?out(?: everywhere)?\W*", text, re.IGNORECASE) else SignIn()
    )


pair = Role(name="pair", description="Let someone in by their code (owner only)", post=pairing, reach="command")
users = Role(name="users", description="List accounts, or `remove` one (owner only)", post=managing, reach="command")
link = Role(
    name="link",
    description="Link your accounts on two chat platforms",
    post=lambda text, ctx, data: LinkAccount(code=text),
    reach="command",
)
console = Role(
    name="console",
    description="Get a link to the web console, or `sign out` of it everywhere",
    post=signing,
    reach="command",
)
