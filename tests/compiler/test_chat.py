"""What a user meets around a plan: questions, reuse, explanations, saving, and the two ways to look without running."""

import json

import pytest

from tests.compiler.cases import table_rows
from tests.compiler.conftest import plannings, scripted
from tests.support.site import eventually


def reading(path, *steps, **source):
    return {
        "goal": "Job",
        "sources": [{"name": "t", "read": "files.read_table", "settings": {"path": path}, **source}],
        "steps": steps,
    }


def total(field, **more):
    return {"name": "total", "do": "sum", "fields": [field], **more}


def result(chat, text):
    [run] = chat.post(text)["runs"]
    chat.site.finish(run)
    return chat.hears(f'Finished "Job" (run {run})')


@pytest.fixture
def table(site, label):
    def write(text):
        (site.home.files / f"{label}.csv").write_text(text)
        return f"{label}.csv"

    return write


def test_a_field_in_doubt_is_asked_about_once_and_the_answer_is_remembered(chat, model, table):
    path = table("Net,Gross\n1,10\n2,20\n")
    scripted(model, reading(path, total("revenue")))
    assert "Which column is 'revenue'?" in chat.say(f"/planning total the revenue in {path}")
    assert table_rows(result(chat, "gross")) == ["30"] and len(model.calls) == 1
    assert table_rows(result(chat, f"/planning sum up revenue, {path}")) == ["30"]
    assert chat.heard("I took 'revenue' to be 'Gross'")
    chat.say("/ask-again")
    assert "Which column" in chat.say(f"/planning total the revenue in {path}")


def test_more_than_three_doubts_are_named_and_not_asked(chat, model, table):
    path = table("a,b\n1,2\n")
    scripted(model, reading(path, {"name": "s", "do": "sort", "by": ["w", "x", "y", "z"]}))
    answer = chat.post(f"/planning sort {path}")
    assert (
        answer["runs"] == []
        and answer["reply"].count("Which column is") == 4
        and "naming the columns" in answer["reply"]
    )


def test_a_fallback_and_a_minor_field_need_no_question(chat, model, table):
    path = table("Gross\n10\n")
    assumptions = [{"field": "revenue", "fallback": "gross"}, {"field": "note", "matters": "minor"}]
    scripted(
        model, reading(path) | {"deliver": [{"to": "chat", "fields": ["revenue", "note"]}], "assumptions": assumptions}
    )
    assert table_rows(result(chat, f"/planning show {path}")) == ["10"] and chat.heard("I left out 'note'")


def test_a_filter_that_matches_nothing_and_dates_that_read_both_ways_are_asked_about(chat, model, table):
    path = table("Id,State,Due\nA,unpaid,03/04/2027\nB,unpaid,04/03/2027\nC,settled,05/03/2027\n")
    where = [{"field": "state", "value": "open"}, {"field": "due", "op": "during", "value": "March 2027"}]
    scripted(model, reading(path, where=where, fields=["id"]))
    assert "No row has 'open' as its 'State'" in chat.say(f"/planning open ones in {path}")
    assert "does 03/04/2027 give the day or the month first?" in chat.say("unpaid")
    assert table_rows(result(chat, "day")) == ["B"]


def test_a_sum_of_text_is_refused_with_the_cause(chat, model, table):
    path = table("Amount\nlots\nsome\n")
    scripted(model, reading(path, total("amount")))
    assert "'Amount' holds no numbers, but such as 'lots'" in chat.say(f"/planning total {path}")


def test_fields_that_cannot_be_checked_are_put_to_the_user(chat, model, table):
    path = table("")
    scripted(model, reading(path, total("amount")))
    assert "could not check that the data has 'amount'" in chat.say(f"/planning total {path}")
    assert chat.post("no")["runs"] == []


def test_a_value_that_the_request_leaves_out_is_asked_for_once_and_never_invented(chat, model):
    scripted(model, reading("sales.csv", total("units")))
    assert chat.say("/planning total the units in my file").startswith("Which path shall I read t from?")
    assert "Did you mean 'late_sales.csv'?" in chat.say("late_sale.csv")
    assert table_rows(result(chat, "late_sales.csv")) == ["32"]
    assert table_rows(result(chat, "/planning Total the units in my file.")) == ["32"] and len(model.calls) == 1


