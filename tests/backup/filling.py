"""Fills an installation with every kind of record, each holding its user's marker word."""

import asyncio
import json
import re

from intents.origin import Origin
from roles.context import Exchange
from runtime.browser.remembered import Hint, Hints
from runtime.channels import Place, users
from runtime.channels.history import History, Past
from runtime.embedded import EmbeddedServer
from runtime.planning.records import keeping_answers
from tests.agents.building import DESCRIPTION, Session, building, role_of
from tests.agents.making import Author, definition, llm, obliging, using
from tests.procedures.conftest import Runner
from tests.procedures.tester import Tester
from tests.support.hubspot_server import KEY
from tests.support.model_server import Say
from tests.support.site import after, eventually, task
from workers.blobs import Blobs
from workers.changes import retire, submit
from workers.store import Store

SETTINGS = """# Kept in the backup.
rules = [
    {intent = "probe.repeatable", decision = "ask", approvers = "owner"},
    {intent = "probe.write", decision = "allow"},
    {intent = "list.*", decision = "allow"},
]
"""
PICTURE = bytes(range(256))
FAR = "2200-01-01T09:00:00+00:00"
ROOM = "lobby"


def script(call):
    if "take your time" in call.last:
        return Say("At last.", delay=20)
    if "These commands" in call.system:
        return "/planning" if "haiku" in call.last else "Hello."
    if "Describe the job" in call.system:
        word = re.findall(r"haiku about (\w+)", call.last)[-1]
        return {
            "goal": f"Haiku {word}",
            "steps": [{"name": "poem", "do": "write", "instruction": f"On {word}", "on": []}],
        }
    if "Shout." in call.system:
        return obliging(call)
    if "list trip" in call.raw and "confidence" in call.raw:
        return Tester()(call)
    return building(call) if role_of(call) else "Hello."


def do(*intents):
    return "/do " + json.dumps(intents)


def shouter(name, **more):
    return definition(name, "text", llm(f"Shout. {name}", "text", "loud"), **more)


def with_store(site, work):
    async def run():
        async with Store(site.env.get("INTENTD_REDIS_URL") or EmbeddedServer(site.home).url).running() as store:
            return await work(store)

    return asyncio.run(run())


