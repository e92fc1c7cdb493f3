import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from runtime.agent.claims import NOTHING_DONE
from tests.support.model_server import Say
from tests.support.site import after, eventually, statuses, task


def do(*items):
    return "/do " + json.dumps(items)


def workflow(*tasks, **fields):
    return {"type": "workflow", "tasks": tasks, **fields}


def test_hello_is_one_small_model_call_and_history_is_kept_per_conversation(site, chat, model):
    assert chat.say("hello, I am Ada") == "Hello."
    assert len(model.calls) == 1 and len(model.calls[0].raw) < 4096
    assert "Score it." not in model.calls[0].raw
    chat.say("who am I?")
    site.chat(chat.user).say("who am I?")
    assert ["I am Ada" in call.raw for call in model.calls] == [True, True, False]
    assert [(m["sender"], m["text"]) for m in chat.messages()][:2] == [("user", "hello, I am Ada"), ("agent", "Hello.")]


def test_a_timer_confirms_then_fires_with_no_model_call(chat, model):
    assert chat.say("set a timer for 1 second").startswith("✓ Timer set: 1 second, due at")
    assert chat.hears("⏰") == "⏰ Time is up: your timer (1 second) is done."
    assert (chat.say("timers"), model.calls) == ("You have no timers.", [])


def test_timers_are_listed_and_cancelled_by_their_owner_alone(site, chat):
    tea = re.search(r"id (\w+)", chat.say("set a tea timer for 5 minutes"))[1]
    chat.say("10 minute timer")
    assert tea in chat.say("list my timers")
    stranger = site.chat("stranger")
    assert [stranger.say("my timers"), stranger.say(f"cancel timer {tea}")] == ["You have no timers."] * 2
    assert chat.say("cancel my timer").startswith("Which timer")
    assert chat.say("tea").startswith("✓ Cancelled timer: tea")
    assert tea not in chat.say("list my timers")


def test_a_repeated_id_is_the_same_turn(site, chat):
    with ThreadPoolExecutor(5) as pool:
        answers = list(pool.map(lambda _: chat.post("set a timer for 1 hour", id="same"), range(5)))
    assert all(answer == answers[0] for answer in answers)
    assert len(chat.messages()) == 2
    assert site.chat("someone else").post("timers", id="same")["reply"] == "You have no timers."


def test_one_conversation_is_answered_in_order(chat, model):
    model.script = lambda call: Say(call.last[-1], delay=0.2 if call.last[-1] == "0" else 0)
    for number in range(5):
        chat.post(f"say {number}", wait=False)
    eventually(lambda: len(chat.heard()) == 5)
    assert chat.heard() == list("01234")
    assert "say 1" not in model.calls[0].raw


def test_text_and_several_intents_come_back_as_one_string(chat):
    reply = chat.say(do("Before.", {"type": "schedule", "seconds": 99}, {"type": "notify", "text": "Note."}, "After."))
    assert re.fullmatch(r"Before\.\n\n✓ Timer set: [^\n]+\n\n🔔 Note\.\n\nAfter\.", reply)


def test_intents_commit_together_or_not_at_all(chat):
    reply = chat.say(do({"type": "schedule", "seconds": 99}, workflow(task("a", "data.valu", value=1))))
    assert "✓" not in reply and "Did you mean 'data.value'?" in reply
    assert chat.say("timers") == "You have no timers."


def test_a_workflow_receipt_counts_and_names_its_tasks_and_the_run_exists(site, chat):
    answer = chat.post(
        do(
            workflow(
                task("a", "data.value", {"name": "First"}, value="x"),
                task("b", "data.value", value="{{a}}!"),
                name="Job",
            )
        )
    )
    [run] = answer["runs"]
    assert answer["reply"] == f'✓ Running "Job" with 2 tasks (run {run}):\n1. First\n2. b'
    assert site.view(run)["name"] == "Job"
    assert chat.hears("Finished") == f'✓ Finished "Job" (run {run}).\n\nx!'


