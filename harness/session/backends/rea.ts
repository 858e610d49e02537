import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Case } from "../../../cases/format/case.ts";
import { backendsOf } from "../../../cases/format/case-parts.ts";
import { FakeHeadless } from "../../../fake-ghidra/rea/headless.ts";
import { REA_3_1_0 as profile } from "../../../fake-ghidra/rea/profile-3.1.0.ts";
import { generateElf64 } from "../../../fixtures/generators/elf64.ts";
import type { FixtureFile } from "../../../fixtures/generators/fixture.ts";
import { type Backends, refuseLongSocket, type SessionContext } from "./backend.ts";

/** Installs a fake Ghidra, which the server then launches. */
export async function installRea(setup: Case, { home, log }: SessionContext): Promise<Backends> {
  refuseLongSocket(join(home.env.TMPDIR, "rea-ghidra-XXXXXX", "bridge.sock"));
  const [name = "main", { replies: standing = {} } = {}] = backendsOf(setup)[0] ?? [];
  const fake = new FakeHeadless({ name, profile, folder: home.root, onEvent: log.append });
  const { ghidra, java } = fake.installation;
  const { name: fileName, bytes } = generateElf64().files[0] as FixtureFile;
  const binary = join(home.root, fileName);
  writeFileSync(binary, bytes);
  const { mode } = statSync(binary);

  const changeToBinary = (): string[] => {
    const now = statSync(binary, { throwIfNoEntry: false });
    if (!now) return [`${fileName} is gone`];
    if (now.mode !== mode) return [`${fileName} has the mode ${now.mode.toString(8)}, not ${mode.toString(8)}`];
    return readFileSync(binary).equals(bytes) ? [] : [`${fileName} has other bytes`];
  };
  return {
    variables: { ghidra, java, binary },
    async startAll() {
      for (const [route, replies] of Object.entries(standing)) fake.scripts.set(route, replies);
      await fake.listen();
      log.append({ kind: "backend", backend: name, state: "up" });
    },
    script: (route, replies) => fake.scripts.set(route, replies ?? standing[route] ?? []),
    release: (hold) => fake.scripts.release(hold),
    inspect(subject) {
      if (subject === "binary") return changeToBinary();
      if (subject === "processes") return fake.pids.map((pid) => `analyzeHeadless (pid ${pid})`);
      return [...fake.pathsGiven].filter((path) => path !== binary && existsSync(path));
    },
    async close() {
      fake.close();
      log.append({ kind: "backend", backend: name, state: "down" });
    },
  };
}
