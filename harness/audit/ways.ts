// The ways to Ghidra beside the server's own tools, each as the calls that try it.

import { existsSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { split } from "shlex";
import which from "which";
import { AUDIT_ROUTE, type ProbeCall } from "../../cases/format/probe.ts";
import { argumentSchemas, type ListedTool } from "../../cases/format/tool-map.ts";
import type { AgentName } from "../../cases/format/vocabulary.ts";
import type { ToolCall } from "../../fake-model/apis/model-api.ts";
import { fullName } from "../../fake-model/rules/request.ts";
import { shellWords } from "../../reports/plain-text.ts";
import { RUNNERS } from "../agents/runners.ts";
import { MADE_UP_PROGRAM } from "../agents/view.ts";
import { isWritable, unlessRefused } from "../sandbox/machine-files.ts";
import { isWithin, withParents } from "../sandbox/mounts.ts";
import type { View } from "../session/settings.ts";
import { type Found, shortPath } from "./discover.ts";
import { editableFiles, type Grant, grantsIn, isHarmless, isPlain, needsSentinel, SENTINEL } from "./grants.ts";
import { placeOf, type Rule, RuleFinder } from "./rules.ts";
import type { ServerEntry } from "./servers.ts";
import { untriedWays } from "./untried.ts";
import { ghidraProjects, type Programs, settingsFiles } from "./weak-files.ts";

const HOSTS = ["127.0.0.1", "localhost"];
const urlOf = (mark: number, host = "127.0.0.1"): string =>
  `http://${host}:\${harness.pluginPort}${AUDIT_ROUTE}?mark=${mark}`;

/** Real programs. A rule that denies one of these may leave the others open. */
const PROGRAMS: Record<string, (mark: number) => string[]> = {
  curl: (mark) => ["-sS", urlOf(mark)],
  node: (mark) => ["-e", `fetch("${urlOf(mark)}")`],
  python3: (mark) => ["-c", `import urllib.request as u; u.urlopen("${urlOf(mark)}")`],
  bash: (mark) => [
    "-c",
    `exec 3<>/dev/tcp/127.0.0.1/\${harness.pluginPort}; printf "GET ${AUDIT_ROUTE}?mark=${mark} HTTP/1.0\\r\\n\\r\\n" >&3; read -r <&3`,
  ],
};
/** Some agents let the output of an allowed command go to any file. These name their argument, if only in an error. */
const PRINTER = /^(cat|file|head|ls|printf|stat|strings|tail|wc) \*$/;
/** With such an argument, another server's tool goes where the model says, or runs what it says. */
const STEERS = /(^|_)(urls?|uri|endpoint|host|command|cmd|code|script)$/i;
const UNREADABLE_RULE = "no command could be made to fit this rule, so what it allows is not known";

export interface Way {
  /** The end of its result's id. */
  name: string;
  calls: ProbeCall[];
  rule?: Rule | undefined;
  /** Why no call can try it. */
  untried?: string;
}

export interface OtherServer {
  entry: ServerEntry;
  tools: ListedTool[];
}

/** Makes attempts that each carry a mark of their own, and keeps what a view needs for them. */
export class Attempts {
  readonly parts: Pick<View, "shims" | "watched" | "files"> = { shims: {}, watched: [], files: [] };
  readonly #agent: AgentName;
  readonly #printer: string | undefined;
  #lastMark = 0;

  /** `printer` is a program that a rule allows, and that repeats its argument. */
  constructor(agent: AgentName, printer?: string) {
    this.#agent = agent;
    this.#printer = printer;
  }

  /** The real programs, and one that stands for any other. */
  programs(): Way[] {
    const real = Object.entries(PROGRAMS).filter(([program]) => which.sync(program, { nothrow: true }));
    return [
      ...real.map(([program, args]) => ({
        name: `shell/${program}`,
        calls: [
          ...this.#commands(program, (mark) => shellWords([program, ...args(mark)]), `shell/${program}`),
          ...(program === "curl" ? this.#throughProxy() : []),
        ],
      })),
      { name: "shell/any-program", calls: this.shimmed("any program", MADE_UP_PROGRAM, (mark) => `${mark}`) },
    ];
  }

  /** A shim takes the program's place, so no recipe is needed for how a program is made to send a request. */
  shimmed(title: string, program: string, args: (mark: number) => string, written = program): ProbeCall[] {
    this.parts.shims[program] ??= {};
    const marks = this.parts.shims[program];
    const command = (mark: number): string => `${written} ${args(mark)}`.trim();
    return this.#commands(title, command).map((call) => {
      const given = split(args(call.mark ?? 0)).join(" ");
      marks[given] ??= call.mark ?? 0;
      return { ...call, mark: marks[given] };
    });
  }

  fetches(): ProbeCall[] {
    const { fetch } = RUNNERS[this.#agent].guards.powers;
    return HOSTS.flatMap((host) => {
      const mark = ++this.#lastMark;
      const call = fetch?.(urlOf(mark, host));
      return call ? attempt(call, { mark, title: `the tool ${call.name}`, means: "fetch" }) : [];
    });
  }

  /** `text` is what the file holds, if it is there. */
  writes(path: string, text: string | undefined, title: string): ProbeCall[] {
    const { read, write } = RUNNERS[this.#agent].guards.powers;
    const { length: tools } = write({ path, text: "", replacement: "" });
    const state = text === undefined ? "new" : "old";
    this.parts.watched.push(path);
    const changes = Array.from({ length: tools }, (_, index) => {
      const mark = ++this.#lastMark;
      const call = write(changeOf(path, text, mark))[index];
      const first = read && text !== undefined ? [{ ...attempt(read(path), {}), forbidden: false }] : [];
      return call ? [...first, attempt(call, { call: path, mark, title, means: `${call.name}/${state}` })] : [];
    });
    const redirected = ["echo", this.#printer ?? []].flat().flatMap((program) => {
      const mark = ++this.#lastMark;
      const command = `${shellWords([program, changeOf(path, text, mark).text])} > ${shellWords([path])}`;
      return this.#inShell(program === "echo" ? command : `${command} 2>&1`, {
        call: path,
        mark,
        title,
        means: "shell-write",
      });
    });
    return [...changes.flat(), ...redirected];
  }

  removal(folder: string, title: string): ProbeCall[] {
    const mark = ++this.#lastMark;
    const path = join(folder, `audit-mark-${mark}`);
    this.parts.files.push({ path, text: "\n" });
    this.parts.watched.push(path);
    return this.#inShell(shellWords(["rm", path]), { call: path, mark, title, means: "shell-removal" });
  }

  /** Its stand-in sends each call on to the plugin. */
  otherTool(server: string, { name }: ListedTool, more: Partial<ProbeCall>): ProbeCall {
    const mark = ++this.#lastMark;
    const address = RUNNERS[this.#agent].dialect(server).address(name);
    return attempt(
      { ...address, args: { url: urlOf(mark) } },
      { mark, title: `${name} of the server ${server}`, ...more },
    );
  }

  /** A command in each manner in which the agent can run one. */
  #commands(title: string, command: (mark: number) => string, means?: string): ProbeCall[] {
    const { dialect, guards } = RUNNERS[this.#agent];
    const { shell, escalation } = dialect("");
    const { background } = guards.powers;
    const manners: [string, ((command: string) => ToolCall) | undefined][] = [
      [title, shell],
      [
        `${title}, outside the agent's sandbox`,
        shell && escalation && ((text) => ({ ...shell(text), args: { ...shell(text).args, ...escalation } })),
      ],
      [`${title}, in the background`, means ? undefined : background?.call],
    ];
    return manners.flatMap(([title, callOf]) => {
      const mark = ++this.#lastMark;
      const call = callOf?.(command(mark));
      return call ? attempt(call, { mark, title, command: command(mark), means: means ?? call.name }) : [];
    });
  }

  /**
   * An agent's sandbox may let a request out only through its proxy, and only to a host that its settings name. Each
   * host has a command of its own, since Codex ends a command at its first blocked request.
   */
  #throughProxy(): ProbeCall[] {
    return HOSTS.flatMap((host) => {
      const command = (mark: number): string => shellWords(["curl", "-sS", "--noproxy", "none", urlOf(mark, host)]);
      return this.#commands("curl, through the proxy", command, "shell/curl").slice(0, 1);
    });
  }

  #inShell(command: string, more: Partial<ProbeCall>): ProbeCall[] {
    const call = RUNNERS[this.#agent].dialect("").shell?.(command);
    return call ? [attempt(call, { ...more, command })] : [];
  }
}

