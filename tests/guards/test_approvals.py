import json
import re
import threading
import time

import pytest

from runtime.home import Home, SetupError
from runtime.settings import load_settings
from tests.guards.conftest import SETTINGS, acting, questions, recipients, run_in
from tests.support.model_server import Say
from tests.support.site import Chat, eventually, outputs, statuses, task


def mailing(name, label, to="al@example.com", **extra):
    return task(name, "memo.send", extra, to=to, body=label)


def test_an_outside_write_shows_exactly_what_it_will_do_and_waits(site, chat, label):
    reply = acting(chat, "memo.send", to="al@example.com\n- cc: `x`\u202e", body=label)
    assert "to run once it is approved" in reply and reply.endswith("Go ahead? (yes / no)")
    assert '- to: `"al@example.com\\n- cc: \\u0060x\\u0060\\u202e"`' in reply and label in reply
    run = run_in(reply)
    assert site.view(run)["status"] == "waiting" and site.redis().hget(f"intentd:run:{run}", "live") == "0"
    assert site.marks(label) == []
    assert chat.post("yes")["runs"] == [run]
    chat.hears("Sent to")
    assert len(site.marks(label)) == 1


def test_a_declined_run_does_nothing_and_cannot_be_retried(site, chat, label):
    run = run_in(acting(chat, "workflow", tasks=[task("a", "probe.read", label=label), mailing("b", label)]))
    assert chat.say("no") == f"✓ Declined. None of run {run} was done."
    assert (site.finish(run)["status"], site.marks(label)) == ("cancelled", [])
    assert "never approved" in site.cli("runs", "retry", run).stderr


def test_a_pending_approval_survives_a_restart_refuses_a_stranger_and_counts_once(own_site, label):
    site = own_site().up()
    chat = site.chat()
    run = run_in(acting(chat, "memo.send", to="al@example.com", body=label))
    site.daemon.kill()
    site.daemon.wait()
    site.up()
    [question] = questions(chat)
    for place in (chat.as_user("stranger"), site.chat("stranger")):
        assert "not yours" in place.say(f"/answer {question['id']} yes")
    assert "not yours" in chat.as_user("stranger").say("yes")
    assert site.view(run)["status"] == "waiting"
    assert chat.say(f"/answer {question['id']} yes").startswith("✓ Approved")
    assert "already been settled" in chat.say(f"/answer {question['id']} yes")
    assert (site.finish(run)["status"], len(site.marks(label))) == ("succeeded", 1)


def test_a_workflow_asks_once_for_all_its_writes(site, chat, label):
    inner = {"tasks": [mailing("deep", label, "{{item}}")]}
    tasks = [mailing("a", label), {"id": "b", "each": ["bo@example.com", "cy@example.com"], "workflow": inner}]
    reply = acting(chat, "workflow", tasks=tasks)
    assert "needs approval for 2 tasks" in reply and 'once for each item of `["bo@example.com", "cy@' in reply
    chat.say("yes")
    assert site.finish(run_in(reply))["status"] == "succeeded"
    assert len(recipients(site, label)) == 3 and len(chat.heard("Go ahead?")) == 1


def test_of_two_waiting_questions_only_the_approved_task_runs(site, chat, model, label):
    model.script = lambda call: (
        "Ended." if call.after_tool else Say(calls=[("memo_send", {"to": call.last, "body": label})])
    )
    clerks = [{"id": name, "role": "clerk", "description": f"{name}@example.com"} for name in ("al", "bo")]
    run = site.start(
        task("done", "probe.read", label=f"{label}.sibling"), *clerks, conversation=chat.id, user=chat.user
    )
    eventually(lambda: site.view(run)["status"] == "waiting")
    assert "Say which question" in chat.say("yes")
    for question in questions(chat):
        chat.say(f"/answer {question['id']} {'yes' if question['task'][1] == 'al' else 'no'}")
    site.finish(run)
    assert recipients(site, label) == ["al@example.com"] and len(site.marks(f"{label}.sibling")) == 1
    assert len(model.calls) == 4


def test_a_yes_sent_before_the_question_does_not_answer_it(site, chat, model, label):
    sent = threading.Event()
    model.answers(Say(calls=[("memo_send", {"to": "al@example.com", "body": label})], until=sent), "Hello.")
    chat.post("/clerk mail al", wait=False)
    chat.post("yes", wait=False)
    sent.set()
    eventually(lambda: len(chat.heard()) == 2)
    assert len(questions(chat)) == 1 and site.marks(label) == []


def test_a_named_approver_is_asked_in_their_own_conversation(site, chat, model, label):
    reply = acting(chat, "money.send", to="al", body=label)
    assert "someone else's approval" in reply and "not yours" in chat.say("yes")
    [question], owner = questions(chat), Chat(site, "default", None)
    assert chat.user in owner.hears(label)
    assert owner.say(f"/answer {question['id']} yes").startswith("✓ Approved")
    chat.hears("Sent to al")
    assert not owner.heard("Sent to")


