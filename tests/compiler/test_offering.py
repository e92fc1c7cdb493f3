import pytest

from intents.compiler import examples
from intents.compiler.offering import offer
from intents.compiler.pipeline import faults_of
from intents.compiler.plan import Plan
from runtime.library.loader import load

CATALOGUE = load(None).catalogue


def offered(request):
    return offer(request, CATALOGUE, "planning", has_material=False)


@pytest.mark.parametrize(("request_", "plan"), dict(examples.FOR_ANYTHING + examples.FOR_TABLES).items())
def test_each_plan_that_a_model_is_shown_compiles(request_, plan):
    assert faults_of(Plan.model_validate_json(plan), CATALOGUE, request_) == []


def test_a_files_name_does_not_call_for_a_service():
    assert "hubspot.contacts" not in "".join(offered("save the VIPs of hubspot-contacts.csv in vip.csv").lines)
    assert "hubspot.contacts" in "".join(offered("save my HubSpot contacts in vip.csv").lines)


@pytest.mark.parametrize(
    "question",
    ["list the names in mail.csv", "count the rows of slack-export.xlsx"],
)
def test_a_question_about_tables_is_offered_no_delivery(question):
    assert offered(question).choices["deliver"] is None


@pytest.mark.parametrize(
    "job",
    [
        "list the e-mail addresses in a.csv and mail each",
        "list the rows of https://example.com/a.csv",
        "sort a.csv by name and overwrite it",
        "find the VIPs in a.csv and append them in b.csv",
        "count the rows of a.csv every Monday",
    ],
)
def test_a_job_that_goes_on_is_offered_deliveries(job):
    assert "files.write" in offered(job).choices["to"]
