import pytest

from runtime.library.loader import Loader

GREET = """from typing import Literal
from intents import Intent, performer
class Greet(Intent):
    type: Literal["greet"] = "greet"
greet = performer(Greet, effect="read")(lambda intent, call: 1)
"""


def role(name, description='"one"', head="", more=""):
    return f'from roles import Role\n{head}\n{name} = Role(name="{name}", description={description}, {more})\n'


class Folder:
    def __init__(self, path, **files):
        self.path = path
        self._write(files)
        self.loader = Loader(path)

    def _write(self, files):
        for name, text in files.items():
            file = self.path / f"{name}.py"
            file.parent.mkdir(exist_ok=True)
            file.unlink() if text is None else file.write_text(text)

    async def save(self, **files):
        self._write(files)
        await self.loader.refresh()

    def described(self, *names):
        roles = self.loader.library.roles
        return [roles[name].description if name in roles else None for name in names]


@pytest.mark.parametrize(
    "broken",
    ["\n\ndef broken(:", "\n\n1 / 0", "\n\nraise SystemExit", role("a", more="tier='huge'"), role("a", "None")],
    ids=range(5),
)
async def test_a_broken_edit_keeps_that_files_last_good_version_and_holds_back_no_other(tmp_path, broken):
    folder = Folder(tmp_path, first=role("a"), second=role("b"))
    await folder.save(first=broken, second=role("b", '"two"'))
    assert folder.described("a", "b") == ["one", "two"]
    await folder.save(second=role("b", '"three"'))
    assert folder.described("a", "b") == ["one", "three"]
    [fault] = folder.loader.faults
    assert fault.startswith(f"{tmp_path}/first.py, line 3: ") and "last good version" in fault
    assert (folder.loader.faults_of("a"), folder.loader.faults_of("b")) == ([fault], [])
    await folder.save(first=role("a", '"mended"'))
    assert (folder.described("a"), folder.loader.faults) == (["mended"], [])


async def test_a_file_whose_ending_is_in_capitals_is_named_until_it_is_renamed(tmp_path):
    folder = Folder(tmp_path, b=role("b"))
    (tmp_path / "a.PY").write_text(role("a"))
    await folder.save()
    [fault] = folder.loader.faults
    assert fault.startswith(f"{tmp_path}/a.PY: a role file's name must end in lower-case .py")
    assert folder.described("a", "b") == [None, "one"]
    (tmp_path / "a.PY").rename(tmp_path / "a.py")
    await folder.save()
    assert (folder.described("a"), folder.loader.faults) == (["one"], [])


async def test_a_file_that_never_loaded_holds_back_no_other_and_is_forgotten_when_deleted(tmp_path):
    folder = Folder(tmp_path, b=role("b"))
    await folder.save(a="oops", c=role("c"), b=None)
    assert folder.described("a", "b", "c") == [None, None, "one"]
    assert "a.py, line 1: NameError" in folder.loader.faults_of("a")[0]
    await folder.save(a=None)
    assert not folder.loader.faults


@pytest.mark.parametrize(
    ("file", "line"),
    [
        ("_words", "from ._words import WORD"),
        ("_words", "from . import _words; WORD = _words.WORD"),
        ("_words", "from ._between import WORD"),
        ("_kit/words", "from ._kit.words import WORD"),
    ],
)
async def test_an_edited_helper_reloads_its_users_and_no_others(tmp_path, file, line):
    files = {file: "WORD = 'one'", "_between": "from ._words import WORD"}
    folder = Folder(tmp_path, a=role("a", "WORD", line), b=role("b"), **files)
    untouched = folder.loader.library.roles["b"]
    await folder.save(**{file: "WORD = 'two'"})
    assert folder.described("a") == ["two"] and folder.loader.library.roles["b"] is untouched
    await folder.save(**{file: "WORD = ("}, a=role("a", "WORD + '!'", line))
    assert folder.described("a") == ["two!"]
    assert f"{file}.py, line 1" in folder.loader.faults_of("a")[0]


async def test_a_file_that_imports_a_miswired_one_gets_its_last_good_version(tmp_path):
    head = "from .z import Greet, greet"
    folder = Folder(tmp_path, z=GREET, a=role("a", head=head, more="tools=[Greet]"))
    await folder.save(z=GREET.replace('"read"', '"safe"'), a=role("a", '"two"', head, "tools=[Greet]"))
    assert folder.described("a") == ["two"] and folder.loader.library.performers["greet"].effect == "read"
    assert [fault.partition(":")[0] for fault in folder.loader.faults_of("a")][-1].startswith(f"{tmp_path}/z.py")


async def test_a_file_that_imports_one_that_never_loaded_follows_once_that_is_mended(tmp_path):
    folder = Folder(tmp_path)
    await folder.save(_words="WORD = (", a=role("a", "WORD", "from ._words import WORD"))
    assert "a.py, line 2: it imports _words, which has a fault." in folder.loader.faults[1]
    await folder.save(_words="WORD = 'late'")
    assert (folder.described("a"), folder.loader.faults) == (["late"], [])


async def test_a_name_stays_with_the_file_that_had_it_until_that_lets_it_go(tmp_path):
    folder = Folder(tmp_path, old=role("r"))
    await folder.save(new=role("r", '"moved"'))
    await folder.save(old=role("r", '"two"'))
    assert folder.described("r") == ["two"] and folder.loader.faults[0].startswith(f"{tmp_path}/new.py, line 3")
    await folder.save(old=None)
    assert (folder.described("r"), folder.loader.faults) == (["moved"], [])


async def test_a_role_whose_tool_is_deleted_stays_and_is_reported(tmp_path):
    folder = Folder(tmp_path, tool=GREET, a=role("a", more="tools=['greet']"))
    await folder.save(tool=None)
    assert folder.described("a") == ["one"] and "greet" not in folder.loader.library.performers
    assert "its tool 'greet' has no performer" in folder.loader.faults_of("a")[0]


async def test_what_editors_leave_behind_is_ignored(tmp_path):
    for name in (".#a.py", "gone.py"):
        (tmp_path / name).symlink_to("nowhere")
    (tmp_path / "loop.py").symlink_to("loop.py")
    (tmp_path / "folder.py").mkdir()
    for name in ("#a.py#", "a.py~", ".a.py.swp", "._a.py", "~$a.py", "flycheck_a.py", "a.py.tmp"):
        (tmp_path / name).write_text("(")
    folder = Folder(tmp_path, a=role("a"))
    await folder.save(a="\ufeff" + role("a", '"two"').replace("\n", "\r\n"))
    assert (folder.described("a"), folder.loader.faults) == (["two"], [])
