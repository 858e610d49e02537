#!/usr/bin/env bash
# Allows the upload if every run in the folder says that it saw only fakes and the fixture, or if the user does.
set -euo pipefail
[ -d "$INPUT_OUT" ] || exit 0

if [ "$INPUT_UPLOAD_PROGRAM_DATA" != true ]; then
  mapfile -d '' manifests < <(find "$(realpath -- "$INPUT_OUT")" -name run.json -print0)
  [ "${#manifests[@]}" -gt 0 ] || exit 0
  made_up='process.exit(process.argv.slice(1).every((file) => require(file).madeUp === true) ? 0 : 1)'
  if ! node -e "$made_up" "${manifests[@]}" 2>/dev/null; then
    echo "::notice title=ghidra-harness::Nothing is uploaded, since the logs may hold your own programs. To allow that, set upload-program-data to true."
    exit 0
  fi
fi
echo allowed=true >>"$GITHUB_OUTPUT"
