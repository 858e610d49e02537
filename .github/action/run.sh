#!/usr/bin/env bash
# Turns the action's inputs into one command, and ends with its status.
set -euo pipefail

refuse() {
  echo "::error title=ghidra-harness::$1"
  exit 2
}

# Adds the words of an input to the command. xargs knows quotes, and neither expands nor runs anything in them.
add_words() {
  local words=$RUNNER_TEMP/ghidra-harness-words
  xargs --no-run-if-empty printf '%s\0' <<<"$2" >"$words" || refuse "The input $1 has a quote that is not closed."
  mapfile -d '' -O "${#command[@]}" command <"$words"
}

if [ -n "$INPUT_MERGE" ]; then
  [ -z "$INPUT_SERVER$INPUT_OPTIONS$INPUT_SHARD" ] || refuse "A merge runs nothing. Leave out server, options and shard."
  command=(report --out "$INPUT_OUT" --)
  shopt -s nullglob
  # A download that finds one artifact gives it no folder of its own.
  for manifest in "$INPUT_MERGE"/run.json "$INPUT_MERGE"/*/run.json; do
    if [ -f "$manifest" ]; then command+=("${manifest%/run.json}"); fi
  done
  [ "${command[-1]}" != -- ] || refuse "The folder that merge names holds no shard. Download the shards' artifacts into it."
else
  # An expression that came out empty must not fall back on the server of a config file.
  [[ $INPUT_SERVER =~ [^[:space:]] ]] || refuse "Give the input server: the command that starts your server, or default."
  command=(run --out "$INPUT_OUT")
  if [ -n "$INPUT_SHARD" ]; then
    [[ $INPUT_SHARD =~ ^([0-9]+)/([0-9]+)$ ]] || refuse "Write the input shard as in 2/4."
    echo "suffix=-shard-${BASH_REMATCH[1]}-of-${BASH_REMATCH[2]}" >>"$GITHUB_OUTPUT"
    command+=(--shard "$INPUT_SHARD")
  fi
  add_words options "$INPUT_OPTIONS"
  if [ "$INPUT_SERVER" != default ]; then
    command+=(--)
    add_words server "$INPUT_SERVER"
  fi
fi

echo started=true >>"$GITHUB_OUTPUT"
exec ghidra-harness "${command[@]}"
