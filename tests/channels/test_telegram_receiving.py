"""What the Telegram channel makes of updates, and when it confirms them."""

import asyncio

import pytest

from intents.errors import PermanentError, TransientError
from runtime.channels import Button, Outgoing
from tests.channels.telegram_bench import new_bench, until
from tests.channels.telegram_platform import MENTION
from tests.channels.telegram_server import BOT
from workers.supervision import in_background


@pytest.fixture
async def bench():
    async with new_bench() as bench:
        yield bench


def texts(messages):
    return [each.text for each in messages]


async def files(message):
    return [(each.name, each.media_type, each.is_voice, await each.fetch()) for each in message.uploads]


def photo(bench, data):
    return [bench.platform.stored(b"small", width=90, height=60), bench.platform.stored(data, width=900, height=600)]


async def test_an_update_is_confirmed_only_once_it_is_stored(bench):
    for text in ("one", "two", "three"):
        bench.post(bench.direct, text=text)
    bench.cannot_store = "two"
    with pytest.raises(ConnectionError):
        await bench.caught_up()
    [first], bench.cannot_store = bench.received, None
    again = await bench.caught_up()
    assert texts(again) == ["one", "two", "three"] and again[0].id == first.id


async def test_a_backlog_of_several_batches_comes_once_and_in_order(bench):
    said = [bench.post(bench.direct, text=str(number))["text"] for number in range(250)]
    assert texts(await bench.caught_up()) == said


async def test_nothing_is_lost_when_ids_start_anew(bench):
    def start_anew():
        bench.api.next_update = 7
        bench.post(bench.direct, text="after an idle week")

    bench.post(bench.direct, text="before")
    bench.after_poll(2, start_anew)
    async with in_background((await bench.connected(quiet_seconds=3)).listen(bench)):
        await until(lambda: bench.api.calls["getupdates"] > 2 and not bench.api.updates)
    bench.api.next_update = 3
    bench.post(bench.direct, text="after a week away")
    await bench.caught_up()
    assert texts(bench.received) == ["before", "after an idle week", "after a week away"]


async def test_an_update_that_cannot_be_read_or_is_no_request_holds_up_nothing(bench):
    pinned = bench.post(bench.direct, text="first")
    bench.post(bench.direct, photo=[{"a_newer_shape": True}])
    bench.api.push("a_newer_kind", {})
    bench.post(bench.direct, pinned_message=pinned)
    bench.api.push("edited_message", bench.post(bench.direct, text="last") | {"text": "edited"})
    assert texts(await bench.caught_up()) == ["first", "last"]


async def test_a_second_poller_and_a_webhook_are_named(bench):
    listening = asyncio.create_task((await bench.connected(quiet_seconds=90)).listen(bench))
    await until(lambda: bench.api.calls["getupdates"] == 2)
    async with in_background((await bench.connected()).listen(bench)):
        with pytest.raises(TransientError, match="Another program is polling") as conflict:
            await listening
    assert conflict.value.retry_after > 0
    channel = await bench.connected()
    bench.api.webhook = "https://example.com/hook"
    with pytest.raises(TransientError, match="has a webhook"):
        await channel.listen(bench)
    with pytest.raises(PermanentError, match="has a webhook"):
        await bench.connected()


async def test_mentions_and_commands_in_a_group(bench):
    heard = {
        f"{MENTION}, hello": ("hello", True),
        f"😀😀 ask {MENTION.upper()} about @alice": ("😀😀 ask about @alice", True),
        MENTION: ("", True),
        f"{MENTION}2 hello": (f"{MENTION}2 hello", False),
        f"mail me{MENTION}": (f"mail me{MENTION}", False),
        f"/stop{MENTION.lower()}": ("/stop", True),
        f"/ask-again{MENTION} a\nb": ("/ask-again a\nb", True),
        f"{MENTION} /status": ("/status", True),
        "/answer abc123 yes": ("/answer abc123 yes", True),
        "/start payload": ("/help", True),
        "/etc/hosts is empty": ("/etc/hosts is empty", False),
    }
    for text in ("/stop@other_bot", *heard, f"/ban@other_bot {MENTION}"):
        bench.post(bench.group, text=text)
    assert [(each.text, each.addressed) for each in await bench.caught_up()] == list(heard.values())


