import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.guards.conftest import acting
from tests.support.model_server import Say
from tests.support.site import eventually, far_from_midnight, task

THIRTY_CENTS_A_CALL = "prices = {scripted = {input = 0, output = 300}}\n"
A_DOLLAR_A_DAY = THIRTY_CENTS_A_CALL + "budgets.day.dollars = 1"


def writers(number):
    return [{"id": f"t{n}", "role": "dear", "description": "Write."} for n in range(number)]


def test_a_cap_holds_across_parallel_calls_two_workers_and_a_restart(own_site, model):
    site = own_site(A_DOLLAR_A_DAY, model.as_openai | far_from_midnight()).up()
    site.worker()
    model.answers(Say("Done.", tokens=1000, delay=0.3))
    chat = site.chat()
    site.run(*writers(10), conversation=chat.id)
    [notice] = chat.heard()
    assert notice.count("daily budget of $1.00") == 1 and len(model.calls) == 3
    for process in site.processes:
        process.kill()
        process.wait()
    site.cli("down")
    site.up()
    assert "daily budget of $1.00" in site.chat("bo").say("/dear more") and len(model.calls) == 3
    assert json.loads(site.cli("usage", "--json").stdout)["dollars"] == 0.9
    assert "daily budget: $0.90 of $1.00 used" in chat.say("/usage")
    assert chat.say("set a timer for 1 hour").startswith("✓")


@pytest.mark.parametrize("holding", [{"each": list(range(10))}, {"workflow": {"tasks": writers(10)}}])
@pytest.mark.parametrize("is_told", [True, False])
def test_a_run_that_a_budget_stops_fails_though_its_task_would_continue(own_site, model, holding, is_told):
    site = own_site(A_DOLLAR_A_DAY, model.as_openai | far_from_midnight()).up()
    model.answers(Say("Done.", tokens=1000))
    chat, own = site.chat(), {"role": "dear", "description": "Write."} if "each" in holding else {}
    view = site.run({"id": "a", "on_error": "continue", **own, **holding}, conversation=chat.id if is_told else None)
    assert (view["status"], len(model.calls)) == ("failed", 3) and "daily budget of $1.00" in view["error"]
    assert [each.count("daily budget of $1.00") for each in chat.heard()] == [1] * is_told


def test_calls_that_turn_out_cheap_wait_for_each_other_instead_of_failing(own_site, model):
    site = own_site(THIRTY_CENTS_A_CALL + "budgets.user.dollars = 1").up()
    model.answers(Say("Done.", tokens=10, delay=0.1))
    with ThreadPoolExecutor(10) as pool:
        assert set(pool.map(lambda _: site.chat("al").say("/dear hi"), range(10))) == {"Done."}
    model.answers(Say(status=400))
    site.chat("al").say("/dear hi")
    assert "Your daily budget: $0.03 of $1.00" in site.chat("al").say("/usage")
    assert "$0.00, 0 calls" in site.chat("bo").say("/usage")
    report = site.cli("usage").stdout
    assert all(f"- {name}: $0.03, 10 calls" in report for name in ("dear", "scripted", "al"))
    ledger = site.redis().hgetall(site.redis().keys("intentd:spent:*")[0])
    assert ledger["taken:dollars:"] == ledger["used:dollars:"]


def test_a_call_whose_worker_died_stays_counted(own_site, model):
    site = own_site(THIRTY_CENTS_A_CALL).up()
    model.answers(Say(delay=60), Say("Done.", tokens=1000))
    chat = site.chat()
    chat.post("/dear hi", wait=False)
    eventually(lambda: model.calls)
    site.daemon.kill()
    site.daemon.wait()
    site.up()
    chat.hears("Done.")
    assert "Your daily budget: $0.60 of" in chat.say("/usage")


def test_a_call_that_nobody_takes_up_again_is_settled_and_keeps_no_other_waiting(own_site, model):
    site = own_site(A_DOLLAR_A_DAY, model.as_openai | far_from_midnight()).up("--no-worker")
    worker = site.worker()
    model.answers(Say(delay=60))
    run = site.start(*writers(3))
    eventually(lambda: len(model.calls) == 3)
    worker.kill()
    worker.wait()
    site.cli("runs", "cancel", run)
    site.worker()
    site.finish(run)
    eventually(lambda: site.redis().hget(f"intentd:run:{run}", "live") == "0")
    assert "daily budget of $1.00 is not enough" in site.chat().say("/dear hi")
    assert "$0.90, 3 calls" in site.chat().say("/usage") and not site.redis().exists("intentd:reservations")


