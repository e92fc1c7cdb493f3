import json

import pytest

from runtime.guards.secrecy import masked
from tests.guards.conftest import acting, run_in
from tests.support.model_server import Say
from tests.support.site import task

SECRET = "a-secret-of-the-hub"


def entries(site, *arguments):
    found = json.loads(site.cli("audit", *arguments, "--json").stdout)["entries"]
    return [(each["what"], each["outcome"], each["decision"] or each["by_name"]) for each in found]


def test_every_intent_decision_and_outcome_is_on_record(site, chat, label):
    run = run_in(acting(chat, "memo.send", to="al@example.com", body=label))
    chat.say("yes")
    site.finish(run)
    acting(chat, "letter.send", "noted", to="al")
    chat.say("/do " + json.dumps([{"type": "schedule", "seconds": 9}, {"type": "schedule.cancel", "ids": ["none"]}]))
    assert entries(site, "--user", chat.user) == [
        ("approval", "asked", ""),
        ("workflow", "done", "allowed"),
        ("approval", "approved", chat.user),
        ("memo.send", "begun", "approved up front"),
        ("memo.send", "done", "approved up front"),
        ("letter.send", "denied", "allowlist"),
        ("schedule.cancel", "failed", "allowed"),
        ("schedule", "dropped", "allowed"),
    ]
    assert f"approval ({chat.user}, run {run}, by {chat.user})" in site.cli("audit", "--run", run).stdout
    assert len(entries(site, label, "al@example.com", "--intent", "memo.*", "--run", run, "--hours", 1)) == 2
    assert "'outcome': Input should be 'done', 'begun'" in site.cli("audit", "--outcome", "nice").stderr


@pytest.mark.parametrize("before", ["\n", "\t", "\r\n", ": "])
@pytest.mark.parametrize("number", ["4111 1111 1111 1111", "+44\xa020\xa07946\xa00911", "020\u20137946\u20130911"])
def test_a_number_is_masked_inside_json_too(before, number):
    written = json.dumps(f"call{before}{number}", ensure_ascii=False)
    assert masked(written) == written.replace(number, "***11")


def test_an_approval_does_not_put_a_memory_on_record(own_site, label):
    site = own_site('[[rules]]\nintent = "memory.*"\ndecision = "ask"').up()
    chat = site.chat()
    reply = chat.say(f"remember that my code word is {label}")
    assert label in reply and chat.say("yes").startswith("✓")
    assert ("approval", "approved", "owner") in entries(site)
    assert label not in json.dumps(site.redis().xrange("intentd:audit"))


def test_secrets_reach_no_prompt_reply_log_or_record_and_personal_details_no_log_or_record(site, chat, model, label):
    personal = ["maria.k@example.org", "+44 20 7946 0958", "4111 1111 1111 1111"]
    text = " / ".join([SECRET, site.home.address().token, *personal])
    model.answers(Say(calls=[("probe_read", {"value": text})]), f"I saw {text}")
    reply = chat.say(f"/handy look at {SECRET}")
    chat.say(f"remember that my code word is {label}")
    site.run(
        task("a", "probe.read", value="{{input.text.part}}"),
        task("b", "files.read_table", path=text),
        input={"text": {"part": text}},
    )
    site.cli("status")
    written = site.home.log.read_text() + json.dumps(site.redis().xrange("intentd:audit"))
    prompted = model.calls[0].raw + model.calls[1].last
    assert "[secret] / [secret] / m***@*** / ***58 / ***11" in written and label not in written
    assert not any(each in written for each in (SECRET, *personal))
    assert SECRET not in prompted + reply and all(each in reply for each in personal)
