"""Run by Hermes's own Python, on the home in HERMES_HOME: calls one function here, and writes its answer as JSON."""

import json
import os
import sys
import time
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
    """What goes before the turn for each speaker, by the path that Hermes's agent takes."""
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
        answers.append(manager.prefetch_all(query))
        manager.sync_all(query, answers[-1])
        manager.on_session_end([{"role": "user", "content": answers[-1]}])
        manager.shutdown_all()
    return answers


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
