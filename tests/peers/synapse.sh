#!/usr/bin/env bash
# Synapse is under the AGPL, so it is only ever a separate process in an environment of its own.
source "$(dirname "$0")/lib.sh"
venv_from "$PEERS/synapse" "$(dirname "$0")/synapse.txt"
