"""What the Slack channel hears, live and after downtime."""

import asyncio
import json
import time

import pytest
from yarl import URL

from intents import limits
from intents.errors import PermanentError
from runtime.channels import Button, Earlier, File, Outgoing
from runtime.channels.platforms.slack.files import is_slacks
from tests.channels.slack_bot import WithBot
from tests.channels.slack_workspace import BOT

NOTE = File("note.txt", "text/plain", b"some words")


def disconnect(reason):
    return json.dumps({"type": "disconnect", "reason": reason})


class TestSocket(WithBot):
    async def test_an_envelope_is_acknowledged_only_once_its_message_is_stored(self):
        reached, stored = asyncio.Event(), asyncio.Event()

        async def slowly(message):
            reached.set()
            await stored.wait()

        self.bot.before_storing = slowly
        async with self.bot.listening():
            self.say("hello")
            await reached.wait()
            await asyncio.sleep(0.3)  # time for a hasty acknowledgement to arrive
            assert not self.server.acknowledged
            stored.set()
            await self.bot.until(lambda: self.server.acknowledged == self.server.envelopes)

    async def test_a_message_that_cannot_be_stored_is_not_acknowledged_and_is_heard_later(self):
        async def failing(message):
            raise ConnectionError("the store is down")

        self.bot.before_storing = failing
        with pytest.raises(ConnectionError, match="store is down"):
            async with self.bot.listening():
                self.say("hello")
                await self.bot.task
        self.bot.before_storing = None
        async with self.bot.listening():
            await self.bot.hears("hello")
        assert not self.server.acknowledged

    @pytest.mark.parametrize("reason", ["warning", "refresh_requested"])
    async def test_a_routine_disconnect_loses_nothing(self, reason):
        async with self.bot.listening():
            self.say("before")
            self.server.send_frame(disconnect(reason))
            self.say("during")
            await self.bot.until(lambda: self.server.connections == 2)
            self.say("after")
            await self.bot.hears("after")
        assert self.bot.texts == ["before", "during", "after"]

    @pytest.mark.parametrize(
        ("reason", "words"),
        [("link_disabled", "Turn on Socket Mode"), ("too_many_websockets", "other programs"), (None, "was lost")],
    )
    async def test_any_other_end_of_the_connection_is_a_failure(self, reason, words):
        with pytest.raises(ConnectionError, match=words):
            async with self.bot.listening():
                self.server.send_frame(disconnect(reason)) if reason else self.server.hang_up()
                await self.bot.task
        assert asyncio.all_tasks() == {asyncio.current_task()}

    async def test_what_is_no_message_is_acknowledged_and_passed_over(self):
        [event] = self.slack.write(self.person, self.direct, "not to be heard")
        async with self.bot.listening() as channel:
            sent = await channel.send(self.direct, Outgoing("my own", "k"))
            await channel.edit(self.direct, sent, Outgoing("my own, edited", "k"))
            await channel.delete(self.direct, sent)
            self.server.send_frame("")
            self.server.send_envelope("events_api", {"type": "app_rate_limited"})
            self.server.send_envelope("slash_commands", {"command": "/stop"})
            self.server.send_event(event | {"subtype": "channel_join"})
            self.server.send_event(event | {"type": "app_mention", "edited": {"ts": event["ts"]}})
            self.say("hello")
            await self.bot.until(lambda: self.server.acknowledged == self.server.envelopes)
        assert self.bot.texts == ["hello"]


