"""Fetching, as dialogues. The first test runs Chromium; the others are handed the same share without it."""

import json
import re
import shlex
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from adapters.shares.pages import BrowserPages
from adapters.shares.providers import PROVIDERS
from adapters.shares.settings import ShareSettings
from bot import arguments
from skills import registry
from skills.core.ports.share_pages import Turn
from skills.memory.intake import RULES
from skills.share import failures
from skills.share.markdown import write_markdown
from skills.share.turns import attached
from store.records import TaskStatus
from tests.identity.conftest import link as join
from tests.shares.invented import ID, LINKS, PAYLOADS, TITLE, chatgpt_page
from tests.shares.sites import Sites, offline_chromium
from tests.support.household import text

LINK = LINKS["chatgpt"]
CLAIM = "This is my conversation: distil it"
SHARE = PROVIDERS["chatgpt"].read_data(PAYLOADS["chatgpt"])
SKILL = Path(registry.__file__).parent / "for_agents/chatgpt-share-export/SKILL.md"


class Handed(BrowserPages):
    def __init__(self):
        super().__init__(ShareSettings())
        self.share, self.failure, self.opened = SHARE, None, []

    async def fetch(self, link):
        self.opened.append(link.url)
        if self.failure:
            raise self.failure
        return replace(self.share, link=link)

    def grow(self, *turns):
        self.share = replace(self.share, turns=(*self.share.turns, *(Turn(*turn) for turn in turns)))


@pytest.fixture(autouse=True)
def pages(home):
    handed = Handed()
    home.app.ports.share_pages.provide(lambda: handed)
    return handed


def report(member):
    return [reply for reply in member.inbox if reply.title.startswith("Fetched")][-1]


def files(home):
    """Without the ending that keeps profiles' names apart."""
    paths = (path.relative_to(home.data / "profiles") for path in home.data.glob("profiles/**/*.md"))
    return sorted(re.sub(r"^(\w+)-\w+/", r"\1/", str(path)) for path in paths)


async def stored(member):
    async with (await member.context()).read() as space_tx:
        return await space_tx.conversations.newest(), await space_tx.tasks.all(kind="fetch")


async def test_a_sentence_fetches_checks_and_reports(home, sam):
    sites = Sites()
    sites.serve(LINK, chatgpt_page())
    home.app.ports.share_pages.provide(
        lambda: BrowserPages(ShareSettings(browser=offline_chromium(home.scratch)), sites.prepare)
    )

    await sam.say(f"fetch this ChatGPT share into /data: {LINK}")

    reply, name = report(sam), (await sam.context()).profile.name
    stem = home.data / f"profiles/{name}/chatgpt-shares/chatgpt-share-{ID}"
    assert reply.files == (stem.with_suffix(".md"), stem.with_suffix(".html"))
    for path in reply.files:
        assert f"{path} ({path.stat().st_size:,} bytes, {len(path.read_text().splitlines())} lines)" in text(reply)
    assert TITLE in reply.title
    assert re.search(r"Passed.*4 turns \(2 user, 2 assistant\)", text(reply))
    assert not home.holds("203.0.113.7")  # The page has this as the fetching machine's address.


async def test_a_share_is_searchable_but_gives_no_memories_until_it_is_claimed(home, sam):
    await sam.say(LINK)
    await sam.do("distil")
    assert "sunflower" in text(await sam.do("search sunflower seeds"))
    assert await sam.memories() == []

    alex = home.member("alex")
    await alex.do("join")
    assert (await alex.press(report(sam), CLAIM)).refused
    assert (await alex.do(f"claim {LINK}")).refused
    assert await sam.memories() == []

    await sam.press(report(sam), CLAIM)
    assert LINK in {evidence.url for memory in await sam.memories() for evidence in memory.evidence}


async def test_a_link_in_passing_is_only_offered(sam, pages):
    offer = await sam.say(f"My sister sent me {LINK} yesterday")
    assert pages.opened == []
    await sam.press(offer, "Fetch it")
    assert TITLE in report(sam).title


async def test_yes_claims_it_at_the_terminal(home):
    sam = home.operator("sam")
    plain = await sam.do(f"fetch {LINK}")
    assert (plain.data["claimed"], f"claim {ID}" in text(plain), await sam.memories()) == (False, True, [])
    reply = await sam.do(f"fetch {LINK} --yes")
    assert reply.data["memories"]["active"] + reply.data["memories"]["pending"] == len(await sam.memories()) > 0
    assert set(re.findall(r"`(\w+)`(?=(?:, `\w+`)? \| [A-Z`])", SKILL.read_text())) <= set(
        json.loads(json.dumps(reply.data))
    )


async def test_fetching_again_updates_the_same_task_and_files(home, sam, pages):
    await sam.do(f"fetch {LINK} into recipes as bread.md")
    pages.grow(("User", "And rye?"), ("Assistant", "Rye is quicker."))
    await sam.say(f"https://chat.openai.com/share/{ID}/continue")
    (conversation,), (task,) = await stored(sam)
    assert (len(conversation.messages), task.status, files(home)) == (6, TaskStatus.DONE, ["sam/recipes/bread.md"])
    assert "Rye is quicker." in report(sam).files[0].read_text()