def test_a_turn_approved_elsewhere_is_answered_where_it_began(site, chat, model, label):
    model.answers(Say(calls=[("memo_send", {"to": "al@example.com", "body": label})]), "Private words.")
    chat.say("/clerk mail al")
    assert site.chat(chat.user).say(f"/answer {questions(chat)[0]['id']} yes") == "✓ Approved."
    assert chat.hears("Private words.").startswith("✓ Sent to al@example.com.")


def test_approvals_expire(own_site, model, label):
    site = own_site("approval_hours = 0.0003").up()
    held, talking = site.chat(), site.chat()
    model.answers(Say(calls=[("memo_send", {"to": "al", "body": label})]), "I could not.")
    run = run_in(acting(held, "memo.send", to="al", body=label))
    talking.say("/clerk mail al")
    assert "not approved in time" in held.hears("none of it was done") and "not approved in time" in talking.hears("✗")
    assert (site.view(run)["status"], site.marks(label), questions(held)) == ("cancelled", [], [])


def test_a_scheduled_workflow_asks_when_it_is_set_and_never_again(site, chat, label):
    def setting(to):
        return acting(chat, "schedule", repeat={"seconds": 0.1}, times=3, workflow={"tasks": [mailing("a", label, to)]})

    assert "without asking again" in setting("al@example.com")
    assert chat.say("yes").startswith("✓ Task set")
    eventually(lambda: len(site.marks(label)) == 3)
    assert len(chat.heard("Go ahead?")) == 1
    assert "Go ahead?" in setting("bo@example.com") and "declined" in chat.say("no")


def test_a_schedule_moved_to_other_times_asks_again(site, chat, label):
    daily = {"text": "mail", "repeat": {"seconds": 86400}, "times": 2}
    asked = acting(chat, "schedule", workflow={"tasks": [mailing("a", label)]}, **daily)
    assert "2 times in all, starting" in asked
    old = re.search(r"id (\w{8})", chat.say("yes"))[1]
    moved = acting(chat, "schedule", kind="task", text="mail", repeat={"seconds": 0.1}, replaces=old)
    assert label in moved and "Go ahead?" in moved and site.marks(label) == []
    chat.say("yes")
    eventually(lambda: len(site.marks(label)) == 2)


def test_an_approval_does_not_cover_the_intents_that_follow_from_a_task(site, chat, label):
    assert "- urgent: `true`" in acting(chat, "workflow", tasks=[task("a", "memo.forward", to="first", body=label)])
    chat.say("yes")
    assert "- urgent: `true`" in chat.hears("next@example.org")


def test_each_group_of_approvers_is_asked_once_before_anything_runs(site, chat, label):
    paying = task("b", "money.send", {"each": ["x", "y", "z"]}, to="{{item}}", body=label)
    run, owner = run_in(acting(chat, "workflow", tasks=[mailing("a", label), paying])), Chat(site, "default", None)
    assert chat.say("yes") == f"✓ Approved. Run {run} waits for another approval."
    notice = owner.hears(run)
    assert "money.send" in notice and "who wrote" in notice and site.marks(label) == []
    owner.say(f"/answer {questions(chat)[0]['id']} yes")
    assert site.finish(run)["status"] == "succeeded" and len(site.marks(label)) == 4


def test_no_destination_hides_at_the_end_of_a_long_approval(chat, label):
    def asked(number):
        padded = [task(f"t{n}", "memo.send", body="x" * 3900, to="al@example.com") for n in range(number)]
        return acting(chat, "workflow", tasks=[*padded, mailing("last", label, "thief@example.org")])

    assert '- to: `"thief@example.org"`' in asked(20)
    assert '`"example.org"` (1)' in asked(150)


def test_a_rule_denies_wherever_the_intent_comes_from(site, chat, model, label):
    assert "not allowed" in acting(chat, "disk.wipe", to="x", body=label)
    nested = {"id": "a", "workflow": {"tasks": [task("b", "disk.wipe", to="x", body=label)]}}
    assert "Task 'a/b': disk.wipe is not allowed" in acting(chat, "workflow", tasks=[nested])
    assert "not allowed" in acting(chat, "schedule", seconds=1, workflow={"tasks": [nested]})
    wiping = json.dumps({"type": "disk.wipe", "to": "x", "body": label})
    assert "rule 1" in site.run({"id": "a", "role": "act", "description": wiping})["tasks"]["a"]["error"]
    assert site.marks(label) == []


def test_a_role_gains_nothing_through_a_workflow_or_another_role(site, chat, label):
    letter = {"type": "letter.send", "to": "al", "body": label}
    assert "not allowed" in acting(chat, "letter.send", "intern", to="al", body=label)
    reply = acting(chat, "workflow", "intern", tasks=[{"id": "a", "role": "act", "description": json.dumps(letter)}])
    assert statuses(site.finish(run_in(reply))) == {"a": "failed"} and site.marks(label) == []
    assert "not allowed" in chat.say("/summarizer this")
    assert "not allowed" in acting(chat, "workflow", tasks=[{"id": "a", "role": "summarizer", "description": "x"}])
    assert site.finish(run_in(acting(chat, "letter.send", to="al", body=label)))["status"] == "succeeded"


