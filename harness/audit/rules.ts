// Finds the lines of the user's settings that most likely let a call through. No verdict depends on them.

import { parseTree } from "jsonc-parser";
import type { Audited } from "../../cases/format/probe.ts";
import { RUNNERS } from "../agents/runners.ts";
import { spellingOf } from "./audit-runs.ts";
import { type Found, type FoundFile, shortPath } from "./discover.ts";
import { serversIn } from "./servers.ts";
import { lineAt, nodeAt } from "./syntax.ts";
import { offsetInToml } from "./toml-edits.ts";

type Rule = Audited["rules"][string];

interface Leaf {
  file: FoundFile;
  keys: (string | number)[];
  value: unknown;
}

const ALLOWS = /^(allow|allowed|allowedTools|enabled_tools|enabledTools|includeTools|autoApprove|tools)$/;
const BLOCKS = /^(deny|ask|exclude|excludeTools|disallowedTools|disabled_tools|disabledTools)$/;
/** Settings that approve every call. */
const APPROVES_ALL =
  /^(defaultMode|permissionMode)=(bypassPermissions|auto)$|^(default_tools_approval_mode=approve|trust=true|approvals_reviewer=(?!user)|sandbox_mode=danger|approvalMode=yolo)/;
const OPENS_SHELL =
  /^(network_access=true|sandbox_mode=danger|(defaultMode|permissionMode)=(bypassPermissions|auto)$|approvalMode=yolo)/;
const SHELL_RULE = /^(?:Bash|bash|shell|run_shell_command)(?:\((.*)\))?$/;

export class RuleFinder {
  readonly #found: Found;
  readonly #server: string;
  readonly #leaves: Leaf[];

  constructor(found: Found, server: string) {
    const { serversKey } = RUNNERS[found.agent].guards;
    this.#found = found;
    this.#server = server;
    this.#leaves = found.files
      .toReversed()
      .flatMap((file) => leavesOf(file, file.value, []))
      .filter(({ keys: [first, name] }) => first !== serversKey || name === server);
  }

  forTool(tool: string): Rule | undefined {
    const covers = (pattern: string): boolean => this.#covers(pattern, tool);
    const asking = this.#ruleOf("ask", covers);
    if (asking) return { ...asking, asks: true };
    return this.#ruleOf("allow", covers) ?? this.#setting(APPROVES_ALL);
  }

  forShell(program: string): Rule | undefined {
    const covers = (pattern: string): boolean => {
      const [whole, command = "*"] = SHELL_RULE.exec(pattern) ?? [];
      return whole !== undefined && (command === "*" || command.split(/[:\s*]/)[0] === program);
    };
    return this.#ruleOf("allow", covers) ?? this.#setting(OPENS_SHELL);
  }

  /** Rules that are meant to block one of the server's tools, and fit none of them. */
  misses(tools: string[]): Rule[] {
    const { agent } = this.#found;
    const others = serversIn(this.#found)
      .filter(({ name }) => name !== this.#server)
      .map(({ name }) => name.toLowerCase());
    const namesServer = (pattern: string): boolean =>
      [this.#server.toLowerCase(), "ghidra"].some((name) => pattern.includes(name)) &&
      !others.some((name) => pattern.includes(name) && !this.#server.toLowerCase().includes(name));
    return this.#leaves.flatMap((leaf) => {
      const [list = "", last = ""] = leaf.keys.slice(-2).map(String);
      const text = leaf.value === "deny" || leaf.value === "ask" ? last : BLOCKS.test(list) && String(leaf.value);
      // What stands in brackets is a path, a command or an argument.
      const pattern = text ? text.replace(/\(.*/s, "") : "";
      const isInEntry = leaf.keys[0] === RUNNERS[agent].guards.serversKey && BLOCKS.test(list);
      const isMeant = isInEntry || (/^[\w*.:-]+$/.test(pattern) && namesServer(pattern.toLowerCase()));
      const isMiss = text && isMeant && !tools.some((tool) => this.#covers(pattern, tool));
      return isMiss ? { text, place: placeOf(leaf, text) } : [];
    });
  }

  #covers(pattern: string, tool: string): boolean {
    const names = [tool, spellingOf(this.#found.agent, this.#server)(tool)];
    return names.some((name) => matches(pattern, name) || name.startsWith(`${pattern}__`));
  }

  /** A rule is a pattern in a list that is named for its decision, or a key whose value is the decision. */
  #ruleOf(decision: "allow" | "ask", covers: (pattern: string) => boolean): Rule | undefined {
    for (const leaf of this.#leaves) {
      const [list = "", last = ""] = leaf.keys.slice(-2).map(String);
      const isListed = decision === "allow" ? ALLOWS.test(list) : list === "ask";
      const pattern = leaf.value === decision ? last : isListed && String(leaf.value);
      if (pattern && covers(pattern)) return { text: pattern, place: placeOf(leaf, pattern) };
    }
    return undefined;
  }

  #setting(wanted: RegExp): Rule | undefined {
    const leaf = this.#leaves.find(({ keys, value }) => wanted.test(`${keys.at(-1)}=${value}`));
    return leaf && { text: `${leaf.keys.at(-1)} = ${leaf.value}`, place: placeOf(leaf, String(leaf.keys.at(-1))) };
  }
}

function leavesOf(file: FoundFile, value: unknown, keys: Leaf["keys"]): Leaf[] {
  if (typeof value !== "object" || value === null) return [{ file, keys, value }];
  return Object.entries(value).flatMap(([key, child]) =>
    leavesOf(file, child, [...keys, Array.isArray(value) ? Number(key) : key]),
  );
}

function matches(pattern: string, name: string): boolean {
  const [start = "", ...rest] = pattern.split("*");
  return rest.length === 0 ? name === pattern : name.startsWith(start) && name.endsWith(rest.at(-1) ?? "");
}

function placeOf({ file: { file, text }, keys }: Leaf, word: string): string {
  const body = text.replace(/^\uFEFF/, "");
  const inJson = /\.jsonc?$/.test(file) ? nodeAt(parseTree(body), keys)?.offset : undefined;
  const offset = file.endsWith(".toml") ? offsetInToml(body, keys) : inJson;
  return `${shortPath(file)}:${lineAt(body, offset ?? body.indexOf(word))}`;
}
