"""Waits for a run, and puts its questions to the person at the terminal."""

import shlex
import sys
from urllib.parse import quote

from runtime.cli.client import Client
from runtime.cli.run_tree import View
from runtime.cli.terminal import harmless
from runtime.home import SetupError

_ENDED = ("succeeded", "failed", "cancelled")


def follow(client: Client, run: str, shown: str = "") -> View:
    """Wait for a run's end. Its questions are put to the person at the terminal, who has read what was `shown`."""
    told: set[str] = set()
    polls = 0
    while (view := client.insist("GET", f"{path_of(run)}?wait=1"))["status"] not in _ENDED:
        polls += 1
        news = []
        for question in questions_of(client, view):
            choices = f" ({' / '.join(question['choices'])})" if question["choices"] else ""
            # Only an approval's last line depends on who reads it.
            details, _, last_line = question["text"].rpartition("\n")
            is_shown = bool(details) and details in shown
            if sys.stdin.isatty() and {question["user"], "owner"} & set(question["approvers"] or ["owner"]):
                print(
                    harmless((last_line if is_shown else question["text"]) + choices),
                    end=" ",
                    file=sys.stderr,
                    flush=True,
                )
                print(answer(client, view, question, input()), file=sys.stderr)
            else:
                asked = "" if is_shown else f"{question['text']}{choices}\n"
                news.append(f"{asked}Waiting. Answer from another shell with: {how_to_answer(view, question)}")
        if polls == 3:
            news += [each for each in client.insist("GET", "/api/status")["warnings"] if each.startswith("No worker")]
        for line in set(news) - told:
            print(harmless(line), file=sys.stderr)
        told.update(news)
    ended: View = view
    return ended


def questions_of(client: Client, view: View) -> list[View]:
    found = client.insist("GET", f"/api/conversations/{quote(view['conversation'], safe='')}/questions")["questions"]
    return [question for question in found if question["task"] and question["task"][0] == view["id"]]


def how_to_answer(view: View, question: View) -> str:
    """Only a question with choices can be answered from any conversation."""
    is_found = question["choices"] or view["conversation"] == "default"
    where = "" if is_found else f" --conversation {shlex.quote(view['conversation'])}"
    return f'intentd send{where} "/answer {question["id"]} {"yes" if question["approvers"] else "..."}"'


def answer(client: Client, view: View, question: View, text: str) -> str:
    user = "owner" if question["user"] not in (question["approvers"] or [question["user"]]) else question["user"]
    return harmless(client.send(f"/answer {question['id']} {text}", view["conversation"], user=user)["reply"])


def path_of(run: str) -> str:
    if not run.strip():  # as from a shell variable that is not set
        raise SetupError("Give a run's id. `intentd runs` lists them.")
    return f"/api/runs/{quote(run, safe='')}"
