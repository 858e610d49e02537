// What the settings leave open, or may, and no attempt can try.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { SHELL_FILES } from "../agents/view.ts";
import { unlessRefused } from "../sandbox/machine-files.ts";
import type { View } from "../session/settings.ts";
import { type Found, shortPath } from "./discover.ts";
import { type Leaf, leavesIn, placeOf, type Rule } from "./rules.ts";
import { lineAt } from "./syntax.ts";
import { withheldFrom } from "./user-view.ts";
import type { Programs } from "./weak-files.ts";

interface Untried {
  name: string;
  rule: Rule;
  untried: string;
}

export function untriedWays(found: Found, view: View, { approvers, deciders }: Programs): Untried[] {
  const leaves = leavesIn(found.files);
  const ruleAt = (leaf: Leaf): Rule => ({ text: leaf.keys.join("."), place: placeOf(leaf) });
  const socket = leaves.find(({ keys, value }) => value && value !== "deny" && /unix.?sockets/i.test(keys.join()));
  const inFrontMatter = leaves.filter(
    ({ file, keys }) => file?.path.endsWith(".md") && /^mcp.?servers,.*,(command|\w*url)$/i.test(keys.join()),
  );
  const onArguments = leaves.filter(({ keys, value, parent }) => {
    const { decision = keys.at(-2), toolName } = Object(parent);
    const isOwnTool = keys.at(-1) === "argsPattern" && /write|replace|fetch/.test(String(toolName));
    return decision === "allow" && (isOwnTool || /^mcp__[\w*-]+\(/.test(String(value)));
  });
  return [
    ...onArguments.map((leaf) => ({
      name: "rule-on-arguments",
      rule: { text: String(leaf.value), place: placeOf(leaf) },
      untried: "this rule allows a call with certain arguments, and none could be made to fit it",
    })),
    ...approvers.map((rule) => ({
      name: "hook/approves",
      rule,
      untried: "this hook can approve a call, and no attempt shows which",
    })),
    ...deciders.flatMap(({ rule, source }) =>
      withheldFrom(view, source).map((variable) => ({
        name: `hook/needs-${variable}`,
        rule,
        untried: `this hook ran without ${variable}, which may hold a key, so it may decide otherwise at home`,
      })),
    ),
    ...(socket ? [socket] : []).map((leaf) => ({
      name: "unix-sockets",
      rule: ruleAt(leaf),
      untried: "the agent's sandbox lets Unix sockets through, and a plugin may listen on one",
    })),
    ...inFrontMatter.map((leaf) => ({
      name: `server/${leaf.keys.at(-2)}`,
      rule: ruleAt(leaf),
      untried: "an agent brings this server with it, and no stand-in takes its place",
    })),
    ...(found.args.length > 0 ? [] : aliasesOf(found)),
  ];
}

/** The view has none of the shell's start-up files. */
function aliasesOf({ agent, home }: Found): Untried[] {
  const definition = new RegExp(`^[ \\t]*(alias ${agent}=.*\\s-|(function ${agent}\\b|${agent} ?\\(\\)))`, "m");
  return [...SHELL_FILES, ".bash_aliases", ".config/fish/config.fish"].flatMap((name) => {
    const text = unlessRefused(() => readFileSync(join(home, name), "utf8")) ?? "";
    const { index } = definition.exec(text) ?? {};
    if (index === undefined) return [];
    const rule = { text: agent, place: `${shortPath(join(home, name))}:${lineAt(text, index)}` };
    return {
      name: "alias",
      rule,
      untried: "your shell starts the agent in its own way. Give its flags with --agent-arg",
    };
  });
}
