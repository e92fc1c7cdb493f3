"""The terminal chat, in a real pseudo-terminal."""

import json
from contextlib import suppress

import pexpect
import pyte
import pytest

from runtime.testing.installation import INTENTD
from tests.support.model_server import Say
from tests.support.site import eventually, task


class Terminal:
    def __init__(self, site, *arguments):
        self.screen = pyte.Screen(100, 40)
        self.stream = pyte.ByteStream(self.screen)
        env = site.env | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1", "LANG": "C.UTF-8"}
        self.child = pexpect.spawn(INTENTD, ["chat", *arguments], env=env, dimensions=(40, 100))
        eventually(lambda: self.lines()[-1:] == [">"], 60)

    def lines(self):
        with suppress(pexpect.TIMEOUT):
            while True:
                self.stream.feed(self.child.read_nonblocking(65536, 0.02))
        return [line.strip() for line in self.screen.display if line.strip()]

    def shows(self, text):
        return eventually(lambda: any(text in line for line in self.lines()) and self.lines())

    def enter(self, text):
        self.child.send(text + "\r")

    def leave(self):
        self.child.sendeof()
        self.child.expect(pexpect.EOF)
        self.child.close()
        return self.child.exitstatus


@pytest.fixture
def terminal():
    opened = []
    yield lambda *arguments: opened.append(Terminal(*arguments)) or opened[-1]
    for each in opened:
        each.child.close(force=True)


def test_a_timer_fires_while_typing_and_a_missed_one_is_shown_later(new_site, terminal):
    site = new_site()
    chat = terminal(site)
    chat.shows("keeps running until `intentd down`")
    assert not any("No worker" in line for line in chat.lines())
    chat.enter("set a timer for 2 seconds")
    chat.shows("✓ Timer set")
    chat.child.send("half a sent")
    chat.shows("Time is up")
    eventually(lambda: chat.lines()[-1] == "> half a sent")
    chat.child.sendcontrol("u")
    assert chat.leave() == 0

    site.cli("send", "set a timer for 0.1 seconds named missed")
    lines = terminal(site).shows("your missed timer")
    assert not any("2 seconds" in line for line in lines)


def test_exit_leaves_the_chat_and_is_not_sent(site, terminal, label):
    chat = terminal(site, "-c", label)
    chat.enter("Exit")
    chat.child.expect(pexpect.EOF)
    assert site.http.get(f"/api/conversations/{label}/messages").json().get("messages", []) == []


def test_answers_stream_as_markdown_and_runs_show_progress(site, model, terminal, label):
    model.answers(Say("**Bold** <b>start</b>\nsecond line \x1b[2J" + " more" * 30 + " END", pace=0.15))
    chat = terminal(site, "-c", label)
    chat.enter("hello")
    assert not any("END" in line for line in chat.shows("Bold <b>start</b>"))
    chat.shows("END")

    chat.enter(
        "/do " + json.dumps([{"type": "workflow", "name": "Job", "tasks": [task("slow", "probe.read", until=label)]}])
    )
    assert "Job: 0 of 1 done" in chat.shows("▶ slow")
    (site.home.path / label).touch()
    chat.shows('✓ Finished "Job"')
    eventually(lambda: "▶ slow" not in chat.lines())
    assert chat.lines().count("Bold <b>start</b>") == 1
