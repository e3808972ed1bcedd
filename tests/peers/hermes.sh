#!/usr/bin/env bash
# Hermes pins every package exactly, so it gets an environment of its own.
source "$(dirname "$0")/lib.sh"
venv_from "$PEERS/hermes" "$(dirname "$0")/hermes.txt"
