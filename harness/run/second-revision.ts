import { STATELESS_VERSION } from "../../cases/format/mcp.ts";
import type { JudgedSession } from "../judge/session.ts";
import { inNewerRevision } from "../plan/revisions.ts";
import type { Play } from "./execute.ts";
import type { PreparedRun } from "./prepare.ts";

/** Repeats cases in MCP 2026-07-28, if the run has shown that they used an older revision than agents would. */
export async function playNewerRevision(
  judged: JudgedSession[],
  { manifest, settings, variants, planMore }: PreparedRun,
  play: Play,
  say: (line: string) => void,
): Promise<JudgedSession[]> {
  const shown = judged.flatMap(({ newerRevision }) => newerRevision ?? []);
  const has = (wanted: string, on: string): boolean =>
    shown.some(({ how, transport }) => how === wanted && transport === on);
  const left = variants.filter(({ transport }) => has("offered", transport) && !has("forced", transport));
  const planned = new Set(variants.map(({ testCase }) => testCase.id));
  // What was skipped has been reported under its plain id.
  const { sessions } = planMore(inNewerRevision(left).filter(({ testCase }) => !planned.has(testCase.id)));
  if (sessions.length === 0) return [];
  const speaks = `The server also speaks MCP ${STATELESS_VERSION}`;
  if (manifest.live || settings.reach === "writes" || settings.reach === "deletions") {
    say(`${speaks}. Its calls may change a real program, so they are not repeated in that revision.`);
    return [];
  }
  say(`${speaks}, so its calls are repeated in that revision.`);
  return play(sessions);
}
