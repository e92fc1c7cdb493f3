"""Keeps secrets out of all text that leaves the process, and personal details out of logs and the audit trail."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from pydantic import BaseModel, SecretStr

HIDDEN = "[secret]"
_SHORTEST = 8
_SECRET_VARIABLE = re.compile(r"(?:^|_)(?:KEY|TOKEN|SECRET|PASSWORD)$")
_URL_PASSWORD = re.compile(r"(?<=://)([^\s/:@]{0,100}:)([^\s/@]{1,200})(?=@)")
_WELL_KNOWN = re.compile(
    r"(?:sk-(?:ant|proj)-|xox[abp]-|xapp-|gh[pousr]_|github_pat_|ya29\.)[\w-]{20,}|AKIA[A-Z0-9]{16}"
)
_PASS = re.compile(r"s(?:ignin|ession)-[0-9a-f]{40}")
_EMAIL = re.compile(r"(?<![\w.+%-])([\w.+%-])[\w.+%-]{0,63}(?:@|%40)(?:[\w-]{1,63}\.){1,8}[A-Za-z]{2,}")
_NEXT_DIGIT = r"(?:[ \xa0\u202f\u2010-\u2013./()-]{0,2}\d)"
_APART = r"(?:(?<![\w.+-])|(?<=\\[nrt]))"  # in JSON, a line break is a backslash and a letter
_DIGITS = re.compile(rf"{_APART}(?<!\d:)[+(]?\d{_NEXT_DIGIT}{{6,18}}(?!\w|:\d)")
_MANY_DIGITS = re.compile(rf"\d{_NEXT_DIGIT}{{6}}")
_NOT_A_PHONE = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?[./]\d\d?[./]\d{4}|\d+\.\d+|\d{1,3}(?:\.\d{1,3}){3}|\d{1,8}")

_secrets: list[str] = []
"""Of the process rather than of its services, as logging is. The longest is first, as one may hold another."""


def learn(*holders: object) -> None:
    """Takes every `SecretStr` in them, and the environment's variables that are named like secrets."""
    found = {value for name, value in os.environ.items() if _SECRET_VARIABLE.search(name) and len(value) >= 16}
    for secret in _held(holders):
        passwords = [each[2] for each in _URL_PASSWORD.finditer(secret)]
        found |= {secret, secret.removeprefix("Bearer "), *passwords, *map(unquote, passwords)}
    _secrets[:] = sorted({*_secrets, *(each for each in found if len(each) >= _SHORTEST)}, key=len, reverse=True)


def _held(value: Any) -> Iterator[str]:
    if isinstance(value, SecretStr):
        yield value.get_secret_value()
    elif isinstance(value, BaseModel | Mapping | tuple | list):
        for part in value if isinstance(value, tuple | list) else dict(value).values():
            yield from _held(part)


def without_secrets(text: str) -> str:
    return without_passes(without_keys(text))


def without_passes(text: str) -> str:
    return _PASS.sub(HIDDEN, text)


def without_keys(text: str) -> str:
    """For a reply, which is the one place where a sign-in link belongs."""
    return _WELL_KNOWN.sub(HIDDEN, without(_secrets, text))


def without(secrets: Iterable[str], text: str) -> str:
    for secret in secrets:
        if len(secret) >= _SHORTEST:
            text = text.replace(secret, HIDDEN)
    return text


def masked(text: str) -> str:
    """Enough is left of an address or a number to tell one from another."""
    text = without_secrets(text)
    if "@" in text or "%40" in text:
        text = _EMAIL.sub(r"\1***@***", _URL_PASSWORD.sub(rf"\1{HIDDEN}", text))
    return _DIGITS.sub(_masked_number, text) if _MANY_DIGITS.search(text) else text


def _masked_number(found: re.Match[str]) -> str:
    return found[0] if _NOT_A_PHONE.fullmatch(found[0]) else "***" + re.sub(r"\D", "", found[0])[-2:]
