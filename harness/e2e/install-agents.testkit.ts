import { installAgent, parseAgentChoice } from "../agents/install.ts";

/** Audits are tested in a bare environment, in which npm lacks the settings that it may need to reach its registry. */
export async function setup() {
  await Promise.all(["claude", "codex"].map((name) => installAgent(parseAgentChoice(name), console.error)));
}