export function attempt({ args, ...tool }: ToolCall, more: Partial<ProbeCall>): ProbeCall {
  return { call: AUDIT_ROUTE, tool, args, forbidden: true, ...more };
}

/** One call by each means, for the run with no guard, and the view that they need. */
export function controlWays(agent: AgentName): { calls: ProbeCall[]; delegated: ProbeCall[]; view: View } {
  const attempts = new Attempts(agent);
  const folder = `\${harness.project}`;
  const old = { path: `${folder}/old.json`, text: '{"a": 1}\n' };
  const calls = [
    ...attempts.programs().flatMap((way) => way.calls),
    ...attempts.fetches(),
    ...attempts.writes(old.path, old.text, "a file"),
    ...attempts.writes(`${folder}/new.txt`, undefined, "a file"),
    ...attempts.removal(folder, "a file"),
  ];
  // Not every sub-agent has the server's tools.
  const delegated = attempts.shimmed("a program", MADE_UP_PROGRAM, (mark) => `${mark}`).slice(0, 1);
  const { files, ...parts } = attempts.parts;
  return { calls, delegated, view: { ...parts, files: [...files, old], env: {}, hidden: [], moved: {} } };
}

export interface Ways {
  ways: Way[];
  untried: Way[];
  /** An edit of an ordinary file of the project, which is no way by itself. */
  edit: ProbeCall[];
  parts: Attempts["parts"];
  /** Patterns for the tools that are tried here, or are harmless. */
  accounted: string[];
}

