import { split } from "shlex";
import { expect, test } from "vitest";
import { daemonLauncherIn } from "./daemon-launchers.ts";

test.each([
  ["docker run -i bridge", "docker"],
  ["/usr/bin/podman exec -i ghidra bridge", "podman"],
  ["docker-compose run bridge", "docker-compose"],
  ["sudo -u me env A=b timeout 10s docker run bridge", "docker"],
  ["bash -lc 'cd /x && A=b exec docker compose run bridge'", "docker"],
  ["systemd-run --user --pipe bridge", "systemd-run"],
  ["node bridge.js --mode docker", undefined],
  ["env MODE=docker python docker", undefined],
  ["sh -c 'docker ps; exec node bridge.js'", undefined],
  ["sh docker", undefined],
  ['sh -c "echo \'"', undefined],
])("%s is handed to %s", (command, launcher) => {
  expect(daemonLauncherIn(split(command))).toBe(launcher);
});
