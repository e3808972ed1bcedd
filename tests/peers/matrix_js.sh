#!/usr/bin/env bash
# matrix-js-sdk, on which Element Web is built, and a Node.js new enough for it.
source "$(dirname "$0")/lib.sh"
pins=$(dirname "$0")/matrix_js.json
folder=$PEERS/matrix-js
cmp -s "$pins" "$folder/installed.txt" && exit
if ! command -v npm >/dev/null; then
    echo "Some tests need matrix-js-sdk. For those, install npm." >&2
    exit 1
fi
rm -rf "$folder"
mkdir "$folder"
cp "$pins" "$folder/package.json"
(cd "$folder" && npm install --loglevel error --no-audit --no-fund --no-package-lock)
ln -s node_modules/.bin "$folder/bin"
"$folder/bin/node" --version >/dev/null
cp "$pins" "$folder/installed.txt"
