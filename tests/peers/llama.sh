#!/usr/bin/env bash
# A real llama.cpp server, and a chat model small enough for two cores.
here=$(dirname "$0")
source "$here/lib.sh"
conda_env "$PEERS/llama" 'llama.cpp=9222=cpu*'
if [ ! -f "$PEERS/smollm2.gguf" ]; then
    venv_from "$PEERS/llama-convert" "$here/llama.txt"
    "$PEERS/llama-convert/bin/python" "$here/llama_gguf.py" "$PEERS/smollm2.gguf"
fi
