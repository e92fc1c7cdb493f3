import json
from pathlib import Path

from tests.agents.making import shown

EXAMPLE = Path(__file__).parents[2] / "examples/agents/review-reply.yaml"


def test_the_example_is_imported_answers_and_is_exported(site, model, tmp_path):
    model.answers({"sentiment": "negative"}, {"reply": "We are sorry about the kettle."})
    _, _, agent, *_, command = site.cli("agents", "import", str(EXAMPLE), "--publish").stdout.split()
    assert "We are sorry about the kettle." in site.cli("send", "--wait", f"{command} The kettle leaks.").stdout
    assert shown(model.calls[1]) == {"review": "The kettle leaks.", "sentiment": "negative", "tone": "warm"}
    assert f"{agent}  Review reply (version 1, published, private, uses: 1)" in site.cli("agents").stdout

    (file := tmp_path / "copy.json").write_text(exported := site.cli("agents", "export", agent).stdout)
    copy = site.cli("agents", "import", str(file)).stdout.split()[2]
    assert copy != agent and json.loads(site.cli("agents", "export", copy).stdout) == json.loads(exported)


def test_a_misspelt_key_in_a_file_is_named_with_the_nearest(site, tmp_path):
    (file := tmp_path / "a.yaml").write_text(EXAMPLE.read_text().replace("systemPrompt: Say", "systemPromt: Say"))
    done = site.cli("agents", "import", str(file))
    assert done.returncode == 1 and "systemPromt" in done.stderr and "Did you mean 'systemPrompt'?" in done.stderr
