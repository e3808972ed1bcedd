#!/usr/bin/env bash
# Honcho's and Supermemory's own clients, whose requests ours are compared with.
source "$(dirname "$0")/lib.sh"
venv_from "$PEERS/sdks" "$(dirname "$0")/vendor_sdks.txt"
