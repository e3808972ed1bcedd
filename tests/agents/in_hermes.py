"""Run by Hermes's own Python, on the home in HERMES_HOME: calls one function here, and writes its answer as JSON."""

import json
import os
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def _store():
    from tools.memory_tool import MemoryStore

    store = MemoryStore()
    store.load_from_disk()
    return store


def memory(*changes):
    """Each change is a method of Hermes's store, and its arguments."""
    store = _store()
    results = [getattr(store, name)(*arguments)["success"] for name, *arguments in changes]
    store = _store()
    prompt = "\n".join(store.format_for_system_prompt(each) or "" for each in ("user", "memory"))
    return {"results": results, "user": store.user_entries, "memory": store.memory_entries, "prompt": prompt}


def hold_lock(signal):
    """Adds an entry to what it read before a pause, so a writer that ignored the lock would lose its own."""
    store, path = _store(), Path(os.environ["HERMES_HOME"], "memories", "USER.md")
    with store._file_lock(path):
        entries = store._read_file(path)
        Path(signal).touch()
        time.sleep(1)
        store._write_file(path, [*entries, "Written under the lock"])


def tools(*calls):
    """Each call is a tool's name and its arguments, as a model would give them. Returns the ids of what was held."""
    from tools.memory_tool import memory_tool
    from tools.skill_manager_tool import skill_manage

    def call(name, values):
        return json.loads(memory_tool(**values, store=_store()) if name == "memory" else skill_manage(**values))

    return [call(*each)["pending_id"] for each in calls]


def slash(*lines):
    """Hermes's own commands, such as "memory approve ID"."""
    from hermes_cli.write_approval_commands import handle_pending_subcommand

    return [handle_pending_subcommand(kind, rest, memory_store=_store()) for kind, *rest in map(str.split, lines)]


def scan(texts):
    from tools.threat_patterns import scan_for_threats

    return [bool(scan_for_threats(each, "strict")) for each in texts]


def skills(use=()):
    from agent.skill_preprocessing import preprocess_skill_content
    from tools import skill_manager_tool as writer
    from tools.skill_usage import bump_use
    from tools.skills_tool import skill_view, skills_list

    for name in use:
        bump_use(name)
    found = {}
    for each in json.loads(skills_list())["skills"]:
        text = json.loads(skill_view(each["name"]))["content"]
        checks = (
            writer._validate_name(each["name"]),
            writer._validate_frontmatter(text),
            writer._validate_content_size(text),
            preprocess_skill_content(text, None, "a session", {"inline_shell": True}) != text and "It is expanded.",
        )
        found[each["name"]] = {"description": each["description"], "text": text, "errors": [c for c in checks if c]}
    return found


def talk(*sessions):
    from hermes_state import SessionDB

    database = SessionDB()
    for key, source, about, said in sessions:
        database.create_session(key, source, **about)
        for role, text, *when in said:
            database.append_message(key, role, text, **({"timestamp": when[0]} if when else {}))
    database.close()


def prefetch(query, *speakers):
    """What goes in the system prompt and before the turn for each speaker, by the path that Hermes's agent takes."""
    from agent.memory_manager import MemoryManager
    from hermes_cli.config import load_config
    from plugins.memory import load_memory_provider

    answers = []
    for speaker in speakers:
        provider = load_memory_provider(load_config()["memory"]["provider"])
        # On a busy machine, the usual few seconds would make these tests a matter of luck.
        type(provider).prefetch.__globals__["SECONDS"] = 120
        manager = MemoryManager(external_prefetch_timeout=120)
        assert provider.is_available()
        manager.add_provider(provider)
        manager.initialize_all("session", **{"agent_context": "primary"} | speaker)
        answers.append(f"{manager.build_system_prompt()}\n{manager.prefetch_all(query)}".strip())
        manager.sync_all(query, answers[-1])
        manager.on_session_end([{"role": "user", "content": answers[-1]}])
        manager.shutdown_all()
    return answers


def converse(speaker, port, *conversations):
    """Hermes's whole agent, made afresh for each turn as its gateway does, on a model that only takes notes.

    Returns the messages that the model got in each turn. `port` is Hearthkeep's.
    """
    sent = []

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if not asked.get("stream"):
                return self.send_error(404)
            sent.append(asked["messages"])
            choice = {"index": 0, "delta": {"role": "assistant", "content": "Noted."}, "finish_reason": "stop"}
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            return self.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\ndata: [DONE]\n\n".encode())

    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()

    def stay_here(event, values):
        """Hermes would look up its model in catalogues on the web."""
        address = values[:2] if event == "socket.getaddrinfo" else values[1] if event == "socket.connect" else None
        if address and address not in (("127.0.0.1", port), server.server_address):
            raise OSError("The test has no network.")

    sys.addaudithook(stay_here)
    from agent import memory_manager
    from hermes_state import SessionDB
    from plugins.memory import load_memory_provider
    from run_agent import AIAgent

    # On a busy machine, the usual few seconds would make this a matter of luck.
    memory_manager._EXTERNAL_PREFETCH_TIMEOUT_S = 120
    type(load_memory_provider("hearthkeep")).prefetch.__globals__["SECONDS"] = 120
    model = {"base_url": f"http://127.0.0.1:{server.server_port}/v1", "api_key": "none", "model": "notes"}
    database = SessionDB()
    for number, turns in enumerate(conversations):
        history = []
        for turn in turns:
            session = {"session_id": f"session-{number}", "session_db": database}
            agent = AIAgent(
                **model, **session, **speaker, enabled_toolsets=[], quiet_mode=True, skip_context_files=True
            )
            history = agent.run_conversation(turn, conversation_history=history)["messages"]
    return sent


def late(query, speaker):
    """The system prompt's block while Hearthkeep cannot be reached, and two turns once it can."""
    from plugins.memory import load_memory_provider

    provider = load_memory_provider("hearthkeep")
    provider.initialize("session", **speaker)
    plugin = type(provider).prefetch.__globals__
    plugin["SECONDS"], settings = 120, plugin["SETTINGS"].read_text()
    plugin["SETTINGS"].write_text(json.dumps({"command": ["false"], "environment": {}, "tokens": 400}))
    block = provider.system_prompt_block()
    plugin["SETTINGS"].write_text(settings)
    return [block, provider.prefetch(query), provider.prefetch(query)]


def mcp(*calls):
    from tools.mcp_tool import discover_mcp_tools, shutdown_mcp_servers
    from tools.registry import registry

    try:
        names = discover_mcp_tools()
        answers = [json.loads(registry.dispatch(f"mcp__hearthkeep__{name}", values)) for name, values in calls]
    finally:
        shutdown_mcp_servers()
    return {"tools": names, "answers": answers}


if __name__ == "__main__":
    function, *arguments = json.load(sys.stdin)
    Path(sys.argv[1]).write_text(json.dumps(globals()[function](*arguments)))
