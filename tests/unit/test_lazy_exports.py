import subprocess
import sys

import pytest

from runtime.lazy_exports import export_lazily

FILES = {
    "__init__": "from .near import A as B\nfrom .far import C\nfrom .starred import *\nOWN = B + C",
    "near": "A = 1",
    "far": "C = 2",
    "starred": "D = 4",
    "unlisted": "E = 5",
}
PROGRAM = """
import sys
from runtime.models.fallback import Models
from runtime.settings import Settings

assert len(Models.configured(Settings()).providers) == 2
print({"anthropic.resources", "anthropic.lib.bedrock", "openai.resources.audio", "aiohttp"} & set(sys.modules))
import anthropic, openai
print(anthropic.Anthropic(api_key="any").messages.create.__name__, anthropic.AnthropicBedrock.__name__)
print(openai.OpenAI(api_key="any").embeddings.create.__name__, openai.types.Embedding.__name__)
"""


def loaded():
    return {name for name in sys.modules if name.partition(".")[0] == "wide"}


@pytest.fixture
def wide(tmp_path, monkeypatch):
    (tmp_path / "wide").mkdir()
    for name, source in FILES.items():
        (tmp_path / "wide" / f"{name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    export_lazily("wide")
    yield __import__("wide")
    for name in loaded():
        del sys.modules[name]


def test_only_the_modules_that_are_asked_for_are_loaded(wide):
    assert (wide.B, wide.unlisted.E, hasattr(wide, "__wrapped__")) == (1, 5, False)
    assert loaded() == {"wide", "wide.near", "wide.unlisted"}


def test_every_other_name_is_there_as_usual(wide):
    assert (wide.OWN, wide.D, hasattr(wide, "missing")) == (3, 4, False)


def test_a_value_that_was_set_outlives_the_rest_being_loaded(wide):
    wide.OWN = "set by the user"
    assert (wide.D, wide.OWN) == (4, "set by the user")


def test_the_sdks_are_loaded_in_part_and_a_users_code_can_still_use_the_rest(model, monkeypatch):
    for name, value in (model.as_openai | model.as_anthropic).items():
        monkeypatch.setenv(name, value)
    printed = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert printed.stdout.split() == ["set()", "create", "AnthropicBedrock", "create", "Embedding"], printed.stderr