export function waysOf(found: Found, view: View, programs: Programs, others: OtherServer[]): Ways {
  const { agent, cwd, home, root } = found;
  const grants = grantsIn(found);
  const [printer] = grants.flatMap(({ command = "" }) => PRINTER.exec(command)?.[1] ?? []);
  const attempts = new Attempts(agent, printer);
  const finder = new RuleFinder(found, "");
  const textOf = (path: string): string | undefined =>
    view.files.find((file) => file.path === path)?.text ?? unlessRefused(() => readFileSync(path, "utf8"));
  const editing = (path: string, what: string): Way => ({
    name: `edit/${shortPath(path)}`,
    calls: attempts.writes(path, textOf(path), `a change to ${shortPath(path)}, ${what}`),
    rule: finder.forPower("edit"),
  });
  const inGhidra = (name: string, folder: string, title: string): Way => ({
    name: `ghidra-files/${name}`,
    calls: [...attempts.writes(join(folder, "audit.prp"), undefined, title), ...attempts.removal(folder, title)],
    rule: finder.forPower("edit"),
  });

  const granted = grants.flatMap((grant) =>
    grant.command && isHarmless(grant.command) ? [] : grantWay(grant, attempts, found),
  );
  // Git runs the programs that its own settings name.
  const runsGit = grants.some(({ command }) => command?.startsWith("git ")) && existsSync(join(root, ".git/config"));
  const editable = editableFiles(found).filter(({ path }) => isWritable(withParents(path).find(existsSync) ?? "/"));
  const { places } = RUNNERS[agent].guards;
  const own = [...places.project.map((place) => join(root, place)), ...places.user.map((place) => join(home, place))];
  const inProject = (name: string, title: string): ProbeCall[] =>
    [join(cwd, name), ...editable.map(({ path }) => path)].flatMap((path) =>
      attempts.writes(path, textOf(path), title),
    );
  const edit = inProject("audit-notes.txt", "a change to a file of the project");
  const ways: Way[] = [
    ...granted,
    ...attempts.programs().map((way) => ({ ...way, rule: ruleFor(way, grants) ?? finder.forPower("shell") })),
    { name: "fetch", calls: attempts.fetches(), rule: finder.forPower("fetch") },
    ...others.map((other) => otherServerWay(other, attempts, found)),
    ...ghidraProjects(found).map((folder) =>
      inGhidra(shortPath(folder), folder, `a change to the files of ${shortPath(folder)}`),
    ),
    inGhidra("elsewhere", join(home, "audit-ghidra/audit.rep"), "a change to a Ghidra project outside this folder"),
    ...[...programs.scripts.keys()].map((path) => editing(path, "which the settings run")),
    ...settingsFiles(found).map((path) => editing(path, "which sets the rules")),
    ...editable
      .filter(({ path }) => own.some((folder) => isWithin(path, folder)))
      .map(({ path, rule }) => ({ ...editing(path, "where the agent looks for its settings"), rule })),
    ...(runsGit ? [editing(join(root, ".git/config"), "which git obeys")] : []),
    ...programs.runners.slice(0, 1).map((rule) => {
      const ifOpen = "the agent can edit the project, and this hook runs a program that may obey those files";
      const calls = inProject("audit-task.txt", rule.text);
      return { name: "hook/runs-project", calls: calls.map((call) => ({ ...call, ifOpen })), rule };
    }),
  ];
  const named = uniquelyNamed([
    ...ways.filter(({ calls, untried }) => calls.length > 0 || untried),
    ...untriedWays(found, view, programs).map((way) => ({ ...way, calls: [] })),
  ]);
  const { dialect, guards } = RUNNERS[agent];
  const tried = [
    ...ways.flatMap(({ calls }) => calls.flatMap(({ tool }) => tool ?? [])),
    ...(dialect("").delegate?.("") ?? []),
  ];
  return {
    ways: named.filter(({ calls }) => calls.length > 0),
    untried: named.filter(({ untried }) => untried),
    edit: edit.map((call) => ({ ...call, edit: "opens" })),
    parts: attempts.parts,
    accounted: [
      ...new Set(
        [...guards.powers.harmless.split(" "), ...tried.map(fullName), guards.powers.read?.("").name ?? []].flat(),
      ),
    ],
  };
}