@pytest.mark.parametrize("option", ["", "--yes"])
async def test_each_person_has_their_own_copy_and_a_channel_sees_none_of_it(home, sam, option):
    alex = home.member("alex", "matrix")
    answer = await sam.in_channel().do(f"fetch {LINK} --into bread {option}")
    await alex.say(f"{LINK} {LINKS['claude']}")
    assert files(home) == [
        f"alex/chatgpt-shares/chatgpt-share-{ID}.md",
        f"alex/claude-shares/claude-share-{ID}.md",
        f"sam/bread/chatgpt-share-{ID}.md",
    ]
    public = [answer, *(version for post in sam.posts if post.place.audience != "direct" for version in post.versions)]
    assert not [reply for reply in public if reply.files or re.search("Sourdough|bread", text(reply))]
    assert len(report(sam).files) == 2


async def test_secrets_reach_neither_the_store_nor_the_files(home, sam, pages):
    pages.grow(("User", "My wifi password is Tr0ub4dor-77"), ("Assistant", "Tr0ub4dor-77 is weak."))
    await sam.say(LINK)
    assert "[secret] is weak" in report(sam).files[0].read_text()
    assert not home.holds("Tr0ub4dor")


async def test_never_rules_reach_the_store_and_the_files(home, sam, pages):
    await (await sam.context()).prefer(RULES, ["walnut"])
    pages.grow(("User", "Read this.\n\n" + attached("walnut.txt", "I am a vet.")))
    await sam.say(LINK)
    (conversation,), _ = await stored(sam)
    assert [(each.author, each.text) for each in conversation.messages[-2:]] == [
        ("person", "Read this."),
        ("pasted", "I am a vet."),
    ]
    assert "left out by your rules" in text(report(sam))
    assert (home.holds("allergic"), home.holds("Porto")) == (False, True)


async def test_a_failure_blocks_the_task_until_it_is_retried(home, sam, pages):
    pages.failure = failures.challenge("ChatGPT")
    await sam.say(LINK)
    conversations, (task,) = await stored(sam)
    assert (conversations, files(home), task.block_kind) == ([], [], "bot_challenge")
    assert "save the page" in text(sam.inbox[-1])
    pages.failure = None
    await sam.press(sam.inbox[-1], "Retry")
    assert TITLE in report(sam).title


async def test_a_claude_link_is_answered_at_once_with_how_to_save_the_page(sam):
    assert "iPhone" not in (await sam.do(f"fetch {LINK}")).text
    reply = await sam.do(f"fetch {LINKS['claude']}")
    assert all(each in reply.text for each in ("save the page", "Computer", "Android", "iPhone"))


async def test_files_that_fail_the_check_are_no_success(sam, pages):
    pages.render = lambda share, retrieved: ""
    await sam.say(LINK)
    assert "failed my check: the HTML file is empty" in text(sam.inbox[-1])
    assert (await stored(sam))[0] == []


@pytest.mark.parametrize(
    ("words", "why"),
    [
        (f"https://chatgpt.com/c/{ID}", "private ChatGPT chat"),
        ("/fetch https://example.test/share/abcd", "not a share link"),
        (f"fetch {LINK} into ../alex", "only inside your own folder"),
        (f"fetch {LINK} {LINKS['grok']} into both.md", "several shares"),
    ],
)
async def test_what_cannot_work_is_refused_before_anything_is_opened(sam, pages, words, why):
    reply = await sam.say(words)
    assert (reply.refused, why in reply.text, pages.opened) == (True, True, [])


async def test_a_dropped_share_waits_for_its_claim_too(home, sam):
    (home.scratch / "saved.md").write_text(write_markdown(SHARE, "now"))
    await sam.say("", home.scratch / "saved.md")
    await sam.press(sam.inbox[-1], "Import everything")
    assert await sam.memories() == []
    (offer,) = [reply for reply in sam.inbox if "someone else's chat" in reply.text]
    await sam.press(offer, CLAIM, 1)
    assert await sam.memories()


def test_the_command_line_without_a_browser(cli, tmp_path):
    cli.env["HEARTHKEEP_SHARES_BROWSER"] = str(tmp_path / "absent")
    (tmp_path / "saved.html").write_text(chatgpt_page())
    done = cli.attempt("fetch", LINK, "--profile", "sam", "--json")
    assert (done.returncode, done.stdout, "Install Chromium" in done.stderr) == (1, "", True)
    assert cli("import", tmp_path / "saved.html", "--no-distil")["conversations"]["imported"] == 1


def test_the_agent_skill_teaches_commands_that_exist():
    _, front, body = SKILL.read_text().split("---\n", 2)
    assert yaml.safe_load(front)["name"] == SKILL.parent.name
    lines = re.findall(r"hearthkeep (\w+ '[^`\n]+)", body)
    assert len(lines) == 3
    for name, *words in map(shlex.split, lines):
        _, common = arguments.parse(registry.commands()[name].usage(local=True), words)
        assert (common.profile, common.json) == ("NAME", True)


async def test_an_unmerge_deletes_the_files_of_shares_that_leave_and_no_others(home, sam):
    twin = home.member("@sam:home", "matrix")
    await sam.do(f"fetch {LINK.replace(ID, 'f' + ID[1:])}")
    await join(sam, twin)
    await twin.do(f"fetch {LINK}")
    ours, theirs = sorted(home.data.glob("profiles/**/*.md"), reverse=True)

    await twin.do("unmerge --yes")

    assert set(home.data.glob("profiles/**/*-share-*")) == {ours, ours.with_suffix(".html")}
    assert ID in theirs.name and [each.key for each in (await stored(twin))[0]] == [ID]