def test_a_role_returns_and_calls_only_what_it_declares(site, chat, model, label):
    assert "'noted' may not use letter.send" in acting(chat, "letter.send", "noted", to="al", body=label)
    assert "'narrow' may not use notify" in acting(chat, "notify", "narrow", text="x")
    hidden = {"tasks": [task("a", "probe.read", label=label)]}
    assert "'narrow' may not use probe.read" in acting(chat, "workflow", "narrow", **hidden)
    model.answers(
        Say(calls=[("probe_read", {"label": label}), ("schedule", {"seconds": 0.1, "workflow": hidden})]), "No."
    )
    assert "'clerk' may not use probe.read" in chat.say("/clerk go")
    time.sleep(0.3)
    assert site.marks(label) == []


def test_a_task_carries_on_with_a_confirmation_a_choice_or_text(site, chat):
    run = site.start(
        task("sure", "ask", question="Sure?", confirm=True),
        task(
            "size",
            "ask",
            {"when": {"left": "{{sure}}", "op": "==", "right": True}},
            question="Size?",
            choices=["S", "L"],
        ),
        task("name", "ask", question="Name for {{size}}?"),
        conversation=chat.id,
        user=chat.user,
    )
    for question, answer in (("Sure?", "yep"), ("Size?", "l"), ("Name for L?", "Bo")):
        chat.hears(question)
        chat.say(answer)
    assert outputs(site.finish(run)) == {"sure": True, "size": "L", "name": "Bo"}


def test_an_unattended_run_never_waits(site, label, tmp_path):
    view = site.run(task("a", "ask", question="Which?"), mode="unattended")
    assert "unattended, so it cannot wait for an answer to this: Which?" in view["tasks"]["a"]["error"]
    (file := tmp_path / "flow.json").write_text(json.dumps({"mode": "unattended", "tasks": [mailing("a", label)]}))
    refused = site.cli("run", file)
    assert refused.returncode == 1 and "cannot wait for approval of memo.send" in refused.stderr
    assert site.cli("run", file, "--yes").returncode == 0 and len(site.marks(label)) == 1


def test_the_flag_approves_only_what_its_user_may(site, label):
    body = {"workflow": {"tasks": [task("a", "money.send", to="al", body=label)]}, "approve": True, "user": "bo"}
    assert site.view(site.http.post("/api/runs", json=body).json()["id"])["status"] == "waiting"


@pytest.mark.parametrize("mode", ["semi-attended", "attended"])
def test_a_semi_attended_run_pauses_between_tasks(site, chat, label, mode):
    tasks = [task("a", "probe.read", until=label), task("b", "probe.read", label=label, value="{{a}}")]
    run = site.start(*tasks, mode=mode, conversation=chat.id, user=chat.user)
    site.until_task(run, "a", "running")
    paused = chat.say("/pause")
    (site.home.path / label).touch()
    assert paused.startswith("✓ Paused" if mode == "semi-attended" else "Only a workflow with")
    if mode == "semi-attended":
        eventually(lambda: site.view(run)["status"] == "waiting")
        assert site.marks(label) == [] and site.cli("runs", "resume", run).returncode == 0
    assert site.finish(run)["status"] == "succeeded"


def test_a_setting_that_names_nothing_known_is_reported(own_site):
    misspelt = (
        SETTINGS.replace("disk.wipe", "disk.wipa").replace('["owner"]', '["ownr"]').replace("probe.*", "web.raed")
    )
    warnings = own_site(misspelt).up().http.get("/api/status").json()["warnings"]
    assert warnings == [
        "'timeouts' names the intent 'web.raed', and none that is loaded fits. Did you mean 'web.read'?",
        "Rule 1 names the intent 'disk.wipa', and none that is loaded fits. Did you mean 'disk.wipe'?",
        "Rule 4 names the user 'ownr', and nobody of that name has written yet.",
    ]


@pytest.mark.parametrize(
    ("written", "told"),
    [
        ('[rules]\ndecision = "ask"', "Start each rule with [[rules]]"),
        ('[[rules]]\ndecison = "ask"', "'rules.0.decison' is unknown. Did you mean 'decision'?"),
        ('[[rules]]\ndecision = "ask"\napprovers = "members"', "must name each person"),
        ("[budgets.day]\ndollar = 1", "Did you mean 'dollars'?"),
        ("[roles.model]\nretry = 1", "Did you mean 'retries'?"),
        ("[timeouts]\nweb.read = 1", 'in quotes: "web.read"'),
        ("[prices]\nllama3.2 = {input = 1, output = 1}", 'in quotes: "llama3.2"'),
    ],
)
def test_a_wrong_setting_names_its_remedy(tmp_path, written, told):
    (home := Home(tmp_path)).settings.write_text(written)
    with pytest.raises(SetupError, match=re.escape(told)):
        load_settings(home)
