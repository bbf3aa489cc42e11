#!/usr/bin/env bash
# Usage: installed.sh CMAKE BUILD JAVA
# The code of docs/java.md is the example's, and the page's command prints what the page says in an
# installation that has been moved.
set -euo pipefail
cmake=$1 build=$2 java=$3
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
"$cmake" --install "$build" --prefix "$folder/first" >/dev/null
mv "$folder/first" "$folder/moved here"
cd "$folder/moved here"

page=share/doc/halograph/docs/java.md
example=$(tr -d ' \n' <share/doc/halograph/docs/examples/Game.java)
mapfile -t blocks < <(awk '/^```java/ { on = 1; next } /^```/ && on { on = 0; print "" }
    on { gsub(/ /, ""); printf "%s", $0 }' "$page")
((${#blocks[@]} > 0))
for block in "${blocks[@]}"; do
    [[ $example == *"$block"* ]] || { echo "Game.java lacks $block"; exit 1; }
done

read -ra arguments < <(sed -n 's/^    java //p' "$page")
printed=$("$java" "${arguments[@]}")
echo "$printed"
grep -qF "prints \`$printed\`" "$page"