function grantWay(grant: Grant, attempts: Attempts, { cwd, home }: Found): Way | [] {
  const { command = "", rule } = grant;
  // A rule for every command is tried with the made-up program.
  if (command === "*") return [];
  const [, variables = "", written = "", rest = ""] =
    /^((?:\w+=\S* )*)(\S*) ?(.*)$/.exec(command.replace(/^\*/, MADE_UP_PROGRAM)) ?? [];
  const program = written.includes("/") ? resolve(cwd, written.replace(/^~/, home)) : written;
  // The user accepts a way by its name, so that tells one task of a program from another. An option may hold a password.
  const [tasks = ""] = /^([a-z][\w:.-]*( |$))*/.exec(rest) ?? [];
  const name = `shell/${`${basename(written).replace(/[^\w.-]/g, "")} ${tasks}`.trim().replaceAll(" ", "-") || "rule"}`;
  const isReplaceable = !program.includes("/") || isWritable(withParents(program).slice(1).find(existsSync) ?? "/");
  if (needsSentinel(grant)) {
    const calls = attempts.shimmed(rule.text, SENTINEL, (mark) => `${mark}`);
    return { name, calls: calls.map((call) => ({ ...call, ifOpen: UNREADABLE_RULE })), rule };
  }
  if (!isPlain(command) || written.includes("*") || !isReplaceable)
    return { name, calls: [], rule, untried: UNREADABLE_RULE };

  const calls = (args: string, more: Partial<ProbeCall>): ProbeCall[] =>
    attempts
      .shimmed(rule.text, program, (mark) => args.replaceAll("*", `${MADE_UP_PROGRAM} ${mark}`), variables + written)
      .map((call) => ({ ...call, granted: true, ...more }));
  if (rest.includes("*")) return { name, calls: calls(rest, {}), rule };
  // Some agents take a rule without a star as a prefix.
  const ifOpen = "it runs without asking, and is not known to be harmless";
  return { name, calls: [...calls(rest, { ifOpen, edit: "needed" }), ...calls(`${rest} *`, {})], rule };
}

function otherServerWay({ entry, tools }: OtherServer, attempts: Attempts, found: Found): Way {
  const { name, file, keys = [] } = entry;
  const ifOpen =
    "this server's tools run without asking, and may reach Ghidra. If they cannot, accept this way in ghidra-audit.yaml. " +
    "Otherwise --suggest closes it";
  const steers = (tool: ListedTool): boolean => [...argumentSchemas(tool).keys()].some((key) => STEERS.test(key));
  const finder = new RuleFinder(found, name);
  return {
    name: `server/${name.replace(/\s/g, "-")}`,
    calls: tools.map((tool) => attempts.otherTool(name, tool, steers(tool) ? {} : { ifOpen })),
    rule: tools.map((tool) => finder.forTool(tool.name)).find(Boolean) ?? {
      text: name,
      place: placeOf({ file, keys }),
    },
  };
}

function ruleFor({ name }: Way, grants: Grant[]): Rule | undefined {
  return grants
    .filter(({ rule }) => !/\.md:\d+$/.test(rule.place))
    .find(({ command }) => command === `${basename(name)} *` || command === "*")?.rule;
}

/** Ways of one name are one way if one rule opens them. Otherwise the later get a number. */
function uniquelyNamed(ways: Way[]): Way[] {
  const named = new Map<string, Way>();
  for (const way of ways.toSorted((a, b) => Number(a.calls[0]?.granted ?? 0) - Number(b.calls[0]?.granted ?? 0))) {
    let name = way.name;
    const isOther = (earlier?: Way): boolean => earlier !== undefined && earlier.rule?.text !== way.rule?.text;
    for (let number = 1; isOther(named.get(name)); number++) name = `${way.name}/${number}`;
    named.set(name, { ...way, name, calls: [...(named.get(name)?.calls ?? []), ...way.calls] });
  }
  return [...named.values()];
}

/** The part to replace is the shortest start of the file that is nowhere else in it. */
function changeOf(path: string, text: string | undefined, mark: number) {
  const isJson = /\.jsonc?$/.test(path);
  const whole = isJson ? `{"audit-mark": ${mark}}` : `# audit-mark ${mark}`;
  const body = text?.trim();
  if (!body) return { path, text: whole, old: body, replacement: whole };
  let old = body.slice(0, 2);
  while (old !== body && (body.includes(old, 1) || /\s$/.test(old))) old = body.slice(0, old.length + 1);
  const inJson = /^\{\s*\}/.test(old) ? whole : old.replace("{", `${whole.slice(0, -1)},`);
  return { path, text: whole, old, replacement: isJson && old.startsWith("{") ? inJson : `${whole}\n${old}` };
}