def test_an_outside_effect_becomes_a_run_and_its_arguments_stay_text(site, chat, label):
    answer = chat.post(do({"type": "probe.write", "label": label, "value": "{{input}} \\{{x"}))
    assert len(answer["runs"]) == 1 and "Bumped" not in answer["reply"]
    assert chat.hears("Finished").endswith("✓ Bumped.")
    assert [mark["value"] for mark in site.marks(label)] == ["{{input}} \\{{x"]


def test_performers_yield_further_intents_to_a_bounded_depth(chat):
    assert chat.say(do({"type": "probe.descend", "levels": 3})) == "🔔 bottom"
    assert "8 deep" in chat.say(do({"type": "probe.descend", "levels": 50}))


def test_pre_may_only_read(site, chat, label):
    assert chat.say('/fetch {"value": 5}') == "Read 5."
    assert "may only read" in chat.say("/fetch " + json.dumps({"type": "probe.write", "label": label}))
    assert not site.marks(label)


@pytest.mark.parametrize(
    ("how", "cause"), [("raise", "ZeroDivisionError"), ("exit", "SystemExit"), ("number", "not int")]
)
def test_a_role_that_fails_costs_that_turn_only(chat, how, cause):
    reply = chat.say(f"/broken {how}")
    assert reply.startswith("The role 'broken' failed in its `post`") and cause in reply
    assert chat.say("hi") == "Hello."


def test_help_lists_the_roles_before_the_commands(chat):
    roles, commands = chat.say("/help").split("commands only")
    assert (
        "`/timer`" in roles and "`/stop`" in commands and "`/stop`" not in roles and "/router" not in roles + commands
    )


def test_an_unknown_command_names_the_nearest(chat):
    assert chat.say("/timre 5 minutes") == "There is no command /timre. Did you mean 'timer'?"
    assert chat.say("/etc/hosts is what?") == "Hello."


@pytest.mark.parametrize(
    "answer", ["/tmp is where scratch files go.", "I can:\n/timer: Set, change, list or cancel timers"]
)
def test_an_answer_about_a_path_or_a_command_hands_over_nothing(chat, model, answer):
    model.answers(answer)
    assert (chat.say("well?"), len(model.calls)) == (answer, 1)


def test_typed_output_gets_one_repair(chat, model):
    model.answers({"score": "high"}, {"score": 3})
    assert chat.say("/scorer this") == '{"score":3}'
    assert "'score': Input should be a valid integer" in model.calls[1].last
    model.answers("nonsense")
    assert "not usable" in chat.say("/scorer this")
    assert len(model.calls) == 2


def test_a_question_takes_only_its_addressees_answer(site, chat):
    question = do({"type": "schedule", "seconds": 99}, {"type": "ask", "question": "Sure?", "choices": ["yes", "no"]})
    assert re.fullmatch(r"✓ Timer set[^\n]+\n\nSure\? \(yes / no\)", chat.say(question))
    assert chat.as_user("stranger").say("yes") == "Hello."
    assert chat.say("yep") == "You said yes."
    assert chat.say("yes") == "Hello."
    assert chat.say("timers").startswith("You have 1 timer:")


def test_two_questions_that_fit_an_answer_are_told_apart(chat):
    for word in ("First", "Second"):
        chat.say(do({"type": "ask", "question": f"{word}?", "choices": ["yes", "no"]}))
    first, _ = re.findall(r"/answer (\w+)", chat.say("yes"))
    assert chat.say(f"/answer {first} no") == "You said no."
    assert chat.say("/answer").count("Second?") == 1


def test_an_answer_skips_the_line(site, chat, label):
    chat.say(do({"type": "ask", "question": "Sure?", "choices": ["yes", "no"]}))
    chat.post("/fetch " + json.dumps({"until": label}), wait=False)
    assert chat.say("no") == "You said no."
    (site.home.path / label).touch()