async def test_a_hidden_address_and_a_mention_by_name_are_read(bench):
    link = {"type": "text_link", "offset": 15, "length": 4, "url": "https://example.com/a"}
    by_name = {"type": "text_mention", "offset": 0, "length": 6, "user": BOT}
    bench.post(bench.group, text="Intent 😀 read this now", entities=[link, by_name])
    [message] = await bench.caught_up()
    assert (message.text, message.addressed) == ("😀 read this (https://example.com/a) now", True)


async def test_a_rich_message_is_read_as_text_and_a_quoted_one_as_a_file(bench):
    def paragraph(*text):
        return {"type": "paragraph", "text": list(text)}

    mention = {"type": "mention", "text": MENTION, "username": BOT["username"]}
    link = {"type": "url", "text": {"type": "bold", "text": "this"}, "url": "https://example.com/a"}
    steps = [
        {"label": "1.", "blocks": [paragraph("Read ", link), paragraph("twice")]},
        {"label": "2.", "blocks": [paragraph("Rest")], "has_checkbox": True},
    ]
    blocks = [
        {"type": "heading", "size": 1, "text": ["😀 ", mention, " Plan"]},
        {"type": "list", "items": steps},
        {"type": "divider"},
        {"type": "table", "cells": [[{"text": "a"}, {}, {"text": "c"}]], "caption": "Sums"},
        {"type": "photo", "photo": [], "caption": {"text": "A cat"}},
    ]
    rich = bench.post(bench.group, rich_message={"blocks": blocks})
    bench.post(bench.group, text="see", reply_to_message=rich)
    first, reply = await bench.caught_up()
    text = (
        "😀 Plan\n1. Read this (https://example.com/a)\n  twice\n2. [ ] Rest\na |  | c\nSums\n[photo, not read]\nA cat"
    )
    assert (first.text, first.addressed, reply.addressed) == (text, True, False)
    assert await files(reply) == [("quoted message.txt", "text/plain", False, text.encode())]


async def test_a_topic_is_a_place_and_a_chain_of_replies_is_not(bench):
    topics = [bench.platform.thread(chat, None, "Plans") for chat in (bench.group, bench.direct)]
    for topic in topics:
        bench.post(topic, text="in a topic that the bot made")
    asked = bench.post(bench.group, text="in General")
    bench.post(bench.group, text="a reply", reply_to_message=asked, message_thread_id=asked["message_id"])
    found = await bench.caught_up()
    assert [each.place for each in found] == [*topics, bench.group, bench.group]
    assert [each.direct for each in found] == [False, True, False, False]
    assert not any(each.addressed or each.in_thread for each in found)


async def test_a_reply_to_the_bot_is_addressed_and_a_reply_to_a_person_brings_their_message(bench):
    await (await bench.connected()).send(bench.group, Outgoing("Anything else?", "key"))
    bench.post(bench.group, text="yes", reply_to_message=bench.platform.sent(bench.group)[0].json)
    other = bench.platform.post(bench.platform.person(), bench.group, caption="/stop", photo=photo(bench, b"cat"))
    bench.post(bench.group, text=f"{MENTION} what is this?", reply_to_message=other)
    reply, _, asking = await bench.caught_up()
    assert reply.addressed and not reply.uploads and asking.text == "what is this?"
    assert await files(asking) == [
        ("quoted message.txt", "text/plain", False, b"/stop"),
        ("photo.jpg", "image/jpeg", False, b"cat"),
    ]


async def test_what_is_forwarded_is_never_the_senders_own_request(bench):
    origin = {"type": "hidden_user", "date": 1, "sender_user_name": "Someone"}
    bench.post(bench.group, text=f"/pair{MENTION} abcd1234", forward_origin=origin)
    bench.post(bench.direct, voice=bench.platform.stored(b"OggS", duration=1), forward_origin=origin)
    words, voice = await bench.caught_up()
    assert (words.text, words.addressed, words.uploads[0].name) == ("", False, "forwarded message.txt")
    assert await files(voice) == [("voice.ogg", "audio/ogg", False, b"OggS")]


