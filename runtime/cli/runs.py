"""The commands about runs."""

import json
import re
import secrets
import shlex
import sys
from collections.abc import Iterator
from datetime import datetime
from typing import Any
from urllib.parse import quote

from runtime.cli.client import Client, RefusedError
from runtime.cli.terminal import harmless, say, say_json
from runtime.home import SetupError

Json = dict[str, Any]

MARKS = {
    "succeeded": "✓",
    "failed": "✗",
    "running": "▶",
    "waiting": "?",
    "uncertain": "?",
    "skipped": "-",
    "cancelled": "-",
}
_ENDED = ("succeeded", "failed", "cancelled")
_CHILDREN_SHOWN = 20


def run_to_end(client: Client, workflow: Any, inputs: Json, as_json: bool, approve: bool) -> int:
    for name in inputs:
        if not re.search(rf"input\s*(?:\.\s*{re.escape(name)}|\}})", _text(workflow)):
            print(f"Warning: the workflow does not use the input '{name}'.", file=sys.stderr)
    client.ensure_daemon()
    try:
        run = client.call("POST", "/api/runs", {"workflow": workflow, "input": inputs, "approve": approve})["id"]
    except RefusedError as error:
        if as_json:
            say_json({"status": "refused", "faults": error.body.get("faults", [str(error)])})
        raise
    try:
        view = follow(client, run)
    except KeyboardInterrupt:
        raise SetupError(f"\nRun {run} goes on. To stop it: intentd runs cancel {run}") from None
    if as_json:
        say_json(view)
    else:
        show(client, run, as_json)
    return 0 if view["status"] == "succeeded" else 1


def follow(client: Client, run: str, shown: str = "") -> Json:
    """Wait for a run's end. Its questions are put to the person at the terminal, who has read what was `shown`."""
    told: set[str] = set()
    polls = 0
    while (view := client.insist("GET", f"{_path(run)}?wait=1"))["status"] not in _ENDED:
        polls += 1
        news = []
        for question in _questions(client, view):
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
                print(_answer(client, view, question, input()), file=sys.stderr)
            else:
                asked = "" if is_shown else f"{question['text']}{choices}\n"
                news.append(f"{asked}Waiting. Answer from another shell with: {_how_to_answer(view, question)}")
        if polls == 3:
            news += [each for each in client.insist("GET", "/api/status")["warnings"] if each.startswith("No worker")]
        for line in set(news) - told:
            print(harmless(line), file=sys.stderr)
        told.update(news)
    ended: Json = view
    return ended


def list_runs(client: Client, limit: int, as_json: bool) -> None:
    found = client.call("GET", f"/api/runs?limit={limit}")
    if as_json:
        return say_json(found)
    for view in found["runs"]:
        began = datetime.fromtimestamp(view["began"] / 1000).astimezone()
        say(f"{view['id']}  {view['status']:<9}  {began:%Y-%m-%d %H:%M:%S}  {_took(view):>8}  {_line(view['name'])}")
    if not found["runs"]:
        say("There are no runs.")
    return None


def show(client: Client, run: str, as_json: bool) -> None:
    view = client.call("GET", f"{_path(run)}?tree=true")
    if as_json:
        return say_json(view)
    say(f"{_line(view['name'])} (run {run}): {view['status']} {_took(view)}".rstrip())
    for line in _tree(view["tasks"], view["began"], ""):
        say(line)
    texts = [each["output"] for each in view["tasks"].values() if isinstance(each["output"], str)]
    if view["error"] or view["output"] is not None:
        say(view["error"] or f"Output: {_text(view['output'])}")
    elif texts and _line(texts[-1]) != texts[-1].strip():  # the tree had no room for it
        say(f"\n{texts[-1]}")
    for question in _questions(client, view):
        hint = _how_to_answer(view, question)
        if question["uncertain"]:
            hint = f"intentd runs retry {run}, or: intentd runs skip {run}"
        say(f"\n{question['text']}\nAnswer with: {hint}")
    return None


def cancel(client: Client, run: str) -> None:
    client.call("POST", f"{_path(run)}/cancel")
    say(f"Cancelled run {run}.")


