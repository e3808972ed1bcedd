# shellcheck shell=bash
# Sourced by the scripts that install test peers. Each function does nothing when its work is already done.
set -euo pipefail
PEERS=${PEERS:-$HOME/.cache/hearthkeep-tests}
mkdir -p "$PEERS"

# venv_from FOLDER REQUIREMENTS: a Python environment that holds the pinned packages.
venv_from() {
    cmp -s "$2" "$1/installed.txt" && return
    rm -f "$1/installed.txt"
    [ -x "$1/bin/python" ] || uv venv --quiet --python "${PYTHON:-python3}" "$1"
    uv pip install --quiet --compile-bytecode --python "$1/bin/python" -r "$2"
    cp "$2" "$1/installed.txt"
}

# conda_env FOLDER PACKAGE...: programs from conda-forge, in FOLDER/bin.
conda_env() {
    local folder=$1
    shift
    [ "$(cat "$folder/installed.txt" 2>/dev/null)" = "$*" ] && return
    local conda
    conda=$(command -v micromamba || command -v mamba || command -v conda) || {
        echo "Some tests need $* from conda-forge. For those, install micromamba." >&2
        return 1
    }
    rm -rf "$folder"
    "$conda" create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge "$@"
    echo "$*" >"$folder/installed.txt"
}

# apt_get PACKAGE...: Debian packages. Only in CI, since they change the whole machine.
apt_get() {
    if [ -z "${CI:-}" ]; then
        echo "Some tests need $*. For those, install it with your system's package manager." >&2
        return 1
    fi
    local sudo=
    [ "$(id -u)" = 0 ] || sudo=sudo
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y "$@" >/dev/null
}
