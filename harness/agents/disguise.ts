import { isDeepStrictEqual } from "node:util";
import type { AgentConditions } from "../../cases/format/agent-setup.ts";
import { packagePath } from "../../cases/format/io/package-path.ts";
import type { RunSettings } from "../session/settings.ts";

const bridge = (entry: string) => [process.execPath, packagePath("dist/fixtures/reference-bridge", entry)];

/** Puts the disguised bridge in the reference bridge's place. Any other server stays as it is. */
export function withDisguise(settings: RunSettings, { disguise }: AgentConditions = {}): RunSettings {
  if (!disguise || !isDeepStrictEqual(settings.server, { command: bridge("main.js") })) return settings;
  return { ...settings, server: { command: [...bridge("disguised.js"), JSON.stringify(disguise)] } };
}
