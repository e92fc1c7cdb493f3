"""Reads the owner's rules. The first that fits decides."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urlsplit

from intents.catalogue import Catalogue
from intents.origin import Origin
from intents.performer import Performer
from intents.wording import suggest
from runtime.channels import users
from runtime.guards.options import Decision, Rule
from runtime.settings import Settings
from workers.store import Store

STEERING = ("ask", "stop", "data.value")
"""No rule applies to these, so none can keep a user from answering or stopping."""


class Verdict(NamedTuple):
    decision: Decision
    rule: int | None = None
    """Its place among the rules, from 1."""
    approvers: tuple[str, ...] = ()
    """Nobody named means the requester."""


def fits(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


class Rules:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules
        self._verdict = lru_cache(maxsize=4096)(self._decide)

    def verdict(self, intent: str, performer: Performer, roles: tuple[str, ...], origin: Origin) -> Verdict:
        """`roles` are those through which the intent was asked for; the last one asked for it."""
        harmless = performer.effect == "read" or performer.staged or performer.enclosed
        verdict = self._verdict(intent, roles, origin.user)
        # The owner's own accounts are shared only by a rule that says with whom.
        if performer.owners and origin.user != users.OWNER and not (verdict and self._rule_of(verdict).user):
            return Verdict("deny")
        # What holds back one account by name holds for all that are linked with it. What it is allowed does not.
        inherited = [
            found
            for alias in origin.aliases
            if (found := self._verdict(intent, roles, alias)) and _names(self._rule_of(found), alias)
        ]
        return max([verdict or Verdict("allow" if harmless else "ask"), *inherited], key=_strictness)

    def bars(self, role: str, origin: Origin) -> bool:
        """Whether a rule that names no intent keeps the user from the role altogether."""
        return self._barring(role, origin.user) is not None or any(
            (rule := self._barring(role, alias)) and _names(rule, alias) for alias in origin.aliases
        )

    def trusts(self, destination: str, intent: str, roles: tuple[str, ...], user: str) -> bool:
        rules = self._fitting(intent, roles[-1] if roles else "", user)
        return any(_covers(pattern, destination) for _, rule in rules for pattern in rule.destinations)

    def _rule_of(self, verdict: Verdict) -> Rule:
        return self._rules[(verdict.rule or 1) - 1]

    def _barring(self, role: str, user: str) -> Rule | None:
        first = next((rule for _, rule in self._fitting(None, role, user) if rule.role and rule.decision), None)
        return first if first and first.decision == "deny" else None

    def _decide(self, intent: str, roles: tuple[str, ...], user: str) -> Verdict | None:
        # What a role is denied by name, it cannot get through another role either.
        for role in roles[:-1]:
            if (found := self._first(intent, role, user)) and found[1].role and found[1].decision == "deny":
                return Verdict("deny", found[0])
        if (found := self._first(intent, roles[-1] if roles else "", user)) is None:
            return None
        number, rule = found
        return Verdict(rule.decision or "ask", number, tuple(map(users.named, rule.approvers)))

    def _first(self, intent: str, role: str, user: str) -> tuple[int, Rule] | None:
        return next((found for found in self._fitting(intent, role, user) if found[1].decision), None)

    def _fitting(self, intent: str | None, role: str, user: str) -> Iterator[tuple[int, Rule]]:
        for number, rule in enumerate(self._rules, 1):
            if (
                (not rule.intent or (intent is not None and fits(intent, rule.intent)))
                and (not rule.role or fits(role, rule.role))
                and (not rule.user or any(_is(name, user) for name in rule.user))
            ):
                yield number, rule


def unloaded_names(settings: Settings, catalogue: Catalogue) -> list[str]:
    """A misspelt name would leave a rule that denies nothing."""
    named = [("'timeouts'", "intent", tuple(settings.timeouts), tuple(catalogue.intents))]
    for number, rule in enumerate(settings.rules, 1):
        named.append((f"Rule {number}", "intent", rule.intent, tuple(catalogue.intents)))
        named.append((f"Rule {number}", "role", rule.role, tuple(catalogue.roles)))
    return [
        f"{place} names the {noun} '{pattern}', and none that is loaded fits.{suggest(pattern, known)}"
        for place, noun, patterns, known in named
        for pattern in patterns
        if not any(fnmatchcase(name, pattern) for name in known)
    ]


async def unknown_people(rules: Sequence[Rule], store: Store) -> list[str]:
    return [
        f"Rule {number} names the user '{name}', and nobody of that name has written yet."
        for number, rule in enumerate(rules, 1)
        for name in dict.fromkeys((*rule.user, *rule.approvers))
        if name not in ("*", "members", users.OWNER) and not await users.is_known(store, users.named(name))
    ]


def _strictness(verdict: Verdict) -> tuple[int, bool]:
    return ("allow", "ask", "deny").index(verdict.decision), bool(verdict.approvers)


def _names(rule: Rule, user: str) -> bool:
    return user in map(users.named, rule.user)


def _is(name: str, user: str) -> bool:
    return name == "*" or (name == "members" and user != users.OWNER) or users.named(name) == user


def _covers(pattern: str, destination: str) -> bool:
    """A star never reaches past the part that it is in: not into another recipient, host or folder."""
    if pattern in ("*", destination):
        return True
    if any(mark in destination for mark in ("..", "\\", "\n", "%2e", "%2E")):
        return False
    if "://" in pattern or "://" in destination:
        try:
            wanted, given = urlsplit(pattern), urlsplit(destination)
        except ValueError:
            return False
        same_site = wanted.scheme == given.scheme and fnmatchcase(given.netloc.lower(), wanted.netloc.lower())
        rest = destination.partition(given.netloc)[2] if given.netloc else ""
        return (
            same_site
            and "@" not in given.netloc
            and fnmatchcase(rest or "/", pattern.partition(wanted.netloc)[2] or "*")
        )
    if "@" in pattern:
        is_one = destination.count("@") == 1 and set(destination).isdisjoint(" ,;<>%!")
        return is_one and fnmatchcase(destination.lower(), pattern.lower())
    return fnmatchcase(destination, pattern)
