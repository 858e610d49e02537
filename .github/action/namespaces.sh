#!/usr/bin/env bash
# Allows the sandbox's namespaces, which on Ubuntu 24.04 AppArmor keeps from a user.
# Then runs its arguments, if any, and fails if they say that there are still none.
set -euo pipefail
setting=kernel.apparmor_restrict_unprivileged_userns

# A merge starts no server, and these options ask for no sandbox.
if [ -n "${INPUT_MERGE:-}" ] || [[ " ${INPUT_OPTIONS:-} " =~ [[:space:]]--(no-namespaces|url)[[:space:]=] ]]; then exit 0; fi

# GitHub's machine is thrown away after the job. Anyone else's is not this action's to change.
if [ "$(PATH="$PATH:/usr/sbin" sysctl -n "$setting" 2>/dev/null)" = 1 ] && [ "${RUNNER_ENVIRONMENT:-}" = github-hosted ]; then
  sudo -n sysctl -w "$setting=0" || echo "Could not set $setting=0."
fi

if ! report=$("$@"); then
  echo "::error title=ghidra-harness::$(sed -n 's/^problem  *namespaces  *//p' <<<"$report")"
  exit 2
fi
