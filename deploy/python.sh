# shellcheck shell=bash
# Sourced by deploy/run and tests/run, from the top of the checkout.

find_python() {
    local name
    for name in "${PYTHON:-python3}" python3.13 python3.12 python3.11; do
        if "$name" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$name"
            return
        fi
    done
    echo "Hearthkeep needs Python 3.11 or newer. Install it, or name it in PYTHON." >&2
    return 1
}

# install_into FOLDER REQUIREMENTS: an environment with the pinned packages and this checkout. Quick when up to date.
install_into() {
    install_packages "$@"
    # pip does not compile a checkout. Where Python may not write bytecode, every command would do so anew.
    # A read-only checkout only starts more slowly.
    "$1/bin/python" -m compileall -qq bot adapters skills store || true
}

install_packages() {
    local wanted python
    wanted=$(pwd; cat "$2" pyproject.toml)
    [ "$(cat "$1/installed.txt" 2>/dev/null)" = "$wanted" ] && return
    echo "Installing into $1. This takes a minute or two, once." >&2
    if [ ! -x "$1/bin/pip" ]; then
        python=$(find_python)
        "$python" -m venv "$1" || {
            echo "Python's venv module is missing. On Debian or Ubuntu: sudo apt install python3-venv" >&2
            return 1
        }
    fi
    "$1/bin/python" -m pip install --quiet --disable-pip-version-check --no-deps -r "$2" --editable . >&2
    echo "$wanted" >"$1/installed.txt"
}