class TestReading(WithBot):
    @pytest.mark.parametrize(
        ("stored", "typed", "addressed"),
        [
            (f"<@{BOT}>: a &lt; b &amp;amp; c", "a < b &amp; c", True),
            (f"tell <@U00000001> in <#C1|news>, <@{BOT}|intentd>", "tell @Ada in #news,", True),
            ("<!here> ask <@UGONE> or <!subteam^S1|@ops>", "@here ask @UGONE or @ops", False),
            ("<http://a.org|a.org> <mailto:b@a.org|b@a.org>", "a.org b@a.org", False),
            ("<https://a.org/?a=1&amp;b=2|docs> <https://a.org>", "docs (https://a.org/?a=1&b=2) https://a.org", False),
            (f"&lt;@{BOT}&gt;", f"<@{BOT}>", False),
        ],
    )
    async def test_text_is_as_it_was_typed(self, stored, typed, addressed):
        async with self.bot.listening():
            self.server.send_event(self.slack.write(self.person, self.slack.group(), stored)[-1])
            await self.bot.until(lambda: self.bot.received)
        [message] = self.bot.received
        assert (message.text, message.addressed, message.sender_name) == (typed, addressed, "Ada")

    async def test_a_press_belongs_to_the_place_of_its_message_and_each_counts(self):
        thread = self.say("a thread", self.slack.group())
        async with self.bot.listening() as channel:
            question = Outgoing("Which?", "k", [Button("red", "/answer q red"), Button("green", "/answer q green")])
            sent = await channel.send(self.direct, question)
            self.workspace.add(self.direct.chat, sent, user=self.person, text="now it heads a thread")
            await channel.send(thread, question)
            presses = {self.slack.press(self.person, place, "green") for place in (self.direct, thread, thread)}
            await self.bot.until(lambda: presses <= set(self.server.acknowledged))
        assert [(each.place, each.direct, each.addressed, each.text) for each in self.bot.received] == [
            (place, place == self.direct, True, "/answer q green") for place in (self.direct, thread, thread)
        ]

    async def test_a_long_thread_gives_its_first_message_and_the_latest_fifty(self):
        thread = self.say("first", self.slack.group(), file=NOTE)
        for number in range(70):
            self.say(str(number), thread)
        self.workspace.add(*thread, subtype="bot_message", username="Pager", attachments=[{"fallback": "disk full"}])
        async with self.bot.listening() as channel:
            self.say("sum up", thread, mention=True)
            self.say("later", thread)
            earlier = await channel.earlier(await self.bot.hears("sum up"))
        replies = [Earlier("Ada", str(number)) for number in range(21, 70)]
        assert earlier == [Earlier("Ada", "first [file: note.txt]"), *replies, Earlier("Pager", "disk full")]

    async def test_the_zone_is_the_profiles_and_a_profile_that_fails_costs_no_message(self):
        async with self.bot.listening() as channel:
            assert [await channel.zone_of(each) for each in (self.person, "UGONE")] == ["Asia/Tokyo", None]
            self.server.faults["users.info", ""] = "no_answer"
            self.say("hello")
            assert (await self.bot.hears("hello")).sender_name == self.person


class TestFiles(WithBot):
    async def uploads(self, **fields):
        self.say(mark := str(len(self.bot.received)), **fields)
        return (await self.bot.hears(mark)).uploads

    async def test_a_file_is_fetched_even_if_only_its_id_comes_or_it_is_a_web_page(self):
        page = File("page.html", "text/html", b"<p>mine</p>")
        hidden = {"id": self.workspace.new_file(NOTE)["id"], "file_access": "check_file_info"}
        async with self.bot.listening():
            uploads = await self.uploads(files=[hidden, {"mode": "tombstone"}, self.workspace.new_file(page)])
            assert [File(each.name, each.media_type, await each.fetch()) for each in uploads] == [NOTE, page]

    async def test_a_forwarded_message_comes_as_a_file_and_cannot_mention_the_bot(self):
        shared = {"is_share": True, "author_name": "Kim", "text": f"<@{BOT}> a &lt; b"}
        attachments = [shared | {"files": [self.workspace.new_file(NOTE)]}, {"text": "a link's preview"}]
        async with self.bot.listening():
            uploads = await self.uploads(attachments=attachments)
            assert [await each.fetch() for each in uploads] == [NOTE.data, f"Kim: @{BOT} a < b".encode()]
        assert not self.bot.received[0].addressed

    async def test_a_pasted_table_comes_as_a_file_and_is_part_of_its_thread(self):
        words = [{"type": "text", "text": "Sum, "}, {"type": "link", "url": "https://example.com"}]
        rich = {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": words}]}
        rows = [[{"type": "raw_text", "text": "a & b"}, rich], [None, {"type": "raw_number", "value": 0}]]
        pasted = [{"fallback": "[no preview available]", "blocks": [{"type": "table", "rows": rows}]}]
        written = 'a & b,"Sum, https://example.com"\n,0'
        async with self.bot.listening() as channel:
            [table] = await self.uploads(attachments=pasted)
            assert (table.name, await table.fetch()) == ("table.csv", f"{written}\n".encode())
            self.say("and this?", thread_ts=self.bot.received[0].id.split(":")[1])
            assert await channel.earlier(await self.bot.hears("and this?")) == [Earlier("Ada", f"0\n{written}")]

    async def test_a_file_that_cannot_be_had_is_explained(self):
        large = self.workspace.new_file(NOTE._replace(data=bytes(limits.FILE_BYTES + 1)))
        note, gone = self.workspace.new_file(NOTE), self.workspace.new_file(NOTE)
        del self.workspace.files[gone["id"]]
        files = {"larger than 20 MB": large, "HTTP 404": gone, "does not hold": note | {"is_external": True}}
        async with self.bot.listening():
            *uploads, last = await self.uploads(files=[*files.values(), note])
            for words, upload in zip(files, uploads, strict=True):
                with pytest.raises(PermanentError, match=words):
                    await upload.fetch()
            self.workspace.scopes.remove("files:read")
            with pytest.raises(PermanentError, match="sign-in page"):
                await last.fetch()


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("https://files.slack.com/files-pri/T1-F1/download/a.txt", True),
        ("http://files.slack.com/files-pri/T1-F1/a.txt", False),
        ("https://files.notslack.com/files-pri/T1-F1/a.txt", False),
        ("https://slack.com/files-pri/../api/auth.test", False),
        ("", False),
    ],
)
def test_the_token_is_only_for_slacks_own_files(address, expected):
    assert is_slacks(URL(address), URL("https://slack.com/api/")) == expected