async def test_a_channel_or_an_anonymous_administrator_counts_as_a_bot(bench):
    bench.post(bench.group, text=f"{MENTION} hello", sender_chat={"id": -1009, "type": "channel"})
    assert [each.from_bot for each in await bench.caught_up()] == [True]


async def test_photos_documents_and_voice_notes_come_with_their_captions(bench):
    stored = bench.platform.stored
    bench.post(bench.group, caption=f"{MENTION} look", photo=photo(bench, b"large"))
    bench.post(bench.direct, caption="read", document=stored(b"%PDF", file_name="é.pdf", mime_type="application/pdf"))
    bench.post(bench.direct, voice=stored(b"OggS", duration=1))
    assert [(each.text, each.addressed, await files(each)) for each in await bench.caught_up()] == [
        ("look", True, [("photo.jpg", "image/jpeg", False, b"large")]),
        ("read", False, [("é.pdf", "application/pdf", False, b"%PDF")]),
        ("", False, [("voice.ogg", "audio/ogg", True, b"OggS")]),
    ]


async def test_a_location_is_words_and_what_cannot_be_had_says_why(bench):
    bench.post(bench.direct, location={"latitude": 59.9, "longitude": 10.7})
    bench.post(bench.direct, contact={"phone_number": "1", "first_name": "Bo"})
    bench.post(bench.direct, document=bench.platform.stored(bytes(21 * 2**20)))
    location, contact, large = await bench.caught_up()
    assert location.text == "Location: latitude 59.9, longitude 10.7" and not location.uploads
    for message, reason in ((contact, "cannot read this kind"), (large, "too big")):
        with pytest.raises(PermanentError, match=reason):
            await files(message)


async def test_an_album_is_one_message_even_if_it_trickles_in(bench):
    bench.post(bench.direct, caption="compare", photo=photo(bench, b"a"), media_group_id="1")

    def the_rest():
        bench.post(bench.group, text="meanwhile")
        bench.post(bench.direct, photo=photo(bench, b"b"), media_group_id="1")

    bench.after_poll(1, the_rest)
    album, other = await bench.caught_up()
    assert texts([album, other]) == ["compare", "meanwhile"]
    assert [each[-1] for each in await files(album)] == [b"a", b"b"]


async def test_a_press_is_answered_once_stored_and_counts_even_if_too_old_to_answer(bench):
    topic = bench.platform.thread(bench.group, None, "Plans")
    buttons = [Button("Yes", "/answer q yes"), Button("No", "/answer q no")]
    await (await bench.connected()).send(topic, Outgoing("Go?", "key", buttons))
    old, new = (bench.platform.press(bench.person, topic, label) for label in ("No", "Yes"))
    bench.api.presses[old], bench.cannot_store = "expired", "/answer q yes"
    with pytest.raises(ConnectionError):
        await bench.caught_up()
    assert bench.api.presses[new] == "waiting"
    bench.cannot_store = None
    assert [(each.id, each.text, each.place, each.addressed) for each in await bench.caught_up()] == [
        (old, "/answer q no", topic, True),
        (new, "/answer q yes", topic, True),
    ]
    assert bench.api.presses[new] == "answered"


async def test_a_supergroup_stays_the_chat_that_it_was_unless_only_its_new_id_is_listed(bench):
    old = bench.platform.small_group()
    for text in ("one", "two"):
        bench.post(old, text=text)
    new = bench.platform.upgrade(bench.person, old)
    bench.post(new, text="with the same number as two")
    found = await bench.caught_up()
    assert [each.place for each in found] == [old] * 3 and len({each.id for each in found}) == 3
    for rooms, place in (([old.chat], old), ([old.chat, new.chat], old), ([new.chat], new)):
        bench.post(new, text="after a restart")
        assert [each.place for each in await bench.caught_up(rooms=rooms)] == [place]