def test_a_plan_is_not_reused_by_another_user_after_a_failure_or_where_it_leans_on_the_conversation(
    site, chat, model, table
):
    path = table("n\n1\n")
    scripted(model, reading(path, total("n")))
    for each in (chat, chat, site.chat("another")):
        result(each, f"/planning total {path}")
    assert len(model.calls) == 2
    for _ in range(2):
        result(chat, "/planning do that again")
    assert len(model.calls) == 4
    table("n\n1\n2\n3\n4\n5\nmany\n")
    for _ in range(2):
        assert site.finish(chat.post(f"/planning total {path}")["runs"][0])["status"] == "failed"
    assert len(model.calls) == 5


def test_what_the_model_finds_unclear_is_asked_and_its_guess_is_shown(chat, model):
    plan = reading("sales.csv", total("units"))
    model.answers(
        plan | {"unclear": [{"question": "Units or money?"}]},
        plan | {"unclear": [{"question": "Which year?", "guess": "all"}]},
    )
    assert chat.say("/planning how much is in sales.csv") == "Units or money?"
    assert chat.say("units").startswith("Which year? I assumed: all")


def test_text_in_a_plan_or_a_header_is_never_a_reference(chat, model, table):
    path = table("{{input.x}}. a,n\n{{t}},1\nother,2\n")
    notify = {"to": "notify", "settings": {"text": {"field": "{{input.x}}. a"}}}
    scripted(model, reading(path, where=[{"field": "{{input.x}}. a", "value": "{{t}}"}]) | {"deliver": [notify]})
    result(chat, f"/planning tell me from {path}")
    assert chat.heard("🔔") == ["🔔 {{t}}"]


def test_a_result_names_what_was_not_read(site, chat, model, label):
    (folder := site.home.files / label).mkdir()
    (folder / "a.txt").write_text("amount: 5\n")
    (folder / "b.bin").write_bytes(b"\0\1\2")
    source = {"name": "f", "read": "files.list", "settings": {"pattern": f"{label}/*"}}
    scripted(
        model, {"goal": "Job", "sources": [source], "steps": [{"name": "x", "do": "extract", "fields": ["amount"]}]}
    )
    said = result(chat, f"/planning amounts in {label}/*")
    assert table_rows(said) == ["5"] and "b.bin" in said.partition("Name what was left unread")[2]


def test_a_workflow_made_from_a_plain_table_names_what_it_later_leaves_out(chat, model, table):
    path = table("rep,units\nann,1\nbo,2\n")
    scripted(model, reading(path, total("units")))
    assert "unread" not in result(chat, f"/planning total the units in {path}")
    chat.say("save it as units")
    table("rep,units\nann,1\nbo,2\nTotal,3\n")
    said = result(chat, "run workflow units")
    assert table_rows(said) == ["3"] and "Line 4 holds the totals" in said


def test_a_scheduled_workflow_asks_for_a_missing_time_and_never_plans_again(chat, model):
    scripted(model, reading("sales.csv", total("units")) | {"schedule": "every Monday"})
    assert "time" in chat.say("/planning every Monday total the units in sales.csv")
    reply = chat.say("9am")
    assert "2. Work out the sum of Units" in reply and "✓ Task set: Job, every week on Monday at 09:00" in reply
    chat.say("schedule it every 1 second")
    eventually(lambda: len(chat.heard("102")) >= 2)
    assert chat.say("cancel all my schedules").startswith("✓") and len(model.calls) == 1


def test_a_recurring_job_with_a_service_is_planned_when_it_is_set_even_if_the_model_forgets_the_time(chat, model):
    scripted(model, reading("sales.csv", total("units")))
    answer = chat.post("every Friday at 5pm send me the total units in sales.csv")
    assert answer["runs"] == [] and "✓ Task set: Job, every week on Friday at 17:00" in answer["reply"]
    assert chat.say("every day at 8am tell me the weather in Oslo").startswith("✓ Task set") and len(model.calls) == 1


def test_a_workflow_is_explained_saved_run_again_exported_and_deleted(site, chat, model, tmp_path):
    scripted(model, reading("sales.csv", total("units")))
    result(chat, "/planning total the units in sales.csv")
    assert (
        chat.say("why is task 1 there?")
        == 'Task 1: Read t (path sales.csv). Its result is needed for "Work out the sum of Units".'
    )
    assert "3. Show the result." in chat.say("explain that workflow")
    assert chat.say("save it as Unit count").startswith("✓ Saved")
    assert "already" in chat.say("save that workflow as unit count")
    elsewhere = site.chat(chat.user)
    assert table_rows(result(elsewhere, "run workflow unit count")) == ["102"]
    assert "no workflow 'unit count'" in site.chat("stranger").say("run workflow unit count")
    assert elsewhere.say("export the unit count workflow") == "✓ Attached unit_count.json."
    [link] = [each["file"] for each in elsewhere.messages() if each.get("file")]
    (file := tmp_path / "exported.json").write_bytes(site.http.get(f"/api/files/{link}").content)
    assert "| 102 |" in site.cli("run", file).stdout
    assert chat.say("delete workflow unit count").startswith("✓") and "0 saved" in chat.say("list my workflows")
    assert len(model.calls) == 1


