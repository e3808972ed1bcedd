import asyncio
import os
import socket
from pathlib import Path

import aiohttp
import pytest
from playwright.async_api import async_playwright, expect

from adapters.web import setup
from adapters.web.settings import WebSettings
from skills.ingest import downloads
from tests.exports.invented import save, zipped
from tests.ingest.test_import import BEES, stored, uploads
from tests.shares.sites import offline_chromium
from tests.support.household import household, text
from tests.support.peers import free_port

EXPORT = zipped({"conversations.json": [BEES]})
expect.set_options(timeout=60_000)


@pytest.fixture
async def home(tmp_path):
    port = free_port()
    web = WebSettings(address=f"http://127.0.0.1:{port}", port=port)
    async with household(tmp_path, web=web, largest_upload_mb=8) as opened:
        yield opened


async def put(link, data=EXPORT, name="export.zip"):
    address, token = link.split("#")
    async with aiohttp.request(
        "PUT", f"{address}link", params={"name": name}, headers={"X-Link": token}, data=data
    ) as r:
        return r.status, (await r.json())["text"]


async def finish(home, member):
    await home.bot.drain()
    [asking] = [post.reply for post in member.posts if post.reply.title.startswith("Is there anything")]
    await member.press(asking, "Import everything")
    return list(await stored(member))


@pytest.mark.parametrize("width", [360, 1100])
async def test_the_page_in_chromium(home, sam, tmp_path, width):
    async def look(name):
        assert await page.evaluate("document.documentElement.scrollWidth") <= width
        await page.screenshot(path=Path(os.environ.get("SCREENSHOTS", tmp_path), f"upload-{width}-{name}.png"))

    link = (await sam.in_channel().do("upload")).link
    name = "<b>" + "a-long-name-" * 6 + ".zip"
    content = zipped({"conversations.json": [BEES], "photo.png": os.urandom(3 << 20)})
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=offline_chromium(tmp_path))
        page = await browser.new_page(
            viewport={"width": width, "height": 640}, color_scheme="dark" if width < 400 else "light"
        )
        await page.goto(link)
        await expect(page.get_by_text("Choose the file")).to_be_visible()
        await look("ready")
        await page.set_input_files("#file", save(tmp_path, b"x" * (9 << 20), "large.zip"))
        await expect(page.get_by_role("status")).to_contain_text("over 8 MB")

        network = await page.context.new_cdp_session(page)
        await network.send("Network.enable")
        slow = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 50_000}
        await network.send("Network.emulateNetworkConditions", slow)
        await page.set_input_files("#file", save(tmp_path, content, name))
        await expect(page.locator("#bar")).not_to_have_js_property("value", 0)
        await expect(page.locator("#name")).to_have_text(name)
        await look("sending")
        await page.get_by_text("Cancel").click()
        await network.send("Network.emulateNetworkConditions", slow | {"uploadThroughput": -1})
        while uploads(home):
            await asyncio.sleep(0.05)

        for kind in ("dragEnter", "dragOver", "drop"):
            data = {"items": [], "files": [str(tmp_path / name)], "dragOperationsMask": 1}
            await network.send("Input.dispatchDragEvent", {"type": kind, "x": width / 2, "y": 240, "data": data})
        await expect(page.get_by_role("status")).to_contain_text("Your file has arrived")
        await look("done")
        await page.reload()
        await expect(page.get_by_role("status")).to_contain_text("has been used")

        await page.goto(await downloads.offer(home.app, save(tmp_path, b"memories", "mémoires.zip")))
        async with page.expect_download() as started:
            await page.get_by_role("button", name="Download").click()
        download = await started.value
        assert (download.suggested_filename, (await download.path()).read_bytes()) == ("mémoires.zip", b"memories")
        await look("download")
        await browser.close()
    assert await finish(home, sam) == ["bees"]
    assert any(post.place.thread for post in sam.posts)


async def test_a_link_is_private_and_takes_one_file_for_its_owner(home, sam):
    old, reply = await sam.do("upload"), await sam.do("upload")
    await (ben := home.member("ben")).do("upload")
    assert reply.private
    assert reply.ephemeral
    assert [(await put(link))[0] for link in (old.link, reply.link[:-2])] == [410, 410]
    both = await asyncio.gather(*(put(reply.link, name="../../x.zip") for _ in range(2)))
    assert sorted(status for status, _ in both) == [200, 410]
    assert [each.name for each in uploads(home)] == ["0"]
    assert (await finish(home, sam), await stored(ben)) == (["bees"], {})


async def test_links_expire(home, sam, tmp_path):
    home.app.ports.upload_page().minutes = 1e-9
    assert (await put((await sam.do("upload")).link))[0] == 410
    link = await downloads.offer(home.app, save(tmp_path, b"memories"))
    address, token = link.split("#get.")
    async with aiohttp.request("POST", f"{address}file", data={"link": token}) as response:
        assert response.status == 410


async def test_a_stream_past_the_limit_is_cut_and_the_link_still_works(home, sam):
    async def endless():
        for _ in range(9):
            yield bytes(1 << 20)

    link = (await sam.do("upload")).link
    status, said = await put(link, endless())
    assert (status, uploads(home)) == (422, [])
    assert "over 8 MB" in said
    assert (await put(link))[0] == 200


@pytest.mark.parametrize(("address", "why"), [("", "no address yet"), ("http://127.0.0.1:1", "cannot listen")])
async def test_no_dead_link_is_sent(tmp_path, address, why):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        async with household(tmp_path, web=WebSettings(address=address, port=taken.getsockname()[1])) as home:
            reply = await home.member("sam").do("upload")
    assert reply.link is None
    assert why in reply.text
    assert "inbox" in text(reply)


def test_it_listens_on_loopback_unless_its_address_needs_more():
    addresses = ["", "https://files.example.org/hearthkeep/", "http://localhost:8477", "http://pi.example.org:8477"]
    assert [WebSettings(address=each).interface for each in addresses] == ["127.0.0.1"] * 3 + ["0.0.0.0"]


async def test_setup_tests_the_address(home):
    port, said = free_port(), []
    await home.app.ports.upload_page().open()
    # The second is the running bot's page, which is not the one on this port.
    another = home.bot.settings.web.address
    assert not (await setup.examine(WebSettings(address=another, port=port))).ok
    assert (await setup.examine(home.bot.settings.web)).ok
    answers = iter(["files", f"https://127.0.0.1:{port}", "n", f"http://127.0.0.1:{port}/"])
    values = await setup.walk_through(lambda question: next(answers), said.append, WebSettings(port=port))
    assert values == {"address": f"http://127.0.0.1:{port}", "port": port}
    assert "not an address" in said[1]
    assert "does not lead" in said[2]
    assert "leads to the page" in said[3]
    assert await setup.walk_through(lambda question: "", print, WebSettings(**values)) == {}
    assert await setup.walk_through(lambda question: "none", print, WebSettings(**values)) == {"address": None}
