"""The values that a set-up needs, from `--set` or from whoever is typing."""

import sys
from collections.abc import Sequence

import typer
from pydantic import BaseModel, SecretStr

from intents.wording import suggest
from runtime.cli.terminal import harmless, say
from runtime.home import SetupError

_MOST_SHOWN = 30


def settings_in(given: Sequence[str]) -> dict[str, str]:
    typed = {key.lower(): value for key, _, value in (each.partition("=") for each in given)}
    if any("=" not in each for each in given) or len(typed) < len(given):
        raise SetupError("--set takes KEY=VALUE, once for each key. Put commas between several ids.")
    return typed


def completed(model: type[BaseModel], typed: dict[str, str]) -> dict[str, str]:
    """Asks for each required field that is missing. Without a terminal, the answers are lines of standard input."""
    answers = {}
    for key, field in model.model_fields.items():
        if field.is_required() and key not in typed:
            is_hidden = field.annotation is SecretStr and sys.stdin.isatty()
            try:
                answers[key] = typer.prompt(field.description or key, hide_input=is_hidden).strip()
            except typer.Abort:
                if sys.stdin.isatty():
                    raise
                raise SetupError(
                    f"\nNothing was saved: '{key}' is missing. Type it, or add --set {key}=VALUE."
                ) from None
    return typed | answers


def ask(question: str, usual: str = "") -> str:
    shown = f"{question} [{harmless(usual)}]" if usual else question
    return str(typer.prompt(shown, default="", show_default=False)).strip() or usual


def ask_secret(question: str) -> str:
    if not sys.stdin.isatty():
        return sys.stdin.readline().strip()
    return str(typer.prompt(question, default="", show_default=False, hide_input=True)).strip()


def choose(question: str, choices: Sequence[str], usual: str = "", only: bool = True) -> str:
    """One of the choices by number or name, or `usual` for Enter. Unless `only`, any other text is taken as it is."""
    numbered = {str(number): choice for number, choice in enumerate(choices[:_MOST_SHOWN], 1)}
    for number, choice in numbered.items():
        say(f"{number:>4}  {choice}")
    if len(choices) > _MOST_SHOWN:
        say(f"      and {len(choices) - _MOST_SHOWN:,} more")
    known = numbered | {choice.lower(): choice for choice in choices}
    while (answer := ask(question, usual)).lower() not in known:
        if not answer or not (only or answer.isdigit()):
            return answer
        nearest = suggest(answer, choices)
        say(f"Type a number from 1 to {len(numbered)}.{nearest if nearest.endswith('?') else ''}")
    return known[answer.lower()]