def test_the_route_gives_plan_reasoning_evidence_and_workflow_and_runs_nothing(site, model, label):
    scripted(model, reading("sales.csv", total("units", by=["rep"])))
    runs = site.http.get("/api/runs").json()
    body = {"text": "units by rep in sales.csv", "connectors": ["files"], "user": label}
    found = site.http.post("/api/plans", json=body).json()
    assert found["plan"]["goal"] == "Job" and found["reasoning"] == ["I took 'rep' to be 'Sales Rep'."]
    assert (found["evidence"][0]["found"], len(found["evidence"][0]["alternatives"]), found["errors"]) == (
        "Sales Rep",
        3,
        [],
    )
    assert site.http.get("/api/runs").json() == runs and "web.read" not in model.calls[0].system
    assert "1 call" in site.chat(label).say("/usage")
    assert (
        site.finish(site.http.post("/api/runs", json={"workflow": found["workflow"]}).json()["id"])["status"]
        == "succeeded"
    )
    assert (
        "Did you mean 'files'?" in site.http.post("/api/plans", json=body | {"connectors": ["file"]}).json()["detail"]
    )
    assert {site.redis().pttl(key) > 0 for key in site.redis().keys("intentd:request:*")} == {True}


def test_the_command_prints_a_workflow_that_runs_or_the_errors(site, tmp_path):
    plan, flow = tmp_path / "plan.json", tmp_path / "flow.yaml"
    plan.write_text(json.dumps(reading("", total("units"))))
    flow.write_text(site.cli("compile", plan).stdout)
    assert "# Give --input t_path=" in flow.read_text()
    assert "missing input {{input.t_path}}" in site.cli("run", flow).stderr
    assert "| 102 |" in site.cli("run", flow, "--input", "t_path=sales.csv").stdout
    for wrong, stage, told in (
        (
            reading("sales.csv", {"name": "few", "do": "data.limit", "settings": {"count": 2}}),
            "formalise",
            "'do: limit'",
        ),
        (
            reading("sales.csv", total("units", on=["tt", "nothing"])),
            "understand",
            "No source or earlier step is called",
        ),
        (reading("sales.csv", total("units", feilds=[])), "understand", "Did you mean 'fields'?"),
        (reading("sales.csv", total("weight")), "ground", "Name one of"),
        (reading("sales.csv", read="files.raed"), "formalise", "There is no source"),
        (reading("x", settings={"path": "none.csv", "header_line": "top"}), "validate", "'header_line'"),
    ):
        plan.write_text(json.dumps(wrong))
        done = site.cli("compile", plan, "--json")
        [error] = json.loads(done.stdout)["errors"]
        assert (done.returncode, error["stage"]) == (1, stage) and told in error["cause"] + error["suggestion"]


def test_the_usual_plan_is_one_small_call(chat, model):
    scripted(model, reading("sales.csv"))
    chat.say(
        "/planning find mails with expense in the subject, read each attachment, and add them to the sheet sales.csv"
    )
    [call] = plannings(model)
    assert "mail.search" in call.system and "weather.forecast(" not in call.system
    assert "mail.attachment" not in call.system and "slack.find_channel" not in call.system
    assert len(call.system + "".join(each["content"] for each in call.messages)) < 6000


@pytest.mark.parametrize(
    ("request_", "can_deliver"),
    [
        ("which orders in sales.csv are over 100?", False),
        ("list the orders in sales.csv and pass them to Ann", True),
        ("list the orders in sales.csv every Monday", True),
        ("count the orders in sales.csv and post that in #sales", True),
        ("which of my mails are from someone in sales.csv?", True),
        ("zeig mir sales.csv und schick es Ann", True),
    ],
)
def test_only_a_plain_question_about_tables_is_planned_without_deliveries(chat, model, request_, can_deliver):
    scripted(model, reading("sales.csv"))
    chat.say(f"/planning {request_}")
    schema = plannings(model)[0].body["response_format"]["json_schema"]["schema"]
    assert ("deliver" in schema["properties"]) == can_deliver
