"""The guard, against servers on loopback. Nothing is intercepted here: the provider's names resolve to our own."""

import asyncio
import ssl
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
import pytest_asyncio
from aiohttp import web
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from playwright.async_api import Browser

from adapters.shares.pages import BrowserPages
from adapters.shares.settings import ShareSettings
from skills.core.errors import Blocked
from skills.share.links import share_link
from tests.shares.invented import CHAT, LINKS, PAYLOADS, said
from tests.shares.sites import offline_chromium

pytestmark = pytest.mark.asyncio(loop_scope="module")

# Each way out is tried and has settled before the page asks for its data.
WAYS_OUT = """<!doctype html><link rel=preconnect href="http://HOME"><link rel=stylesheet href="https://HOME/style">
<iframe src="https://HOME/frame"></iframe><script src="https://HOME/script"></script><script>
const settled = make => new Promise(done => { const it = make(); it.onerror = it.onclose = it.onmessage = done; });
const inWorker = `fetch("https://HOME/worker").finally(() => postMessage(1))`;
window.open("http://HOME/popup");
navigator.sendBeacon("https://HOME/beacon");
const call = new RTCPeerConnection({iceServers: [{urls: "stun:HOME"}]});
call.createDataChannel("");
call.setLocalDescription();
Promise.allSettled([
  ...["http://HOME/", "https://HOME/", "https://localhost:PORT/", "https://gemini.google.com:PORT/", "/bounce",
      "https://elsewhere.test/", "https://gemini.google.com.elsewhere.test/", "https://claude.ai/"]
    .map(url => fetch(url, {mode: "no-cors"})),
  settled(() => new WebSocket("ws://HOME/")),
  settled(() => new WebSocket("wss://HOME/")),
  settled(() => new Worker(URL.createObjectURL(new Blob([inWorker])))),
  navigator.serviceWorker.register("/service.js").then(() => navigator.serviceWorker.ready),
  new Promise(done => setTimeout(done, 500)),
]).then(() => fetch("/tried"));
</script>"""


def certificate(folder):
    key, name, now = (
        ec.generate_private_key(ec.SECP256R1()),
        x509.Name.from_rfc4514_string("CN=test"),
        datetime.now(UTC),
    )
    signed = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(1)).sign(
        key, hashes.SHA256()
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (folder / "site.pem").write_bytes(private + signed.public_bytes(pem))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "site.pem")
    return context


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guard")
    it = SimpleNamespace(reached=[], hosts=set(), redirect=None, page="", tried=asyncio.Event())

    class Home(asyncio.Protocol):
        """Stands for a device on the home network, which should never hear a thing."""

        def connection_made(self, transport):
            if transport.get_extra_info("peername"):
                it.reached.append("tcp")
                transport.close()

        def datagram_received(self, data, address):
            it.reached.append("udp")

    loop = asyncio.get_running_loop()
    home = await loop.create_server(Home, "127.0.0.1", 0)
    it.port = home.sockets[0].getsockname()[1]
    it.home = f"127.0.0.1:{it.port}"
    udp, _ = await loop.create_datagram_endpoint(Home, local_addr=("127.0.0.1", it.port))

    async def site(request):
        it.hosts.add(request.host)
        if request.host == "share.gemini.google":
            raise web.HTTPMovedPermanently(it.redirect)
        if request.path == "/bounce":
            raise web.HTTPFound(f"https://{it.home}/")
        if request.path == "/tried":
            it.tried.set()
        if request.path == "/service.js":
            script = f"oninstall = event => event.waitUntil(fetch('https://{it.home}/').catch(() => 0))"
            return web.Response(text=script, content_type="text/javascript")
        if "batchexecute" in request.path:
            await it.tried.wait()
            return web.Response(text=PAYLOADS["gemini"])
        return web.Response(text=it.page, content_type="text/html")

    runner = web.ServerRunner(web.Server(site), shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=certificate(folder)).start()
    rules = f"MAP *:443 127.0.0.1:{runner.addresses[0][1]}, MAP *:{it.port} {it.home}, "
    # Chromium's own protection of local addresses is off, so that only the guard stands in the way.
    switches = "--ignore-certificate-errors", "--allow-running-insecure-content", "--disable-web-security"
    it.pages = BrowserPages(ShareSettings(browser=offline_chromium(folder, *switches, rules=rules), time_limit=90))
    yield it
    await it.pages.close()
    await runner.cleanup()
    home.close()
    udp.close()


@pytest.fixture
def lan(running, monkeypatch):
    # Service workers are switched off in use. Here they run, to show that the guard would hold them as well.
    new_context = Browser.new_context
    monkeypatch.setattr(
        Browser, "new_context", lambda it, **given: new_context(it, **given | {"service_workers": "allow"})
    )
    monkeypatch.setattr("adapters.shares.visit._OWN_CALL_SECONDS", 0)
    running.reached.clear()
    running.hosts.clear()
    running.page = "<script>fetch('/tried')</script>"
    running.tried.clear()
    return running


async def test_a_short_link_is_followed_to_its_share(lan):
    lan.redirect = LINKS["gemini"] + "?from=short"
    share = await lan.pages.fetch(share_link("https://share.gemini.google/AbCdEf12"))
    assert (said(share), share.link.url) == (CHAT, LINKS["gemini"])


@pytest.mark.parametrize("target", ["http://{}/admin", "https://{}/", "https://elsewhere.test/", LINKS["claude"]])
async def test_a_redirect_to_another_host_is_not_followed(lan, target):
    lan.redirect = target.format(lan.home)
    with pytest.raises(Blocked) as caught:
        await lan.pages.fetch(share_link("https://share.gemini.google/AbCdEf12"))
    assert (caught.value.kind, lan.reached, lan.hosts) == ("led_away", [], {"share.gemini.google"})


async def test_a_page_reaches_nothing_but_its_provider(lan):
    lan.page = WAYS_OUT.replace("HOME", lan.home).replace("PORT", str(lan.port))
    assert said(await lan.pages.fetch(share_link(LINKS["gemini"]))) == CHAT
    assert (lan.reached, lan.hosts) == ([], {"gemini.google.com"})


async def test_the_same_page_does_get_through_once_those_hosts_are_allowed(lan, monkeypatch):
    lan.page = WAYS_OUT.replace("HOME", lan.home).replace("PORT", str(lan.port))
    monkeypatch.setattr(
        "adapters.shares.guard.Guard.allowing", lambda *_: {"server": "http://" + lan.home, "bypass": "<loopback>,*"}
    )
    await lan.pages.fetch(share_link(LINKS["gemini"]))
    assert "tcp" in lan.reached
    assert "elsewhere.test" in lan.hosts
