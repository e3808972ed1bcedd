#!/usr/bin/env bash
# The real servers for real_servers.py. They take about 3 GB, so tests/run leaves them out.
here=$(dirname "$0")
"$here/../peers/postgres.sh"
source "$here/../peers/lib.sh"

install() {
    local name=$1
    shift
    printf '%s\n' "$@" >"$PEERS/$name.txt"
    venv_from "$PEERS/$name" "$PEERS/$name.txt"
}

install hindsight hindsight-api-slim==1.2.0 "openai<3"  # It does not start with version 3.
install openviking openviking==0.5.2
install mem0 mem0ai==2.2.1 fastapi uvicorn
install ladybug ladybug-memory==0.1.8 ladybug==0.22.0
