#!/usr/bin/env bash
source "$(dirname "$0")/lib.sh"
# Root runs the server as nobody, who cannot read root's home.
[ "$(id -u)" != 0 ] || PEERS=/opt/hearthkeep-tests
umask 022
conda_env "$PEERS/postgres" postgresql pgvector
