/**
 * Put before a command, to give it a network and processes of its own but the machine's files. A server that the
 * harness does not isolate then still finds no real Ghidra.
 */
export function inPrivateNetwork(setUp = "") {
  const script = `set -e; PATH="$PATH:/usr/sbin:/sbin" ip link set lo up\n${setUp}
    setpriv --ambient-caps=-all --inh-caps=-all "$@"; exit`;
  return [
    ...["unshare", ...(process.getuid() === 0 ? [] : ["--user", "--map-current-user", "--keep-caps"])],
    ...["--net", "--ipc", "--pid", "--fork", "--mount-proc", "--kill-child", "sh", "-c", script, "sh"],
  ];
}
