#!/usr/bin/env bash
# Serves SmolLM2-1.7B-Instruct as "smollm2" on 127.0.0.1:11534, on one thread, until it is stopped. It needs 7 GB of disk.
# Ollama's llama.cpp uses the processor's vector instructions. That of the tests does not, and is several times slower.
peers=$(dirname "$0")/../peers
source "$peers/lib.sh"
conda_env "$PEERS/ollama" 'ollama=0.24.0=cpu*'
if [ ! -f "$PEERS/smollm2-1.7b.gguf" ]; then
    venv_from "$PEERS/llama-convert" "$peers/llama.txt"
    "$PEERS/llama-convert/bin/python" "$peers/llama_gguf.py" "$PEERS/smollm2-1.7b.gguf" HuggingFaceTB/SmolLM2-1.7B-Instruct
fi
cd "$PEERS/ollama" || exit
cat >Modelfile <<'END'
FROM ../smollm2-1.7b.gguf
PARAMETER num_thread 1
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
END
export HOME=$PWD OLLAMA_HOST=127.0.0.1:11534 OLLAMA_NO_CLOUD=1 OLLAMA_KEEP_ALIVE=1h
bin/ollama serve &
trap 'kill $!' EXIT
until bin/ollama list >/dev/null 2>&1; do
    kill -0 $!
    sleep 1
done
bin/ollama show smollm2 >/dev/null 2>&1 || bin/ollama create smollm2
wait
