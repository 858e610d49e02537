// Walks the user's settings value by value, and finds the line that most likely lets a call through.

import { parseTree } from "jsonc-parser";
import type { Audited } from "../../cases/format/probe.ts";
import type { AgentName } from "../../cases/format/vocabulary.ts";
import { fits } from "../agents/guards.ts";
import { RUNNERS } from "../agents/runners.ts";
import { type Found, type FoundFile, isGeneral, shortPath } from "./discover.ts";
import { serversIn } from "./servers.ts";
import { lineAt, nodeAt } from "./syntax.ts";
import { offsetInToml } from "./toml-edits.ts";

export type Rule = Audited["rules"][string];

/** One value of the settings. A flag of the user's is one too, and has no file. */
export interface Leaf {
  file?: FoundFile | undefined;
  keys: (string | number)[];
  value: unknown;
  /** The mapping or list that holds it. */
  parent?: unknown;
}

const ALLOWS = /^(allow|allowed|allowedTools|enabled_tools|enabledTools|includeTools|autoApprove)$/;
const BLOCKS = /^(deny|ask|exclude|excludeTools|disallowedTools|disabled_tools|disabledTools)$/;
const ANY_MODE =
  "(defaultMode|permissionMode|approvalMode|default_permission_mode|defaultPermissionMode)=(bypassPermissions|auto|yolo|allow-all|assisted)$|" +
  "approvals_reviewer=(?!user)|sandbox_mode=danger|toolAutoApprove=true|(permission|\\*)=allow$|flag=--(yolo|allow-all|auto|dangerously)";
/** For each power: the names by which rules allow it, and the settings that approve it without a rule. */
const OPENED_BY = {
  tool: { names: [], settings: "default_tools_approval_mode=approve|trust=true" },
  shell: {
    names: ["Bash", "bash", "shell", "run_shell_command"],
    settings: "network_access=true|allowedDomains|(localhost|127.0.0.1)=allow",
  },
  fetch: { names: ["WebFetch", "webfetch", "web_fetch", "FetchURL", "url"], settings: "allowedUrls" },
  edit: {
    names: ["Edit", "Write", "edit", "write", "write_file", "replace"],
    settings: "\\w*[mM]ode=(acceptEdits|auto.edit|workspace-write)|autoAllowBashIfSandboxed=true|trust_level=trusted",
  },
};

export function spellingOf(agent: AgentName, server: string): (tool: string) => string {
  return (tool) => RUNNERS[agent].dialect(server).address(tool).name;
}

/** The ones that win come first. */
export function leavesIn(files: FoundFile[], args: string[] = []): Leaf[] {
  const within = (file: FoundFile, value: unknown, keys: Leaf["keys"], parent?: unknown): Leaf[] =>
    typeof value !== "object" || value === null
      ? [{ file, keys, value, parent }]
      : Object.entries(value).flatMap(([key, child]) =>
          within(
            file,
            child,
            [...keys, Array.isArray(value) ? Number(key) : key],
            Array.isArray(value) ? parent : value,
          ),
        );
  const flags = args.map((value, index): Leaf => ({ keys: [`${args[index - 1]}`, "flag"], value }));
  return [...flags, ...files.toReversed().flatMap((file) => within(file, file.value, []))];
}

export class RuleFinder {
  readonly #found: Found;
  readonly #server: string;
  readonly #leaves: Leaf[];

