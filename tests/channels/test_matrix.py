"""The Matrix channel against a real Synapse."""

import json
import re

import pytest

from intents.errors import NotSentError, PermanentError
from runtime.channels import Earlier, File, Outgoing, Place
from runtime.channels.platforms.matrix import Matrix
from runtime.channels.splitting import split
from runtime.testing.conformance import ChannelConformance
from tests.channels.bot import Bot
from tests.channels.matrix_platform import MatrixPlatform
from tests.channels.matrix_server import FaultyProxy, synapse
from tests.support.site import eventually

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    with synapse(tmp_path_factory.mktemp("synapse")) as url, FaultyProxy(url) as proxy:
        yield proxy


class TestMatrix(ChannelConformance):
    @pytest.fixture(scope="class")
    @classmethod
    def platform(cls, proxy):
        return MatrixPlatform(proxy)

    def test_a_paired_stranger_gets_a_workflows_result_once_in_its_thread_despite_kill_9(self, scene):
        platform = scene.platform
        direct = platform.direct(stranger := platform.person())
        platform.say(stranger, direct, "hello")
        code = re.search(r"pair (\w+)", scene.sees(direct, "intentd pair").text)[1]
        assert scene.site.cli("pair", code).returncode == 0

        thread = platform.thread(group := platform.group(stranger), stranger, "about the job")
        platform.say(stranger, thread, "!work 3", mention=True)
        eventually(lambda: any(re.search("[12] of 3", each.text) for each in platform.shown(thread)))
        scene.site.kill()
        assert scene.site.daemon.returncode == -9 and not scene.seen(thread, "Finished")
        scene.start()

        scene.sees(thread, "Finished", 90)
        for place in (thread, group, direct):
            scene.settle(stranger, place)
        assert [len(scene.seen(place, "Finished")) for place in (thread, group, direct)] == [1, 0, 0]


@pytest.fixture
def matrix(proxy):
    return MatrixPlatform(proxy)


@pytest.fixture
def bot(matrix):
    return Bot(Matrix, matrix)


@pytest.fixture
def person(matrix):
    return matrix.person()


@pytest.fixture
def room(matrix, person):
    """A direct chat that the bot's account is in already."""
    matrix.invite(place := matrix.room(person), matrix.bot)
    matrix.ask(matrix.bot, "POST", f"join/{place.chat}", {})
    return place


@pytest.mark.parametrize("position", [None, "not a position"])
async def test_without_a_usable_position_nothing_old_is_answered(matrix, bot, person, room, position):
    if position:
        bot.kept[f"position:{matrix.bot}"] = json.dumps([position, []])
    matrix.say(person, room, "old")
    async with bot.listening():
        matrix.say(person, room, "new")
        await bot.hears("new")
    assert bot.texts == ["new"]


@pytest.mark.parametrize("count", [1, 40])
async def test_joining_answers_what_followed_the_invitation_and_not_the_past(matrix, bot, person, count):
    async with bot.listening():
        matrix.say(person, place := matrix.room(person), "the past")
    matrix.invite(place, matrix.bot)
    for text in (waiting := [f"waiting {number}" for number in range(count)]):
        matrix.say(person, place, text)
    async with bot.listening():
        assert (await bot.hears(waiting[-1])).direct
        matrix.ask(matrix.bot, "PUT", f"profile/{matrix.bot}/displayname", {"displayname": "Renamed"})
        matrix.say(person, place, "later")
        await bot.hears("later")
    assert bot.texts == [*waiting, "later"]


async def test_a_gap_is_filled_in_order_and_without_repeats(matrix, bot, person, room):
    async with bot.listening():
        matrix.say(person, room, "before")
        await bot.hears("before")
    for text in (missed := [f"missed {number}" for number in range(140)]):
        matrix.say(person, room, text)
    async with bot.listening():
        await bot.hears(missed[-1])
    assert bot.texts == ["before", *missed]


async def test_a_message_that_could_not_be_stored_comes_again(matrix, bot, person, room):
    async def fail(message):
        raise ConnectionError("the store is down")

    async with bot.listening():
        bot.before_storing = fail
    matrix.say(person, room, "precious")
    async with bot.opened() as channel:
        with pytest.raises(ConnectionError):
            await channel.listen(bot)
    bot.before_storing = None
    async with bot.listening():
        await bot.hears("precious")


async def test_an_invitation_that_fails_or_hangs_holds_up_no_other_and_is_not_forgotten(matrix, bot, person):
    rooms = {fault: matrix.room(person) for fault in ("not_found", "stuck", "rate_limit", None)}
    for fault, place in rooms.items():
        matrix.proxy.faults[place.chat, "join"] = fault
        matrix.invite(place, matrix.bot)
        matrix.say(person, place, str(fault))
    async with bot.listening():
        await bot.hears("None")
        await bot.hears("rate_limit")
    matrix.proxy.faults.clear()
    async with bot.listening():
        await bot.hears("stuck")
    assert sorted(bot.texts) == ["None", "rate_limit", "stuck"]


async def test_a_room_is_direct_only_while_nobody_else_is_in_it_or_invited(matrix, bot, person, room):
    async with bot.listening():
        matrix.say(person, room, "two")
        assert (await bot.hears("two")).direct
        matrix.invite(room, third := matrix.person())
        matrix.say(person, room, "three")
        assert not (await bot.hears("three")).direct
    matrix.say(person, room, "still three")
    matrix.ask(third, "POST", f"rooms/{room.chat}/leave", {})
    matrix.say(person, room, "two again")
    async with bot.listening():
        assert not (await bot.hears("still three")).direct
        assert (await bot.hears("two again")).direct