@pytest.mark.parametrize("api", ["as_openai", "as_anthropic"])
def test_an_answer_that_breaks_off_counts_in_full_and_a_refused_call_not_at_all(own_site, model, api):
    site = own_site('prices."*" = {input = 0, output = 300}\nbreaker.failures = 99', getattr(model, api)).up()
    for stop in ("early", "broken", "error"):
        model.answers(Say("Half an answer", stop=stop), Say(status=503), Say("Done.", tokens=10))
        assert site.chat().say("/dear hi") == "Done."
    assert "$0.91, 6 calls" in site.chat().say("/usage")


def test_a_run_that_its_budget_cannot_cover_is_refused_or_ended_before_its_fan_out(site, chat, model):
    many = {"id": "a", "role": "dear", "description": "Write about {{item}}.", "each": list(range(500))}
    assert "not enough to cover 500 more model calls" in acting(chat, "workflow", tasks=[many], budget={"tokens": 5000})
    source = task("list", "data.value", value=many["each"])
    view = site.run(source, many | {"each": "{{list}}"}, budget={"tokens": 5000})
    assert view["status"] == "failed" and "5,000 tokens" in view["error"] and model.calls == []


def test_a_role_stops_at_its_budget_of_tool_calls(site, chat, model, label):
    model.answers(Say(calls=[("probe_read", {"label": label})]))
    assert "role 'frugal' of 2 tool calls is not enough" in chat.say("/frugal go")
    assert len(site.marks(label)) == 2


def test_a_run_stops_when_its_time_is_up(site, label):
    slow = task("a", "probe.read", {"on_error": "continue", "retries": 5}, sleep=2.5)
    view = site.run(slow, task("b", "probe.read", label=label, value="{{a}}"), budget={"seconds": 0.5})
    assert view["error"] == "The run's budget of 0.5 seconds is used up." and site.marks(label) == []


def test_a_fan_out_ends_once_too_much_of_it_has_failed(site, label):
    failing = task("a", "probe.read", {"each": list(range(200)), "on_error": "continue"}, label=label, fails=999)
    assert "items not started" in site.run(failing)["tasks"]["a"]["error"]
    assert 10 <= len(site.marks(label)) <= 18
    assert site.run(failing | {"each": list(range(30)), "max_failed": 1})["tasks"]["a"]["output"] == [None] * 30


def test_the_owner_sets_a_roles_model_prompt_and_limits(own_site, model):
    settings = """
    [roles.dear]
    model = "large"
    retries = 0
    timeout = 1
    [roles.summarizer]
    prompt_version = "1.0.0"
    [roles.weather]
    disabled = true
    [roles.scorer]
    prompt_version = "3.0.0"
    """
    site = own_site(settings)
    site.home.prompts.mkdir()
    for name in ("summarizer-2.0.0", "conversation-1.9.0", "conversation-1.10.0"):
        (site.home.prompts / f"{name}.md").write_text(f"\ufeffThis is {name}.\r\n")
    chat = site.up().chat()
    for role in ("summarizer", "conversation", "dear"):  # a daemon's first call may take more than dear's second
        chat.say(f"/{role} hi")
    chat.say("hello")
    pinned, overridden, dear, routing = model.calls
    assert dear.body["model"] == "large" and "Summarise the material" in pinned.system
    assert overridden.system.endswith("\nThis is conversation-1.10.0.") and "/weather" not in routing.system
    assert "prompt_version=1.10.0+" in site.cli("audit", "--role", "conversation", "--intent", "model").stdout
    assert "switched off" in chat.say("/weather Oslo") and "no prompt of version 3.0.0" in chat.say("/scorer x")

    (site.home.prompts / "dear.md").write_text("Edited.")
    eventually(lambda: chat.say("/dear hi") and model.calls[-1].system.endswith("Edited."))
    model.answers(Say(status=500))
    chat.say("/dear hi")
    assert len(model.calls) == 1
    model.answers(Say(delay=30))
    assert chat.say("/dear hi") == "The role 'dear' took more than its 1 second."