def steer(client: Client, run: str, action: str) -> None:
    client.call("POST", f"{_path(run)}/{action}")
    say(f"Run {run} will start no further task until it is resumed." if action == "pause" else f"Run {run} goes on.")


def retry(client: Client, run: str, wait: bool) -> int:
    if not _settle_doubts(client, run, "retry"):
        client.call("POST", f"{_path(run)}/retry")
        say(f"Run {run} is going on from where it stopped.")
    if not wait:
        return 0
    succeeded = follow(client, run)["status"] == "succeeded"
    show(client, run, as_json=False)
    return 0 if succeeded else 1


def skip(client: Client, run: str) -> None:
    if not _settle_doubts(client, run, "skip"):
        raise SetupError(f"Run {run} has no write whose outcome is unknown.")


def _settle_doubts(client: Client, run: str, choice: str) -> bool:
    view = client.call("GET", _path(run))
    doubts = [question for question in _questions(client, view) if question["uncertain"]]
    for question in doubts:
        say(_answer(client, view, question, choice))
    return bool(doubts)


def _questions(client: Client, view: Json) -> list[Json]:
    found = client.insist("GET", f"/api/conversations/{quote(view['conversation'], safe='')}/questions")["questions"]
    return [question for question in found if question["task"] and question["task"][0] == view["id"]]


def _how_to_answer(view: Json, question: Json) -> str:
    """Only a question with choices can be answered from any conversation."""
    is_found = question["choices"] or view["conversation"] == "default"
    where = "" if is_found else f" --conversation {shlex.quote(view['conversation'])}"
    return f'intentd send{where} "/answer {question["id"]} {"yes" if question["approvers"] else "..."}"'


def _answer(client: Client, view: Json, question: Json, text: str) -> str:
    message = {
        "text": f"/answer {question['id']} {text}",
        "conversation": view["conversation"],
        "user": "owner" if question["user"] not in (question["approvers"] or [question["user"]]) else question["user"],
        "id": secrets.token_hex(16),
    }
    return harmless(client.insist("POST", "/api/messages", message)["reply"])


def _tree(tasks: Json, start: int, indent: str) -> Iterator[str]:
    shown = list(tasks.items())
    if indent and len(shown) > _CHILDREN_SHOWN:  # of many items, those that did not work matter most
        shown = sorted(shown, key=lambda pair: pair[1]["status"] == "succeeded")[:_CHILDREN_SHOWN]
    for index, (task_id, task) in enumerate(shown, 1):
        last = index == len(tasks)
        label = task_id if task["name"] == task_id else f"{task_id} ({_line(task['name'])})"
        timing = f"  at +{_seconds(task['began'] - start)} {_took(task)}" if task["began"] else ""
        tries = f"  attempt {task['failures'] + 1}" if task["failures"] else ""
        branch = indent + ("└─" if last else "├─")
        yield f"{branch} {MARKS.get(task['status'], '·')} {label}: {task['status']}{timing}{tries}"
        below = indent + ("   " if last else "│  ")
        detail = task["error"] or (task["output"] is not None and _text(task["output"]))
        if detail:
            lines = detail[:2000].splitlines()[:20]
            yield from (f"{below}  {line}" for line in lines)
            if len(detail) > 2000 or len(detail.splitlines()) > 20:
                yield f"{below}  … (--json has all of it)"
        yield from _tree(task["tasks"] or {}, start, below)
    if len(shown) < len(tasks):
        yield f"{indent}└─ and {len(tasks) - len(shown):,} more"


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _path(run: str) -> str:
    if not run.strip():  # as from a shell variable that is not set
        raise SetupError("Give a run's id. `intentd runs` lists them.")
    return f"/api/runs/{quote(run, safe='')}"


def _line(text: str) -> str:
    return " ".join(text.split())[:80]


def _took(view: Json) -> str:
    return f"in {_seconds(view['ended'] - view['began'])}" if view["ended"] and view["began"] else ""


def _seconds(milliseconds: int) -> str:
    return f"{milliseconds} ms" if abs(milliseconds) < 1000 else f"{milliseconds / 1000:.1f} s"
