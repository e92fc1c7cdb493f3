import pytest

from intents import PermanentError
from runtime.library.loader import Loader

ABOUT = "Write minutes. Use when: a meeting ends"
CLEAN = f'---\nname: minutes\ndescription: "{ABOUT}"\n---\nBe brief.\n\n---\nList actions.\n'


def skill(home, text=CLEAN, folder="skills/minutes", file="SKILL.md"):
    (home / folder).mkdir(parents=True, exist_ok=True)
    (home / folder / file).write_bytes(text.encode() if isinstance(text, str) else text)
    return Loader(home / "roles", home / "skills")


def read(loader, path=""):
    reader = loader.library.performers["skill.minutes"]
    return reader.run(reader.intent(path=path), None)


def described(lines):
    return CLEAN.replace(f'description: "{ABOUT}"', lines)


@pytest.mark.parametrize(
    "written",
    [
        {},
        {"file": "skill.md"},
        {"folder": "roles/minutes"},
        {"folder": "skills/minutes-main"},
        {"text": "\ufeff" + CLEAN.replace("\n", "\r\n")},
        {"text": "\n\n" + CLEAN.replace("---\n", "--- \n", 2)},
        {"text": CLEAN.replace("name: minutes\n", "")},
        {"text": CLEAN.replace("name: minutes", "Name: Minutes  # for now")},
        {"text": described(f"description: {ABOUT}")},
        {"text": described("description: >-\n  Write minutes.\n  Use when: a meeting ends")},
        {"text": described("description: |\n  Write minutes.\n\n  Use when: a meeting ends")},
        {"text": described("description:\n\tWrite minutes.\n\tUse when: a meeting ends")},
        {"text": described("description: Write minutes.\n  Use when: a meeting ends\n# a comment")},
        {"text": described(f"argument-hint: [a] [b]\nmetadata:\n  name: other\ndescription: '{ABOUT}'\nversion: 1")},
    ],
    ids=range(14),
)
def test_a_skill_loads_as_people_write_it(tmp_path, written):
    loader = skill(tmp_path, **written)
    assert (loader.library.roles["minutes"].description, loader.faults) == (ABOUT, [])
    assert read(loader).text == "Be brief.\n\n---\nList actions."


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ({"text": "# Minutes"}, "line 1: it must start with front matter"),
        ({"text": ""}, "must start with front matter"),
        ({"text": "---\nname: minutes\n"}, "no closing line"),
        ({"text": "---\n" + "x" * 100_000 + "\n---\n"}, "within 64,000 characters"),
        ({"text": described("")}, "add a 'description:'"),
        ({"text": described("description: a\ndescription: b")}, "line 4: 'description' is given twice"),
        ({"text": CLEAN.encode("utf-16")}, "not text in UTF-8"),
        ({"text": CLEAN.replace("name: minutes", "name: timer")}, "'timer' is already used"),
        ({"file": "SKILL.md.txt"}, "is not a skill"),
        ({"folder": "skills"}, "is not a skill"),
    ],
    ids=range(10),
)
def test_a_broken_skill_is_reported_and_stops_nothing(tmp_path, written, cause):
    loader = skill(tmp_path, **written)
    [fault] = loader.faults
    assert fault.startswith(str(tmp_path / "skills")) and cause in fault and "minutes" not in loader.library.roles


@pytest.mark.parametrize(
    "tools",
    ["Read notify Bash(git add:*) ask(x)", "Read, notify", "[Read, notify]", "\n  - Read\n  - notify", "\n- notify"],
)
def test_allowed_tools_that_are_intent_types_become_its_tools(tmp_path, tools):
    loader = skill(tmp_path, described(f"description: d\nallowed-tools: {tools}"))
    assert loader.library.roles["minutes"].tools == ("notify",)


async def test_a_skill_is_reloaded_survives_a_broken_edit_and_goes_with_its_file(tmp_path):
    loader, file = skill(tmp_path), tmp_path / "skills/minutes/SKILL.md"
    for text, faults in ((described("description: New"), 0), (described(""), 1), (described("description: New"), 0)):
        file.write_text(text)
        await loader.refresh()
        assert (loader.library.roles["minutes"].description, len(loader.faults_of("minutes"))) == ("New", faults)
    file.unlink()
    await loader.refresh()
    assert "minutes" not in loader.library.roles and not loader.faults


def test_the_body_is_not_read_until_it_is_used(tmp_path):
    loader = skill(tmp_path, CLEAN + "x" * 2_000_000)
    assert not loader.faults
    with pytest.raises(PermanentError, match="more than 1,000,000 characters"):
        read(loader)


def test_its_tool_reads_only_the_skills_own_files(tmp_path):
    skill(tmp_path, "Date, then actions.", "skills/minutes/references", "form.md")
    skill(tmp_path, "KEY=1", file=".env")
    (tmp_path / "private.txt").write_text("private")
    (tmp_path / "skills/minutes/link").symlink_to(tmp_path / "private.txt")
    loader = skill(tmp_path)
    assert loader.library.roles["minutes"].tools == ("skill.minutes",)
    assert read(loader).files == ("link", "references/form.md")
    assert read(loader, "./references/form.md").text == "Date, then actions."
    for path in ("../../private.txt", str(tmp_path / "private.txt"), "link", ".env", "references", "a\0", "x" * 900):
        with pytest.raises(PermanentError, match=r"outside the skill's folder|has no file"):
            read(loader, path)


def test_a_description_keeps_a_channels_name(tmp_path):
    loader = skill(tmp_path, described("description: Post minutes to #team when asked"))
    assert loader.library.roles["minutes"].description == "Post minutes to #team when asked"
