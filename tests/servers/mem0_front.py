"""mem0's real library behind its server's routes. The server itself is not a package. Run in mem0's environment."""

import sys

import uvicorn
from fastapi import Body, FastAPI
from mem0 import Memory

port, models, folder = sys.argv[1:]
model = {"api_key": "none", "openai_base_url": f"{models}/v1"}
memory = Memory.from_config(
    {
        "vector_store": {"provider": "qdrant", "config": {"path": f"{folder}/qdrant", "embedding_model_dims": 384}},
        "llm": {"provider": "openai", "config": model},
        "embedder": {"provider": "openai", "config": model | {"embedding_dims": 384}},
        "history_db_path": f"{folder}/history.db",
    }
)
app = FastAPI()
BODY = Body()


@app.post("/memories")
async def add(body: dict = BODY):
    return memory.add(**body)


@app.get("/memories")
async def listed(user_id: str, top_k: int = 20):
    return memory.get_all(filters={"user_id": user_id}, top_k=top_k)


@app.get("/memories/{key}")
async def one(key: str):
    return memory.get(key)


@app.delete("/memories/{key}")
async def delete(key: str):
    return memory.delete(key)


@app.post("/search")
async def search(body: dict = BODY):
    return memory.search(**body)


uvicorn.run(app, host="127.0.0.1", port=int(port))