async def test_edits_notices_its_own_words_and_malformed_events_are_not_turns(matrix, bot, person, room):
    async with bot.listening() as channel:
        first = matrix.post(person, room, {"msgtype": "m.text", "body": "first"})
        matrix.correct(person, room, first, {"msgtype": "m.text", "body": "corrected"})
        matrix.post(person, room, {"msgtype": "m.notice", "body": "beep"})
        await channel.send(room, Outgoing("mine", "key"))
        odd = {"formatted_body": 1, "m.relates_to": {"m.in_reply_to": {"event_id": "$none"}}}
        matrix.post(person, room, {"msgtype": "m.text", "body": "last", **odd})
        await bot.hears("last")
    assert bot.texts == ["first", "last"]


async def test_a_reply_to_the_bot_addresses_it_but_a_threads_fallback_does_not(matrix, bot, person, room):
    async with bot.listening() as channel:
        sent = await channel.send(room, Outgoing("a question", "key"))
        reply = {"m.relates_to": {"m.in_reply_to": {"event_id": sent}}}
        matrix.post(person, room, {"msgtype": "m.text", "body": f"> <{matrix.bot}> a question\n\nyes", **reply})
        matrix.say(person, Place(room.chat, sent), "aside")
        assert (await bot.hears("yes")).addressed and not (await bot.hears("aside")).addressed


async def test_a_threads_history_is_its_start_and_the_latest_fifty_as_they_stand(matrix, bot, person, room):
    thread = matrix.thread(room, person, "the start")
    events = [matrix.post(person, thread, {"msgtype": "m.text", "body": f"n{number}"}) for number in range(53)]
    matrix.correct(person, room, events[-1], {"msgtype": "m.text", "body": "corrected"})
    async with bot.listening() as channel:
        for text in ("now", "afterwards"):
            matrix.say(person, thread, text)
        earlier = await channel.earlier(await bot.hears("now"))
    texts = ["the start", *(f"n{number}" for number in range(3, 52)), "corrected"]
    assert earlier == [Earlier(person[1:].partition(":")[0], text) for text in texts]


async def test_an_encrypted_room_is_told_so_once(matrix, bot, person, room):
    state = [{"type": "m.room.encryption", "content": {"algorithm": "m.megolm.v1.aes-sha2"}}]
    async with bot.listening():
        matrix.invite(secret := matrix.room(person, initial_state=state), matrix.bot)
        await bot.until(lambda: f"encrypted:{secret.chat}" in bot.kept)
    for number in range(2):
        matrix.post(person, secret, {"algorithm": "m.megolm.v1.aes-sha2", "ciphertext": "x"}, "m.room.encrypted")
        async with bot.listening():
            matrix.say(person, room, f"mark {number}")
            await bot.hears(f"mark {number}")
    [told] = matrix.shown(secret)
    assert "cannot read encrypted rooms" in told.text and not matrix.shown(room)
    assert sum(secret.chat[1:] in each and "/send/" in each for each in matrix.proxy.targets) == 1


@pytest.mark.parametrize("piece", ["a", "😀", '<"&\\\x01', "- [a](https://example.com)\n"])
async def test_the_largest_part_fits_an_event_even_as_an_edit(matrix, bot, person, room, piece):
    thread = matrix.thread(room, person, "here")
    async with bot.opened() as channel:
        part, *rest = split(piece * (20_000 // len(piece)), channel.size, channel.limits.size)
        await channel.edit(thread, await channel.send(thread, Outgoing(part, "key")), Outgoing(part, "key"))
    assert rest and [each.edits for each in matrix.shown(thread)] == [1]


async def test_a_key_shows_a_message_or_file_once_and_a_deleted_one_is_gone(matrix, bot, room):
    file = File("café & tea?.json", "application/json", b"[1]")
    for _ in range(2):
        async with bot.opened() as channel:
            sent = await channel.send(room, Outgoing("once", "key1"))
            await channel.send_file(room, file, "key2")
    assert [(each.text, each.file) for each in matrix.shown(room)] == [("once", None), ("", file)]
    async with bot.opened() as channel:
        await channel.delete(room, sent)
    assert [each.file for each in matrix.shown(room)] == [file]


async def test_a_download_is_capped_whatever_size_it_claims(matrix, bot, person, room):
    address = matrix.upload(person, bytes(20 * 1024 * 1024 + 1))
    async with bot.listening():
        matrix.post(person, room, {"msgtype": "m.file", "body": "big", "filename": "a", "url": address})
        matrix.post(person, room, {"msgtype": "m.file", "body": "away", "filename": "b", "url": matrix.proxy.url})
        for text, reason in (("big", "20 MB"), ("away", "not stored on Matrix")):
            with pytest.raises(PermanentError, match=reason):
                await (await bot.hears(text)).uploads[0].fetch()


async def test_refusals_say_whether_to_try_again_and_never_hold_the_token(matrix, bot, person, room):
    token = matrix.tokens[matrix.bot]
    async with bot.opened(token=f" {token}\r\n", homeserver=matrix.proxy.url + "/") as channel:
        with pytest.raises(PermanentError, match="M_FORBIDDEN"):
            await channel.send(matrix.room(person), Outgoing("hello", "key1"))
        matrix.upset(room, "rate_limit")
        with pytest.raises(NotSentError) as limited:
            await channel.send(room, Outgoing("hello", "key2"))
        matrix.ask(matrix.bot, "POST", "logout", {})
        with pytest.raises(NotSentError, match="access token"):
            await channel.typing(room)
    with pytest.raises(PermanentError, match="access token") as refused:
        async with bot.opened():
            pass
    assert limited.value.retry_after == 2
    assert token not in str(refused.value) + "".join(matrix.proxy.targets)
