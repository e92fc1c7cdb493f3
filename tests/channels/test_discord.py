"""A real daemon on the stand-in for Discord."""

import json
import re
import tomllib

import pytest

from runtime.testing.conformance import ChannelConformance
from runtime.testing.installation import Installation, eventually
from tests.channels.discord_platform import DiscordPlatform
from tests.channels.discord_server import TOKEN, DiscordServer


class TestDiscord(ChannelConformance):
    @pytest.fixture(scope="class")
    @classmethod
    def platform(cls):
        with DiscordServer() as server:
            yield DiscordPlatform(server)

    def test_4500_characters_with_a_code_block_across_the_boundary_arrive_in_balanced_parts(self, scene):
        lines = [f"print({number:03} * '_')" for number in range(135)]
        text = ("before " * 260 + "\n```py\n" + "\n".join(lines) + "\n```\n" + "after " * 70)[:4496] + " End"
        assert len(text) == 4500 and text.index("```") < 2000 < 4000 < text.rindex("```")
        person, place = scene.alone()
        scene.settle(person, place)
        before = len(scene.platform.own(place))
        scene.platform.say(person, place, "!repeat " + json.dumps([(text, 1)]))
        scene.sees(place, "End")
        parts = [each["content"] for each in scene.platform.own(place)[before:]]
        assert len(parts) >= 3 and all(len(each) <= 2000 and each.count("```") in (0, 2) for each in parts)
        assert all("```py\n" in each for each in parts if "print" in each)
        shown = scene.platform.shown(place)[before:]
        assert [line for each in shown for block in each.code for line in block.split("\n")] == lines
        assert " ".join(each.text for each in shown).split() == re.sub("```(py)?", "", text).split()

    def test_a_chat_that_is_closed_to_the_bot_is_set_aside_with_the_remedy(self, scene):
        platform, person = scene.platform, scene.member()
        platform.upset(group := platform.group(person), "no_access")
        platform.say(person, group, "!echo shut out", mention=True)
        eventually(lambda: "shut out" in scene.site.cli("channels", "undelivered").stdout)
        assert "Give the bot View Channel" in " ".join(scene.site.cli("channels", "undelivered").stdout.split())

    def test_an_intent_that_is_turned_off_shows_in_the_health_and_the_log_is_clean(self, scene):
        server = scene.platform.server
        server.allows_content = False
        server.soon(server.gateway.tell_all, 4014)
        eventually(lambda: scene.health()["state"] == "refused")
        assert "turn on Message Content Intent" in scene.health()["error"]
        eventually(lambda: "Message Content Intent" in scene.site.daemon.output.read_text())
        server.allows_content = True
        scene.site.kill()
        scene.start()
        told = "".join(each.output.read_text() for each in scene.site.processes)
        assert not re.search(f"{TOKEN}|Traceback|Unclosed|PyNaCl", told)


def test_channels_add_saves_only_what_works_and_the_owner_can_then_pair(tmp_path):
    with DiscordServer() as server, Installation(tmp_path, {}) as site:
        addresses = ["--set", f"api_url={server.api_url}", "--set", f"cdn_url={server.world.cdn_url}"]
        for token, server.allows_content, words in (
            ("Bot " + TOKEN, True, "one word with no spaces"),
            (TOKEN + "x", True, "choose Reset Token, and add the channel again"),
            (TOKEN, False, "under Privileged Gateway Intents"),
            (TOKEN, True, "Connected as intentd"),
        ):
            assert not site.home.settings.exists()
            done = site.cli("channels", "add", "discord", *addresses, stdin=token + "\n")
            said = " ".join((done.stdout + done.stderr).split())
            assert words in said and (done.returncode == 0) == ("Connected" in words)
            assert "scope=bot&permissions=274878008320" in said and TOKEN not in said
        assert tomllib.loads(site.home.settings.read_text())["channels"]["discord"]["token"] == TOKEN

        site.up()
        eventually(lambda: "connected as intentd" in site.cli("channels").stdout)
        platform = DiscordPlatform(server)
        platform.say(person := platform.person(), place := platform.direct(person), "hello")
        [refusal] = eventually(lambda: platform.shown(place))
        assert site.cli("pair", re.search(r"pair (\w+)", refusal.text)[1], "--owner").returncode == 0
        platform.say(person, place, "help")
        eventually(lambda: any("/status" in each.text for each in platform.shown(place)))
