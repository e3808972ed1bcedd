"""Invented share pages and payloads, in each provider's shape."""

import json

ID = "6a1b2c3d-0000-8000-9000-123456789abc"
LINKS = {
    "chatgpt": f"https://chatgpt.com/share/{ID}",
    "claude": f"https://claude.ai/share/{ID}",
    "gemini": "https://gemini.google.com/share/0123456789ab",
    "grok": f"https://grok.com/share/bGVnYWN5%3D%3D_{ID}",
}
TITLE = "Sourdough <timing> & heat"
ANSWER = r"""Keep it **warm**. The rate is \(r = r_0 \cdot 2^{\Delta T / 8}\), and flour costs $3 or $4.

| Kitchen | Hours |
|---|--:|
| 18 °C | 12 |
| 26 °C | 6 |

\[
t_1
= t_0 / r
\]

```python
def hours(celsius):
    return 12 / 2 ** ((celsius - 18) / 8)
```"""
CHAT = [
    ("User", "I live in Porto. How long should my dough rise?"),
    ("Assistant", ANSWER),
    ("User", "I am allergic to walnuts. 谢谢!"),
    ("Assistant", "Then use sunflower seeds."),
]


def message(role, *parts, kind="text", metadata=None, **more):
    content = {"content_type": kind, "parts": list(parts)}
    return {
        "author": {"role": role},
        "create_time": 1_760_000_000.5,
        "content": content,
        "metadata": metadata or {},
    } | more


def chatgpt_data(messages=None, title=TITLE):
    messages = [message(role.lower(), text) for role, text in CHAT] if messages is None else messages
    nodes = [{"id": "n0"}, *({"id": f"n{n + 1}", "parent": f"n{n}", "message": m} for n, m in enumerate(messages))]
    return {
        "title": title,
        "conversation_id": ID,
        "is_public": True,
        "current_node": nodes[-1]["id"],
        "mapping": {node["id"]: node for node in nodes},
        "linear_conversation": nodes,
    }


def table_of(value):
    table = []

    def add(each):
        if each is None:
            return -5
        place = len(table)
        table.append(each)
        if isinstance(each, dict):
            table[place] = {f"_{add(key)}": add(item) for key, item in each.items()}
        elif isinstance(each, list):
            table[place] = [add(item) for item in each]
        return place

    add(value)
    return table


def streamed(table):
    text = json.dumps(table) + "\nP3:[{}]\n"
    chunks = (json.dumps(chunk).replace("<", "\\u003c") for chunk in (text[:40], text[40:]))
    scripts = "".join(
        f"<script>window.__reactRouterContext.streamController.enqueue({chunk});</script>" for chunk in chunks
    )
    return f"<!doctype html><title>ChatGPT</title><button>Log in</button><p>ip 203.0.113.7</p>{scripts}"


def chatgpt_page(data=None, route=None):
    route = route or {"serverResponse": {"type": "data", "data": data or chatgpt_data()}}
    return streamed(table_of({"loaderData": {"root": {}, "routes/share.$shareId.($action)": route}}))


def claude_data(messages=None):
    messages = messages or [
        {
            "sender": "human" if role == "User" else "assistant",
            "index": n,
            "text": "",
            "content": [{"type": "text", "text": text}],
        }
        for n, (role, text) in enumerate(CHAT)
    ]
    return {"uuid": ID, "snapshot_name": TITLE, "chat_messages": messages}


def gemini_data(chat=CHAT):
    exchanges = [
        [
            ["c_1", "r_1"],
            None,
            [[prompt]],
            [[["rc_0", ["Not chosen"]], ["rc_1", [answer]]], None, None, "rc_1"],
            [1_760_000_000, 0],
        ]
        for (_, prompt), (_, answer) in zip(chat[::2], chat[1::2], strict=True)
    ]
    return [[None, exchanges, [True, TITLE], "0123456789ab"]]


def enveloped(payload):
    return ")]}'\n\n99\n" + json.dumps([["wrb.fr", "ujx1Bf", payload and json.dumps(payload)]]) + '\n9\n[["di",1]]\n'


def grok_data(responses=None):
    usual = [{"sender": "human" if role == "User" else "ASSISTANT", "message": text} for role, text in CHAT]
    return {"conversation": {"title": TITLE}, "isPublic": True, "responses": usual if responses is None else responses}


PAYLOADS = {
    "chatgpt": json.dumps(chatgpt_data()),
    "claude": json.dumps(claude_data()),
    "gemini": enveloped(gemini_data()),
    "grok": json.dumps(grok_data()),
}


def said(share):
    return [(turn.role, turn.text) for turn in share.turns]
