"""The tests that every channel must pass. Subclass this as `Test...`, and give it a class-scoped `platform` fixture."""

import json
import re
from collections.abc import Iterator
from hashlib import sha256
from io import BytesIO

import pytest
from PIL import Image

from runtime.channels import File, Place
from runtime.testing.installation import eventually
from runtime.testing.platform import Platform
from runtime.testing.scene import Scene, staged

_RICH = "**bold** [docs](https://example.com/a?b=1&c=2) a < b & c\n\n| Name | N |\n|---|---|\n| tea | 12 |"
_PLAIN = ["v1.2 (beta)!", "a_b and c_d", "an *unclosed star", "1 + 1 = 2 #tag {x} <b>y</b> &amp"]


def _repeating(*pieces: tuple[str, int]) -> str:
    return "!repeat " + json.dumps(pieces)


def _texts(scene: Scene, place: Place, holding: str) -> str:
    return "\n".join(each.text for each in scene.seen(place, holding))


class ChannelConformance:
    @pytest.fixture(scope="class")
    @classmethod
    def scene(cls, platform: Platform, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Scene]:
        with staged(platform, tmp_path_factory.mktemp("channel")) as scene:
            yield scene

    def test_a_stranger_gets_a_pairing_code_and_no_model_call(self, scene: Scene) -> None:
        platform, calls = scene.platform, scene.model.calls
        place = platform.direct(person := platform.person())
        platform.say(person, place, "hello")
        code = re.search(r"pair (\w+)", scene.sees(place, "intentd pair").text)
        assert code and scene.model.calls == calls and scene.site.cli("pair", code[1]).returncode == 0
        platform.say(person, place, "!tell me")
        zone = "Asia/Tokyo" if "profile_zone" in platform.abilities else "UTC"
        assert scene.sees(place, "Told").text == f"Told: me; private; {zone}"
        assert len(scene.seen(place, "Which time zone")) == (zone == "UTC")

    def test_in_a_group_only_a_mention_is_answered_and_a_repeat_is_one_turn(self, scene: Scene) -> None:
        platform, person = scene.platform, scene.member()
        platform.say(person, group := platform.group(person), "!echo unmentioned")
        place = platform.say(person, group, "!tell a < b & c", mention=True, twice=True)
        scene.settle(person, place)
        assert (
            _texts(scene, place, "Told").startswith("Told: a < b & c; shared") and len(scene.seen(place, "Told")) == 1
        )
        assert not scene.seen(group, "unmentioned")

    def test_a_thread_is_a_conversation_of_its_own(self, scene: Scene) -> None:
        platform, person = scene.platform, scene.member()
        thread = platform.thread(group := platform.group(person), person, "the ferry leaves at noon")
        assert platform.say(person, thread, "!tell", mention=True) == thread != group
        assert ("the ferry leaves at noon" in scene.sees(thread, "Told").text) == (
            "thread_history" in platform.abilities
        )
        platform.say(person, thread, "!echo following up")
        scene.settle(person, thread)
        assert len(scene.seen(thread, "following up")) == ("followed_threads" in platform.abilities)
        assert not scene.seen(group, "Told")

    def test_another_bot_is_ignored(self, scene: Scene) -> None:
        platform, person, robot = scene.platform, scene.member(), scene.member(bot=True)
        place = platform.say(robot, group := platform.group(person, robot), "!echo beep", mention=True)
        scene.settle(person, group)
        assert not scene.seen(place, "beep")

    def test_commands_work_without_a_slash(self, scene: Scene) -> None:
        person, place = scene.alone()
        scene.platform.say(person, place, "stop")
        scene.sees(place, "Nothing of yours is running")

    def test_markdown_is_rendered_and_other_text_is_left_alone(self, scene: Scene) -> None:
        person, place = scene.alone()
        scene.platform.say(person, place, _repeating((_RICH + "\n\n---\n\n" + "\n".join(_PLAIN), 1)))
        shown = scene.sees(place, "beta")
        assert "bold" in shown.bold and "https://example.com/a?b=1&c=2" in shown.links
        assert all(each in shown.text for each in ("a < b & c", "tea", *_PLAIN))
        assert "\\" not in shown.text and "**" not in shown.text

    def test_text_pings_nobody(self, scene: Scene) -> None:
        platform, person = scene.platform, scene.member()
        place = platform.say(
            person,
            platform.group(person),
            _repeating(("Loud ", 1), *((each, 1) for each in platform.loud_text)),
            mention=True,
        )
        assert not scene.sees(place, "Loud").pings

    def test_long_text_arrives_whole_and_in_order(self, scene: Scene) -> None:
        person, place = scene.alone()
        pieces = ("word ", 380), ("\n```py\n", 1), ("x = 1 < 2\n", 260), ("```\n", 1), ("😀", 3000), (" The end.", 1)
        scene.platform.say(person, place, _repeating(*pieces))
        scene.sees(place, "The end.")
        shown = scene.platform.shown(place)
        found = re.findall("word|x = 1 < 2|😀|```", "".join(each.text for each in shown))
        assert found == ["word"] * 380 + ["x = 1 < 2"] * 260 + ["😀"] * 3000
        assert sum(block.count("x = 1 < 2") for each in shown for block in each.code) == 260

    def test_a_streamed_reply_grows_in_place_rolls_over_and_appears_once(self, scene: Scene) -> None:
        person, place = scene.alone()
        scene.model.pieces = [_RICH + "\n\n", *(f"w{number:04} {'.' * 93} " for number in range(100)), "The end."]
        scene.model.pause = 0.07
        scene.platform.say(person, place, "tell me a story")
        scene.sees(place, "w0000")
        assert not scene.seen(place, "The end.")
        scene.sees(place, "The end.")
        scene.settle(person, place)
        assert re.findall(r"w(\d{4})", _texts(scene, place, "w0")) == [f"{number:04}" for number in range(100)]
        assert any(each.edits for each in scene.seen(place, "w0"))
        assert scene.platform.saw_typing(place) == ("typing" in scene.platform.abilities)
        first = scene.sees(place, "w0000")
        assert "bold" in first.bold and first.links and "a < b & c" in first.text

    def test_a_choice_is_answered_by_button_or_by_typing(self, scene: Scene) -> None:
        platform, (person, place) = scene.platform, scene.alone()
        if "buttons" in platform.abilities:
            platform.say(person, place, "!choose")
            assert list(scene.sees(place, "Which colour?").buttons) == ["red", "green"]
            platform.press(person, place, "green")
            scene.sees(place, "Chosen: green")
        place = platform.say(person, platform.group(person), "!choose", mention=True)
        scene.sees(place, "Which colour?")
        platform.say(person, place, "red")
        scene.sees(place, "Chosen: red")

    def test_a_run_has_one_live_message_of_its_progress(self, scene: Scene) -> None:
        person, place = scene.alone()
        scene.platform.say(person, place, "!work 2.5")
        scene.sees(place, "Finished")
        scene.sees(place, "3 of 3")
        [progress] = scene.seen(place, " of 3")
        assert progress.edits >= 1

    def test_files_go_both_ways_and_a_voice_note_is_heard(self, scene: Scene) -> None:
        platform, (person, place) = scene.platform, scene.alone()
        Image.new("RGB", (1, 1)).save(dot := BytesIO(), "PNG")
        for file in (
            File("notes.txt", "text/plain", "café".encode()),
            File("dot.png", "image/png", dot.getvalue()),
        ):
            platform.say(person, place, "!tell", file=file)
            scene.sees(place, f"{file.name} {file.media_type} {sha256(file.data).hexdigest()[:8]}")
        assert scene.seen(place, "café")
        platform.say(person, place, "", file=File("voice.ogg", "audio/ogg", b"OggS"))
        scene.sees(place, "words from a voice note")
        platform.say(person, place, "!give some words")
        [sent] = eventually(lambda: [each.file for each in platform.shown(place) if each.file])
        assert (sent.name, sent.data) == ("note.txt", b"some words")

    def test_a_lost_chat_is_set_aside_and_a_limited_one_waits_and_neither_holds_up_a_third(self, scene: Scene) -> None:
        platform = scene.platform
        lost, limited, healthy = chats = [scene.alone() for _ in range(3)]
        platform.upset(lost[1], "not_found")
        platform.upset(limited[1], "rate_limit")
        for person, place in chats:
            platform.say(person, place, "!echo knock")
        for _, place in (healthy, limited):
            scene.sees(place, "knock")
        eventually(lambda: "knock" in scene.site.cli("channels", "undelivered").stdout)
        assert any("could not be delivered" in each for each in scene.status()["warnings"])
        assert len(scene.seen(limited[1], "knock")) == 1

    def test_a_message_that_may_have_gone_out_is_repeated_at_most_once(self, scene: Scene) -> None:
        platform, (person, place) = scene.platform, scene.alone()
        is_exact = "idempotency" in platform.abilities
        scene.settle(person, place)
        eventually(lambda: scene.health()["waiting"] == 0)
        platform.upset(place, "no_answer")
        platform.say(person, place, "!echo only once")
        scene.sees(place, "only once")
        for restart in range(3):
            scene.site.kill()
            if restart == 0 and not is_exact:
                platform.upset(place, "no_answer")
            scene.start()
            if restart == 0 and not is_exact:
                scene.sees(place, "repeat")
        scene.settle(person, place)
        assert ["repeat" in each.text for each in scene.seen(place, "only once")] == (
            [False] if is_exact else [False, True]
        )
        assert ("only once" in scene.site.cli("channels", "undelivered").stdout) != is_exact

    def test_a_run_survives_a_kill_and_what_was_said_meanwhile_is_caught_up(self, scene: Scene) -> None:
        platform, (person, direct) = scene.platform, scene.alone()
        scene.settle(person, direct)
        thread = platform.thread(platform.group(person), person, "about the job")
        platform.say(person, thread, "!work 1.5", mention=True)
        scene.sees(thread, " of 3")
        scene.site.kill()
        platform.say(person, direct, "!echo while you were away")
        scene.start()
        scene.sees(thread, "Finished")
        for place in (thread, direct):
            scene.settle(person, place)
        assert len(scene.seen(thread, "Finished")) == 1
        assert len(scene.seen(direct, "while you were away")) == ("catch_up" in platform.abilities)

    def test_a_connection_that_hangs_is_noticed_and_made_anew(self, scene: Scene) -> None:
        platform, (person, place) = scene.platform, scene.alone()
        scene.settle(person, place)
        before = scene.health()["failures"]
        platform.go_quiet()
        platform.say(person, place, "!echo anybody there")
        eventually(lambda: scene.health()["failures"] > before, 60)
        eventually(lambda: scene.health()["state"] == "connected", 60)
        scene.settle(person, place)
        assert len(scene.seen(place, "anybody there")) == ("catch_up" in platform.abilities)