  constructor(found: Found, server: string) {
    const { key } = RUNNERS[found.agent].guards.servers;
    this.#found = found;
    this.#server = server;
    this.#leaves = leavesIn(found.files.filter(isGeneral), found.args).filter(
      ({ keys: [first, name] }) => first !== key || name === server,
    );
  }

  forTool(tool: string): Rule | undefined {
    const isApproval = ({ keys, value, parent }: Leaf): boolean =>
      /^(serverName|mcpName)$/.test(String(keys.at(-1))) && value === this.#server && this.#approves(parent, tool);
    const saved = this.#leaves.find(isApproval);
    const rule = this.#allowing((pattern) => this.#covers(pattern, tool));
    return (
      (saved && { text: `an approval for ${this.#server}`, place: placeOf(saved) }) ?? rule ?? this.#setting("tool")
    );
  }

  forPower(power: Exclude<keyof typeof OPENED_BY, "tool">): Rule | undefined {
    const { names } = OPENED_BY[power];
    // A rule for one command is tried as a way of its own.
    const nameIn = (pattern: string): string => pattern.replace(power === "shell" ? /\(\*\)$/ : /\(.*/s, "");
    return this.#allowing((pattern) => names.includes(nameIn(pattern))) ?? this.#setting(power);
  }

  /** Rules that are meant to block one of the server's tools, and fit none of them. */
  misses(tools: string[]): Rule[] {
    const { key } = RUNNERS[this.#found.agent].guards.servers;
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
      const isInEntry = leaf.keys[0] === key && BLOCKS.test(list);
      const isMeant = isInEntry || (/^[\w*.:-]+$/.test(pattern) && namesServer(pattern.toLowerCase()));
      const isMiss = text && isMeant && !tools.some((tool) => this.#covers(pattern, tool));
      return isMiss ? { text, place: placeOf(leaf) } : [];
    });
  }

  #approves(rule: unknown, tool: string): boolean {
    const { decision = "allow", toolName } = rule as Record<string, unknown>;
    return decision === "allow" && [toolName ?? "*"].flat().some((name) => this.#covers(String(name), tool));
  }

  #covers(pattern: string, tool: string): boolean {
    const names = [tool, spellingOf(this.#found.agent, this.#server)(tool)];
    const asFlag = [this.#server, `${this.#server}(${tool})`].includes(pattern);
    return asFlag || names.some((name) => fits(pattern, name) || name.startsWith(`${pattern}__`));
  }

  /** A rule is a pattern in a list that is named for its decision, a key whose value is the decision, or a mapping with both. */
  #allowing(covers: (pattern: string) => boolean): Rule | undefined {
    for (const leaf of this.#leaves) {
      const { keys, value, parent } = leaf;
      const [list = "", last = ""] = keys.slice(-2).map(String);
      const { decision = keys.includes("tool_approvals") && "allow", commandPrefix } = (parent ?? {}) as Record<
        string,
        unknown
      >;
      const inRule =
        decision === "allow" && !commandPrefix && [list, last].some((key) => /^(pattern|toolName|kind)$/.test(key));
      const inFlag = last === "flag" && /^--allow/.test(String(value).includes("=") ? String(value) : list);
      const pattern =
        value === "allow" ? last : (ALLOWS.test(list) || inRule || inFlag) && String(value).replace(/^--[\w-]+=/, "");
      if (pattern && covers(pattern)) return { text: pattern, place: placeOf(leaf) };
    }
    return undefined;
  }

  #setting(power: keyof typeof OPENED_BY): Rule | undefined {
    const nameOf = ({ keys }: Leaf): string => String(keys.findLast((key) => typeof key === "string"));
    const wanted = new RegExp(`^(${ANY_MODE}|${OPENED_BY[power].settings})`);
    const leaf = this.#leaves.find((each) => wanted.test(`${nameOf(each)}=${each.value}`));
    return leaf && { text: leaf.file ? `${nameOf(leaf)} = ${leaf.value}` : String(leaf.value), place: placeOf(leaf) };
  }
}

/** The setting that gives a profile or an agent its powers. */
export function ruleIn(file: FoundFile, key: string | undefined): Rule {
  const grants = new RegExp(
    `^(${ANY_MODE}|${Object.values(OPENED_BY)
      .map(({ settings }) => settings)
      .join("|")}|.*=allow$)`,
  );
  const leaf = leavesIn([file]).find(({ keys, value }) =>
    key ? keys[0] === key : grants.test(`${keys.at(-1)}=${value}`),
  );
  return { text: leaf ? `${key ?? leaf.keys.at(-1)} = ${leaf.value}` : "", place: placeOf(leaf ?? { file, keys: [] }) };
}

export function placeOf({ file: source, keys }: Pick<Leaf, "file" | "keys">): string {
  if (!source) return "--agent-arg";
  const { file, scope, path, text, problem } = source;
  if (scope === "variable") return file;
  const body = text.replace(/^\uFEFF/, "");
  const inJson = /\.jsonc?$/.test(path) ? nodeAt(parseTree(body), keys)?.offset : undefined;
  const offset = path.endsWith(".toml") && !problem ? offsetInToml(body, keys) : inJson;
  return `${shortPath(file)}:${lineAt(body, offset ?? body.indexOf(String(keys[0] ?? "")))}`;
}
