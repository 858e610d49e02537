// Reads from the classes that listen how each of the plugin's servers treats a request.

import { basename } from "node:path";
import type { ServerRules } from "../../../cases/format/contract.ts";
import type { Profile } from "../../../cases/format/vocabulary.ts";
import type { Source } from "../../contract/files.ts";
import { RECORDED_RULES } from "../rules/servers.ts";

/** Undefined if no class serves the schema. A server that the source lacks keeps the recorded rules. */
export function serverRulesIn(java: Source[]): Record<Profile, ServerRules> | undefined {
  const serving = java.filter(({ text }) => text.includes('"/mcp/schema"'));
  const onTcp = serving.filter(({ text }) => /\bHttpServer\s*\.create\(/.test(text));
  const socket = serving.find(({ text }) => /\bnew\s+UdsHttpServer\(/.test(text));
  const gui = onTcp.find(({ file }) => !/headless/i.test(basename(file)));
  const headless = onTcp.find(({ file }) => /headless/i.test(basename(file))) ?? (gui === socket ? gui : undefined);
  if (!gui && !socket && !headless) return undefined;

  const rulesOf = (profile: Profile, listener: Source | undefined): ServerRules => {
    if (!listener) return RECORDED_RULES[profile];
    const { text } = listener;
    return {
      contentType: okTypeIn(text) ?? RECORDED_RULES[profile].contentType,
      hasInstanceInfo: text.includes('"/mcp/instance_info"'),
      // getQuery has decoded it already.
      decodesQueryTwice: /\.getQuery\(\)/.test(text) && text.includes("URLDecoder"),
      cutsJson: profile === "headless" && /\bbody\.split\(","\)/.test(text),
      isShared: listener === socket && socket === gui,
    };
  };
  return { gui: rulesOf("gui", gui), socket: rulesOf("socket", socket), headless: rulesOf("headless", headless) };
}

/** The type that is set last before a reply goes out with the status 200, or else with one that is not written out. */
function okTypeIn(text: string): string | undefined {
  const sent = /sendResponseHeaders\(\s*200\b/.exec(text) ?? /sendResponseHeaders\(\s*[a-z]/i.exec(text);
  return sent ? [...text.slice(0, sent.index).matchAll(/"Content-Type",\s*"([ -!#-~]+)"/g)].at(-1)?.[1] : undefined;
}
