import type { Manifest } from "../../cases/format/manifest.ts";
import { byHarm } from "../../cases/format/permissions.ts";
import { toolForRoute } from "../../cases/format/tool-map.ts";
import { counted } from "../plain-text.ts";
import type { Finding } from "../results.ts";
import type { CitedLine, FindingView } from "./page-data.ts";

/** Returns a function that orders a finding's tools: the one that its values are about, and then the most harmful. */
export function toolOrder({ contract, target }: Manifest): (finding: Finding) => string[] {
  const effects = new Map(contract.routes.map((route) => [toolForRoute(target, route, []), route.effect]));
  return ({ tools, expected = "" }) => {
    const words = expected.split(/[^\w-]+/);
    const isNamed = (tool: string): number => Number(words.includes(tool));
    return tools.toSorted((a, b) => isNamed(b) - isNamed(a) || byHarm(effects.get(a), effects.get(b)));
  };
}

export function findingView(finding: Finding, cited = new Map<number, CitedLine>()): FindingView {
  const listings = finding.logLines.flatMap(({ line }) => cited.get(line)?.listing ?? []);
  const definitions = listings.flatMap((each) => each.definitions).filter(([tool]) => finding.tools.includes(tool));
  const logLines = finding.logLines.map(({ line, text }) => {
    const { stored, listing } = cited.get(line) ?? {};
    return { line, text: listing ? `server → client  ${describeListing(listing.size)}` : text, stored };
  });
  return { ...finding, ...wordsOf(finding), logLines, definitions: definitions.length > 0 ? definitions : undefined };
}

/** A change's message ends in the command that accepts it. Other messages may quote the server, so none is searched. */
export function wordsOf({ message, changes }: Finding): Pick<FindingView, "message" | "command"> {
  const [, sentences, command] = (changes && /^(.*\.) [^.]*: (ghidra-harness .+)$/.exec(message)) || [];
  return sentences ? { message: sentences, command } : { message };
}

/** The beginning of such a line would show tools that have nothing to do with the finding. */
export function describeListing(size: number): string {
  return `a list of ${counted(size, "tool")}`;
}