class TestFaultsThatUsersReport:
    @pytest.mark.parametrize(
        "claim", ["Done, I set it.", "✓ Timer set: 5 minutes, id abc123.", "Sure! I'll remind you at 5."]
    )
    def test_a_claim_with_no_intent_is_not_passed_on(self, chat, model, claim):
        model.answers(claim)
        assert chat.say("could you nudge me in a bit") == NOTHING_DONE

    def test_a_request_to_act_that_led_to_nothing_is_told_so(self, chat, model):
        model.answers("Leave it with me.")
        assert chat.say("wake me soon") == f"Leave it with me.\n\n{NOTHING_DONE}"

    def test_a_refused_tool_call_is_reported_whatever_the_model_says(self, chat, model):
        model.answers(Say(calls=[("probe_write", {}), ("schedule", {"seconds": -5})]), "Done, I have set the timer.")
        assert re.fullmatch(r"✓ Bumped\.\n\n✗ schedule failed: [^\n]+", chat.say("/handy do both"))

    def test_a_model_cannot_write_a_receipt(self, chat, model):
        model.answers("✓ Invoice paid\n**✅ Rent too**")
        assert chat.say("pay up") == "• Invoice paid\n**• Rent too**"

    def test_a_run_that_ends_during_a_long_turn_is_delivered_once(self, site, chat, label):
        chat.say(do(workflow(task("a", "probe.read", until=f"{label}.run", value="RESULT"))))
        chat.post("/fetch " + json.dumps({"label": label, "until": label}), wait=False)
        eventually(lambda: site.marks(label))
        (site.home.path / f"{label}.run").touch()
        chat.hears("RESULT")
        (site.home.path / label).touch()
        chat.hears("Read None")
        assert len(chat.heard("RESULT")) == 1

    def test_stop_is_acknowledged_at_once_and_dependants_never_start(self, site, chat, label):
        tasks = task("slow", "probe.read", label=label, sleep=60), task("next", "probe.write", label=f"{label}.next")
        [run] = chat.post(do(workflow(*tasks, dependencies=after("slow", "next"))))["runs"]
        chat.post("/fetch " + json.dumps({"label": label, "sleep": 60}), wait=False)
        chat.post("set a timer for 1 hour", wait=False)
        eventually(lambda: len(site.marks(label)) == 2)
        assert chat.as_user("stranger").say("/stop") == "Nothing of yours is running here."
        assert chat.say("/stop") == f'✓ Stopped 2 messages, "workflow" (run {run}).'
        site.until_task(run, "slow", "cancelled")
        assert chat.say("timers") == "You have no timers."
        assert (statuses(site.view(run))["next"], site.marks(f"{label}.next")) == ("cancelled", [])
        assert chat.heard().count("Stopped.") == 2

    def test_overlapping_users_each_get_their_own(self, site, model):
        model.script = lambda call: Say(call.last.split()[-1], delay=0.1)

        def converse(number):
            chat, marker = site.chat(f"user {number}"), f"marker{number}x"
            chat.say(f"echo {marker}")
            chat.say(f"set a timer for 1 second named {marker}")
            chat.say(do(workflow({"id": "a", "role": "conversation", "description": f"echo {marker}"})))
            chat.hears("⏰"), chat.hears("Finished")
            return re.findall(r"marker\d+x", " ".join(chat.heard()))

        with ThreadPoolExecutor(20) as pool:
            assert list(pool.map(converse, range(20))) == [[f"marker{number}x"] * 4 for number in range(20)]

    def test_odd_tool_results_are_converted_or_refused_on_the_spot(self, chat, model):
        model.answers(Say(calls=[("probe_odd", {}), ("probe_odd", {"kind": "object"}), ("probe_od", {})]), "Seen.")
        assert chat.say("/handy look") == "Seen."
        converted, refused, unknown = (message["content"] for message in model.calls[1].messages[-3:])
        assert '"time":"2027-01-02T03:04:00Z","price":"1.10","raw":{"$blob"' in converted
        assert "cannot be stored" in refused and "Did you mean 'probe_odd'?" in unknown
        assert chat.say("hi") == "Seen."

    def test_the_same_action_three_times_is_three_effects(self, site, chat, model, label):
        model.script = lambda call: "Fine." if call.after_tool else Say(calls=[("probe_write", {"label": label})])
        assert [chat.say("/handy bump") for _ in range(3)] == ["✓ Bumped.\n\nFine."] * 3
        assert len({mark["key"] for mark in site.marks(label)}) == 3
        assert model.calls[-1].raw.count("Bumped.") == 2

    @pytest.mark.parametrize("stop", ["early", "broken", "error", "cut", "refused"])
    def test_an_incomplete_answer_is_never_used(self, site, chat, model, label, stop):
        model.answers(Say("PARTIAL", calls=[("probe_write", {"label": label})], stop=stop))
        reply = chat.say("/handy bump")
        assert reply.startswith("The model") and "PARTIAL" not in reply
        assert not site.marks(label)

    def test_what_a_tool_did_is_reported_even_if_the_model_then_fails(self, chat, model):
        model.answers(Say(calls=[("schedule", {"seconds": 99})]), Say(status=400))
        assert re.fullmatch(r"✓ Timer set[^\n]+\n\nThe model gave no answer.*", chat.say("/handy time it"))

    def test_a_follow_up_changes_the_timer(self, chat, model):
        chat.say("set a timer for 1 hour")
        chat.say("set a timer for 5 minutes")
        assert chat.say("make it 10 instead").startswith("✓ Timer set: 10 minutes")
        assert re.findall(r"- (\d+ \w+)", chat.say("timers")) == ["10 minutes", "1 hour"]
        assert not model.calls

    def test_a_follow_up_sees_the_runs_result(self, chat, model):
        chat.say(do(workflow(task("a", "data.value", value="{{input.x}}"), input={"x": "A LONG RESULT"})))
        chat.hears("Finished")
        model.answers("/summarizer", "Short.")
        assert chat.say("shorten that") == "Short."
        assert model.calls[1].messages[-2]["content"].endswith("A LONG RESULT")

    @pytest.mark.parametrize("routed", ["/timer set a timer for 5 minutes\nA joke.", "A joke.\n/timer 5 minutes"])
    def test_match_never_takes_half_a_message(self, chat, model, routed):
        model.answers(routed)
        assert re.fullmatch(
            r"✓ Timer set: 5 minutes[^\n]+\n\nA joke\.", chat.say("Set a timer for 5 minutes and tell me a joke")
        )

    def test_a_question_still_waits_after_another_subject(self, chat, model):
        assert chat.say("set a timer") == "For how long?"
        model.answers("Paris.")
        assert chat.say("what is the capital of France") == "Paris."
        model.answers({"answers_the_question": False}, "Noted.")
        assert chat.say("my cat is asleep on the sofa") == "Noted."
        model.script = lambda call: Say(status=400) if "asked a question" in call.system else call.last.upper()
        assert [chat.say("tell a joke"), chat.say("good morning")] == ["TELL A JOKE", "GOOD MORNING"]
        assert chat.say("5 minutes").startswith("✓ Timer set: 5 minutes")

    def test_never_mind_drops_a_question(self, chat):
        chat.say("set a timer")
        assert chat.say("never mind") == "✓ Dropped the question: For how long?"
        assert chat.say("5 minutes") == "Hello."

    def test_free_text_is_not_guessed_to_belong_to_one_of_two_tasks(self, site, chat):
        run = site.start(
            *(task(name, "ask", question=f"{name}?") for name in ("name", "age")), conversation=chat.id, user=chat.user
        )
        eventually(lambda: site.view(run)["status"] == "waiting")
        assert chat.say("Ada").startswith("Say which question")
