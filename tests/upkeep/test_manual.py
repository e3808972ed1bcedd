import re
import shlex

import pytest

from bot import arguments, programs, settings
from skills import registry
from tests.support import reference
from tests.support.cli import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def examples(language):
    return [each for page in PAGES for each in re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text("utf-8"))]


@pytest.mark.parametrize("path", reference.FILES)
def test_generated_files_are_current(path):
    assert (ROOT / path).read_text("utf-8") == reference.FILES[path](), "run python -m tests.support.reference"


def test_the_commented_settings_give_the_defaults_when_switched_on(tmp_path, monkeypatch):
    monkeypatch.setenv("HEARTHKEEP_DATA", str(tmp_path))
    defaults = settings.load()
    # A setting that has no value by default is shown as an empty string, to be filled in.
    switched_on = re.sub(r'(?m)^#(\w+ = (?!"").*)', r"\1", reference.settings_file())
    (tmp_path / "hearthkeep.toml").write_text(switched_on)
    assert "\nworkers = 4" in switched_on and settings.load().model_dump() == defaults.model_dump()


def test_every_link_leads_somewhere_and_every_page_is_listed():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (page.name, name, anchor)
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text("utf-8")] == []


def test_every_command_that_a_page_or_a_reply_names_exists():
    programs.load()
    known = {name.split()[0] for name in registry.commands()} | {"quit"}
    for page in PAGES:
        assert set(re.findall(r"(?m)(?:`|^)hearthkeep ([a-z][a-z-]+)", page.read_text("utf-8"))) <= known, page.name
    for source in (path for package in ("bot", "adapters", "skills") for path in (ROOT / package).rglob("*.py")):
        assert set(re.findall(r"""cmd\(f?["']([a-z][a-z-]+)""", source.read_text("utf-8"))) <= known, source


def test_each_example_of_a_command_line_parses():
    programs.load()
    found = re.findall(r"(?m)^ *(?:\w+=\S+ )?hearthkeep ([^>\n]+)", "".join(examples("sh")))
    assert found
    for words in (shlex.split(line, comments=True) for line in found):
        command = registry.commands().get(" ".join(words[:2])) or registry.commands()[words[0]]
        arguments.parse(command.usage(local=True), words[len(command.name.split()) :])


def test_each_example_of_settings_loads(tmp_path, monkeypatch):
    monkeypatch.setenv("HEARTHKEEP_DATA", str(tmp_path))
    defaults = settings.load()
    assert examples("toml")
    for example in examples("toml"):
        (tmp_path / "hearthkeep.toml").write_text(example, "utf-8")
        assert settings.load() != defaults, example
