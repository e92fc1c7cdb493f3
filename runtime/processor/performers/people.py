"""Pairing, linking and removing the accounts of chat platforms."""

from collections import defaultdict

from intents.chat import AdmitUser, LinkAccount, ListUsers, RemoveUser
from intents.core import Ask
from intents.errors import DeniedError, PermanentError
from intents.wording import one_line, suggest
from roles.context import Exchange
from runtime import passes
from runtime.channels import access, users
from runtime.channels.merging import keeping_zone, merging
from runtime.guards.wording import quoted
from runtime.processor import questions
from runtime.processor.builtin import builtin
from runtime.processor.work import Staged, Step
from runtime.schedules.records import saving, schedules_of
from workers.changes import command
from workers.store import Store


def _only_the_owner(step: Step) -> None:
    if step.origin.user != users.OWNER:
        raise DeniedError("Only the owner can do that.")


@builtin(AdmitUser, plannable=False)
async def admit(intent: AdmitUser, step: Step) -> Staged:
    _only_the_owner(step)
    services = step.work.services
    waiting = await access.waiting(services.store, step.work.now_ms)
    if not intent.who:
        lines = [f"- `{each.code}`: {each.account} {quoted(each.name)}" for _, each in waiting]
        return Staged(
            text="\n".join(["Waiting to be let in:", *lines]) if lines else "Nobody is waiting.", off_record=True
        )
    found = next(
        (each for each in waiting if intent.who in (each.value.account,) or intent.who.lower() == each.value.code), None
    )
    channel, _, sender = (account := found.value.account if found else intent.who).partition(":")
    if not sender or channel not in services.settings.channels:
        raise PermanentError(
            f"{one_line(intent.who)} is no code that is waiting, and no CHANNEL:ID of a configured channel."
        )
    accounts = await services.store.hash(access.ACCOUNTS)
    known = accounts.pop(account, None) or users.user_id(channel, sender)
    user = users.OWNER if intent.as_owner else known
    changes = [access.admitting(account, user)]
    if known not in (user, *accounts.values()):  # a member who turns out to be the owner keeps what they had
        changes += [*await merging(services.store, known, user), *await keeping_zone(services.store, known, user)]
        changes.append(passes.ending_all(known))
    if found is not None:
        there = step.origin.model_copy(update={"user": user, "conversation": found.value.conversation})
        welcome = Exchange(reply="You have been let in. Send your message again, or say help.")
        changes += [
            *access.PAIRINGS.drop(account, found.version),
            *services.conversations.saying(there, welcome, off_record=True),
        ]
    name = f" {quoted(found.value.name)}" if found and found.value.name else ""
    receipt = f"Let in {account}{name} as {'the owner' if user == users.OWNER else 'a member'}."
    return Staged(receipt=receipt, changes=changes, off_record=True)


@builtin(ListUsers, "read", plannable=False)
async def list_users(intent: ListUsers, step: Step) -> Staged:
    _only_the_owner(step)
    accounts = defaultdict(list)
    for account, user in sorted((await step.work.services.store.hash(access.ACCOUNTS)).items()):
        accounts[user].append(account)
    lines = [f"- {'owner' if user == users.OWNER else 'member'}: {', '.join(own)}" for user, own in accounts.items()]
    text = (
        "\n".join(["Paired or linked, beside those in the settings:", *lines])
        if lines
        else "No account has been paired."
    )
    return Staged(text=text, off_record=True)


@builtin(RemoveUser, plannable=False)
async def remove(intent: RemoveUser, step: Step) -> Staged:
    _only_the_owner(step)
    store = step.work.services.store
    accounts = await store.hash(access.ACCOUNTS)
    if (user := accounts.pop(intent.account, None)) is None:
        raise PermanentError(f"{one_line(intent.account)} is not a paired account.{suggest(intent.account, accounts)}")
    changes, receipt = [command("HDEL", access.ACCOUNTS, intent.account)], f"Removed {intent.account}."
    changes += [
        users.unsettling(user),
        access.withdrawing_link(user),
        passes.ending_all(user),
    ]  # each may be this account's
    is_last = user != users.OWNER and user not in accounts.values()
    for holder in (user, *await _rooms_with_schedules(store)):
        for found in (await schedules_of(holder).all(store)).values():
            if (origin := found.value.origin).account == intent.account or (is_last and origin.user == user):
                changes += saving(found.value.with_schedule(paused=True), found)
    receipt += " Their data is kept, and their schedules are paused." if is_last else " Its schedules are paused."
    if others := sorted(account for account, of in accounts.items() if of == user):
        receipt += f" The same person is still let in as {', '.join(others)}."
    return Staged(receipt=receipt, changes=changes, off_record=True)


async def _rooms_with_schedules(store: Store) -> set[str]:
    """A room's schedule runs with the rights of whoever set it."""
    prefix, cursor, rooms = schedules_of("").key, 0, set[str]()
    while True:
        cursor, keys = await store.read("SCAN", cursor, "MATCH", f"{prefix}room:*", "COUNT", 5000)
        rooms.update(key.removeprefix(prefix) for key in keys)
        if not int(cursor):
            return rooms


@builtin(LinkAccount, plannable=False, private=True)
async def link(intent: LinkAccount, step: Step) -> Staged:
    store, origin = step.work.services.store, step.origin
    if not origin.private:
        raise DeniedError("Link accounts in a direct chat, where nobody else can read the code.")
    if not intent.code:
        code = access.new_code(10)
        receipt = f"Within 10 minutes, send `link {code}` from your other account. Whoever sends it becomes you."
        return Staged(receipt=receipt, changes=access.offering_link(code, origin.user), off_record=True)
    if not origin.account or origin.user == users.OWNER:
        raise PermanentError("This account cannot use a code. Say `link` here, and use the code from the other one.")
    if (user := await access.maker_of_link(store, intent.code)) is None:
        raise PermanentError("That code is wrong or too old. Say `link` from your other account for a new one.")
    if user == origin.user:
        return Staged(text="That code is from this user. Use it from your other account.", off_record=True)
    if moves := await merging(store, origin.user, user):
        warning = "Whoever made that code will share all your memories, lists and schedules. Did you make it yourself?"
        if questions.ask(step.work, step.name, Ask(question=warning, confirm=True)) != "yes":
            return Staged(text="Nothing was linked.", off_record=True)
    own = {origin.account, *await access.accounts_of(store, origin.user)}
    changes = [
        *moves,
        *await keeping_zone(store, origin.user, user),
        *(access.admitting(each, user) for each in own),
        *access.using_link(intent.code, user),
        access.withdrawing_link(origin.user),
        passes.ending_all(origin.user),
    ]
    receipt = "Linked. Both accounts now share their reminders, lists and memories."
    return Staged(receipt=receipt, changes=changes, off_record=True)