class TestCatchingUp(WithBot):
    async def has_been_up(self):
        async with self.bot.listening():
            pass

    def since(self):
        return json.loads(self.bot.kept["position"])[0]

    async def test_nothing_from_before_the_first_connection_or_over_a_day_ago_is_heard(self):
        for skew, text in ((-4 * 86400, "before the first"), (-2 * 86400, "too old")):
            self.workspace.skew = skew
            self.say(text)
            self.workspace.skew += 10
            if not self.bot.kept:
                await self.has_been_up()
        self.workspace.skew = 0
        self.say("missed")
        async with self.bot.listening():
            await self.bot.hears("missed")
        assert self.bot.texts == ["missed"]

    @pytest.mark.parametrize("skew", [-3600, 3600])
    async def test_every_kind_of_chat_is_read_in_order_whatever_the_clocks_say(self, skew):
        self.workspace.skew = skew - 10
        self.bot.used = [old_thread := self.say("old", self.slack.group())]
        self.workspace.skew = skew
        await self.has_been_up()
        expected = {self.direct: [str(number) for number in range(45)], old_thread: ["reply"]}
        for place, texts in expected.items():
            for text in texts:
                self.say(text, place)
        for kind in ("public_channel", "private_channel", "mpim"):
            thread = self.say(kind, self.slack.group(kind=kind))
            self.say("mention", thread, mention=True)
            self.say("also to the channel", thread, subtype="thread_broadcast")
            expected[thread] = [kind, "mention", "also to the channel"]
        async with self.bot.listening():
            await self.bot.until(lambda: len(self.bot.received) >= 55)
        assert {
            place: [each.text for each in self.bot.received if each.place == place] for place in expected
        } == expected

    async def test_a_live_message_waits_for_those_missed_before_it_through_a_rate_limit(self):
        await self.has_been_up()
        self.say("missed")
        self.server.faults["conversations.history", self.direct.chat] = "rate_limit"
        async with self.bot.listening():
            self.say("live")
            await self.bot.hears("live")
        assert self.bot.texts == ["missed", "live"]
        assert self.server.calls.count(("conversations.history", self.direct.chat)) == 2

    @pytest.mark.parametrize("fault", [500, "channel_not_found"])
    async def test_a_chat_that_cannot_be_read_holds_up_neither_another_nor_its_own_live_messages(self, fault):
        await self.has_been_up()
        self.say("elsewhere", self.slack.group())
        self.server.faults["conversations.history", self.direct.chat] = fault
        async with self.bot.listening():
            await self.bot.hears("elsewhere")
            self.say("live")
            await self.bot.hears("live")

    async def test_the_position_moves_on_only_when_all_has_been_read(self):
        self.workspace.skew = -3600
        await self.has_been_up()
        self.say("missed")
        self.workspace.skew, began = 0, self.since()
        self.server.faults["conversations.history", self.direct.chat] = 500
        async with self.bot.listening(quiet_seconds=12):
            await self.bot.until(lambda: self.server.calls.count(("conversations.history", self.direct.chat)) > 1)
            assert self.since() == began
            self.server.faults.clear()
            await self.bot.until(lambda: self.since() > time.time() - 600)
        assert self.bot.texts == ["missed"] and json.loads(self.bot.kept["position"])[1] == {}

    async def test_many_chats_leave_room_in_the_rate_limit_for_a_live_message(self):
        await self.has_been_up()
        *_, last = [self.slack.group() for _ in range(100)]
        self.say("missed", last)
        async with self.bot.listening():
            await self.bot.until(lambda: sum(method == "conversations.history" for method, _ in self.server.calls) > 30)
            self.say("live", last)
            await self.bot.until(lambda: self.server.envelopes[-1] in self.server.acknowledged)
        assert self.bot.texts == ["missed", "live"]
