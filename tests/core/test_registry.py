import re

from skills import registry
from skills.core import hooks
from tests.support.cli import ROOT

HOOKS = re.findall(r"(?m)^def (\w+)", (ROOT / "skills/core/hooks.py").read_text("utf-8"))
DECLARES = re.compile(rf"(?m)^@(command|{'|'.join(HOOKS)})\b")


def test_the_registry_lists_exactly_the_modules_that_declare_something():
    declaring = [path for path in (ROOT / "skills").rglob("*.py") if DECLARES.search(path.read_text("utf-8"))]
    assert {".".join(path.relative_to(ROOT).with_suffix("").parts) for path in declaring} == set(registry.MODULES)


def test_a_pasted_list_of_memories_is_heard_before_the_links_in_it():
    registry.commands()
    names = [each.__name__ for each in hooks.LISTENERS]
    assert names.index("hear_memories") < names.index("hear_links")