class Member:
    """Someone whose pigeon account is named after their marker, and who also comes through the API."""

    def __init__(self, site, marker):
        self.site, self.marker, self.account = site, marker, f"pigeon:{marker}"
        self.user = users.named(self.account)
        self.chat, self.author, self.runner = site.chat(self.user), Author(site, self.user), Runner(site, self.user)
        self.chat.id = users.own_conversation(self.user)
        self.made = {}

    def in_conversation(self, conversation):
        chat = self.site.chat(self.user)
        chat.id = conversation
        return chat

    def fill(self, town):
        self._in_chat_rooms(town)
        self._belongings()
        self._agents_and_plans()
        self._work()
        with_store(self.site, self._what_needs_a_browser_or_a_long_talk)
        return self

    def _in_chat_rooms(self, town):
        word, other = self.marker, f"{self.marker}2"
        town.ask(word, "my time zone is Tokyo", "Tokyo")
        town.ask(word, f"what is {word}?", "Hello.", None, (f"{word}.bin", "application/octet-stream", PICTURE))
        town.ask(other, "timers", "no timers")
        town.ask(other, f"!do {json.dumps([f'Before the link, {word}'])}", "Before the link")
        code = re.search(r"link (\w+)", town.ask(word, "link", "Within 10 minutes"))[1]
        town.ask(other, f"link {code}", "Linked")
        town.ask(word, f"hello from {word}", "Hello.", ROOM)
        shared = {"type": "schedule", "kind": "reminder", "at": FAR, "text": f"room {word}", "shared": True}
        town.ask(word, f"!do {json.dumps([shared])}", f"room {word}", ROOM)
        town.ask(word, "add biscuits to the shopping list", "biscuits", ROOM)
        town.loft.upset(Place(word), "not_found")
        town.say(word, f"!do {json.dumps([f'Lost {word}'])}")
        eventually(lambda: f"Lost {word}" in self.site.http.get("/api/undelivered").text)
        town.loft.upset(Place(word), "")

    def _belongings(self):
        word, say = self.marker, self.chat.say
        assert say(f"remember that my cat is called {word}").startswith("✓")
        assert say(f"add {word} to my shopping list").startswith("✓")
        assert say(f"remind me every day at 9am to feed {word}").startswith("✓")
        self.site.connect("hubspot", {"token": KEY}, self.user)
        self.browser = self.site.signed_in(self.user)
        self.site.sign_in_link(self.user)
        assert "Within 10 minutes" in say("/link")

    def _agents_and_plans(self):
        word, author, made = self.marker, self.author, self.made
        made["agent"] = author.publish(shouter(f"Crier {word}", visibility="public"))["agentId"]
        author.save(definition(f"Draft {word}", "text", using({"agentId": made["agent"]})))
        assert author.run({"agentId": made["agent"]}, text=word)["status"] == "succeeded"
        made["session"] = Session(author).through(DESCRIPTION, f"It is for {word}").id
        self.site.finish(self.chat.post(f"write a haiku about {word}")["runs"][0])
        assert self.chat.say(f"save that workflow as {word}").startswith("✓")
        self._plan_by_request()
        steps = [f'Add "{word}" to the list trip -> The list trip has "{word}"']
        made["procedure"] = self.runner.passes({"name": f"Pack {word}", "tools": ["list.*"], "steps": steps})["id"]

    def _plan_by_request(self):
        """With a blob, as if one of its reads had been large."""
        site, pattern = self.site, "intentd:request:" + "?" * 32
        earlier = set(site.redis().scan_iter(pattern))
        assert site.http.post("/api/plans", json={"text": f"a haiku about {self.marker}", "user": self.user}).is_success
        [key] = set(site.redis().scan_iter(pattern)) - earlier

        async def add_blob(store):
            blobs = Blobs(store, key)
            blobs.pack(f"Read for {self.marker}. " * 10_000)
            await submit(store, [*blobs.saving(), retire(key, site.redis().pttl(key))])

        with_store(site, add_blob)

    def _work(self):
        word, site, made = self.marker, self.site, self.made
        mine = {"user": self.user, "conversation": self.chat.id}
        made["ended"] = site.run(
            task("large", "data.value", value=f"{word} " * 10_000),
            task("bytes", "probe.odd"),
            task("write", "probe.write", value=word),
            task("file", "chat.send_file", name=f"{word}.txt", content=f"Sent to {word}"),
            **mine,
        )["id"]
        made["waiting"] = site.start(
            task("first", "data.value", value=word),
            task("ask", "ask", question=f"Which colour, {word}?"),
            task("note", "files.read_text", path="notes/note.txt"),
            task("last", "data.value", value=["{{first}}", "{{ask}}", "{{note}}"]),
            dependencies=after("first", "ask", "note"),
            **mine,
        )
        site.until_task(made["waiting"], "ask", "waiting")
        made["held"] = self.chat.post(do({"type": "probe.repeatable", "value": word}))["runs"][0]
        eventually(lambda: word in site.http.get("/api/conversations/default/messages").text)
        self.in_conversation(f"asked-{word}").say(do({"type": "ask", "question": f"How many, {word}?"}))

    async def _what_needs_a_browser_or_a_long_talk(self, store):
        hint = Hint(id="hint", page="example.com/", description=self.marker, label='button "Go"', how="user", at=1)
        history, origin = History(store, 10**10), Origin(user=self.user, conversation=self.chat.id, request_id="")
        changes = [*await Hints(store, self.user).keeping(hint), *keeping_answers(self.user, {"which": self.marker})]
        for conversation in (origin.conversation, f"chat:pigeon/{ROOM}"):
            past = Past(None, [], (await history.read(conversation)).epoch)
            changes += history.condensing(conversation, past, Exchange(reply=f"They spoke of {self.marker}."))
        await submit(store, changes)


def open_town(site, model):
    """Starts the daemon, with what a Member's records need in its home."""
    model.script = script
    site.home.settings.write_text(SETTINGS)
    (site.home.files / "notes").mkdir(parents=True)
    (site.home.files / "notes/note.txt").write_text("A note.")
    return site.up()


def environment(model, loft, hubspot, *markers):
    accounts = " ".join(f"{marker} {marker}2" for marker in markers)
    return model.as_openai | loft.env(users=accounts, messages_per_minute=1000) | {"INTENTD_HUBSPOT_URL": hubspot.url}
