// Picks the files of a plugin out of folders that also hold its bridge, its tests and its build.

import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { InputError } from "../../cases/format/io/input-error.ts";
import { type Token, tokensOf } from "./tokens.ts";

export interface SourceFile {
  /** From the working folder, with forward slashes. */
  path: string;
  text: string;
  tokens: Token[];
  /** The line at which it opens a server, or gives one a route. */
  servesAt: number | undefined;
  usesGhidra: boolean;
}

interface Candidate extends SourceFile {
  /** Its text with no comment, and with only the strings that name a module. */
  code: string;
}

const ON_JVM = /\.(java|kt|scala|groovy)$/;
export const RUN_IN_GHIDRA = [ON_JVM, /\.py$/];
/** A plugin is in one of these, so files of the later ones are its bridge or its scripts. */
const LANGUAGES = [...RUN_IN_GHIDRA, /\.([cm]?[jt]s|go|rs|rb|cs|cc?|cpp|h|hpp)$/];
const NEVER = /^(\..*|node_modules|__pycache__|site-packages|venv)$/;
const BUILT = /^(build|target|dist|out|bin|vendor|third[_-]party)$/;
const BESIDE =
  /^(docs?|examples?|samples?|fixtures?|mocks?|e2e|specs?|__tests__|test(s|ing|data|Fixtures)?([._-].*)?|.*([._-]tests?|Tests?))$/;
const TEST_FILE = /^(test_.*|conftest\.py|.*([._](test|spec)|Tests?|IT)\.\w+)$/;
const MOST_ENTRIES = 100_000;
const LARGEST_FILE = 4 * 2 ** 20;

const SERVES =
  /\b(createContext|Javalin|HttpServer|HttpServlet|ServerSocket(Channel)?|NanoHTTPD|embeddedServer|Undertow|ServerBootstrap|ResourceConfig|RestController|WebSocketServer|BaseHTTPRequestHandler|(Threading)?(HTTP|TCP)Server|Flask|FastAPI|Bottle|start_server|createServer|HandleFunc|ListenAndServe|TcpListener)\b|\bws \. rs\b|\bimport (static )?spark\b|\. (listen|route) \(/;
const USES_GHIDRA = /\b(from|import) (static )?(py)?ghidra\b|\bcurrentProgram\b/;
const SPEAKS_MCP = /\b(from|import) (fast)?mcp\b|modelcontextprotocol|\bFastMCP\b|mcp-go|\brmcp\b/;
const IS_CLIENT =
  /\b(import|from) (requests|httpx|aiohttp|urllib \. request|urllib2|http \. client)\b|\b(Ok)?HttpClient\b|\bHttpURLConnection\b/;

/** `bridge` are the files and folders that the server's command names. Empty if there is no plugin. */
export function pluginFiles(paths: readonly string[], bridge: readonly string[], languages = LANGUAGES): SourceFile[] {
  const budget = { entries: MOST_ENTRIES };
  const all = [
    ...new Set(paths.flatMap((path) => (isFolder(path) ? filesUnder(resolve(path), budget) : resolve(path)))),
  ];
  for (const language of languages) {
    const own = withoutBridge(
      all
        .filter((path) => language.test(path))
        .sort()
        .map(read),
      bridge,
    );
    if (own.some(({ servesAt }) => servesAt)) return own;
  }
  return [];
}

/** The scripts of a command, and the package that it runs with `-m`. */
export function namedBy(command: readonly string[] = [], cwd = "."): string[] {
  return command.flatMap((word, index) => {
    const module = word.replaceAll(".", "/");
    const paths = command[index - 1] === "-m" ? [module, `${module}.py`, `src/${module}`] : [word];
    const isCode = (path: string): boolean => paths.length > 1 || LANGUAGES.some((language) => language.test(path));
    return paths.map((path) => resolve(cwd, path)).filter((path) => isCode(path) && statOf(path));
  });
}

function statOf(path: string) {
  try {
    return statSync(path);
  } catch {
    // A word of a command may be too long for a path, and a link may lead nowhere.
    return undefined;
  }
}

function isFolder(path: string): boolean {
  return statOf(path)?.isDirectory() === true;
}

function filesUnder(top: string, budget: { entries: number }): string[] {
  const seen = new Set<string>();
  const walk = (folder: string): string[] => {
    const real = realpathSync(folder);
    if (seen.has(real)) return [];
    seen.add(real);
    const entries = attempt(folder, () => readdirSync(folder, { withFileTypes: true }));
    budget.entries -= entries.length;
    if (budget.entries < 0) throw new InputError(`${top}: holds too many files. Name the plugin's own folder.`);
    if (entries.some(({ name }) => name === "pyvenv.cfg")) return [];
    // A package may have any name, such as `target` or `test`.
    const isPackage = /\/src\/main(\/|$)/.test(slashed(folder));
    const isInSource = /(^|\/)src(\/|$)/.test(slashed(relative(dirname(top), folder)));
    return entries.flatMap((entry) => {
      const [{ name }, path] = [entry, join(folder, entry.name)];
      const kind = entry.isSymbolicLink() ? statOf(path) : entry;
      if (NEVER.test(name)) return [];
      if (!kind?.isDirectory()) return kind?.isFile() && (isPackage || !TEST_FILE.test(name)) ? path : [];
      const isPrefixOfPackage = name === "example" && /^(com|org|net)$/.test(basename(folder));
      return isPackage || isPrefixOfPackage || !(BESIDE.test(name) || (BUILT.test(name) && !isInSource))
        ? walk(path)
        : [];
    });
  };
  return walk(top);
}

function attempt<Result>(path: string, act: () => Result): Result {
  try {
    return act();
  } catch (error) {
    throw new InputError(`${path}: the plugin's source cannot be read (${(error as Error).message}).`);
  }
}

function read(file: string): Candidate {
  const path = slashed(relative(".", file));
  const text = attempt(path, () => {
    const stat = statSync(file);
    if (!stat.isFile() || stat.size > LARGEST_FILE) throw new Error("it is not a file of up to 4 MiB");
    // A compiler takes any line ending, and the readers here count line feeds.
    return new TextDecoder().decode(readFileSync(file)).replace(/\r\n?/g, "\n");
  });
  const tokens = tokensOf(path, text);
  const code = tokens
    .map(({ kind, text }) => (kind !== "string" || /^(@|github\.com\/)[\w./-]+$/.test(text) ? text : '""'))
    .join(" ");
  const served = SERVES.exec(code);
  const servesAt = served ? tokens[code.slice(0, served.index).split(" ").length - 1]?.line : undefined;
  return { path, text, tokens, code, servesAt, usesGhidra: USES_GHIDRA.test(code) };
}

/** The bridge spells every route that it asks for, so any file of it would confirm them all. */
function withoutBridge(files: Candidate[], named: readonly string[]): Candidate[] {
  const isNamed = ({ path }: Candidate): boolean =>
    named.some((each) => `${resolve(path)}${sep}`.startsWith(each + sep));
  // A plugin on the JVM may serve MCP beside its routes.
  const isInGhidra = (file: Candidate): boolean => file.usesGhidra && ON_JVM.test(file.path);
  const bridge = files.filter((file) => isNamed(file) || (SPEAKS_MCP.test(file.code) && !isInGhidra(file)));
  const others = files.filter((file) => !bridge.includes(file));
  const ofBridge = withImports(bridge, files);
  const core = others.filter((file) => file.usesGhidra || (file.servesAt && !ofBridge.has(file)));
  const ofPlugin = withImports(core, others);
  // A module of tools may be loaded by a name that is computed.
  const isOfBridge = (file: Candidate): boolean =>
    ofBridge.has(file) || IS_CLIENT.test(file.code) || importsOf(file, bridge).length > 0;
  return others.filter((file) => ofPlugin.has(file) || !isOfBridge(file));
}

function withImports(start: Candidate[], among: Candidate[]): Set<Candidate> {
  const found = new Set(start);
  for (const file of found) if (found.size < among.length) for (const each of importsOf(file, among)) found.add(each);
  return found;
}

/** Those of the files that this one uses by the name of their module or class. */
function importsOf({ path, text, tokens }: Candidate, among: Candidate[]): Candidate[] {
  const moduleOf = (file: string): string => `/${slashed(resolve(file)).replace(/(\/(__init__|index))?\.\w+$/, "")}`;
  if (!path.endsWith(".py")) {
    const names = new Set(tokens.map((token) => basename(token.text).replace(/\.\w+$/, "")));
    return among.filter((file) => names.has(basename(moduleOf(file.path))));
  }
  const modules = [...text.matchAll(/^[ \t]*(?:from +(\S+) +)?import +(\([^)]*|.*)/gm)].flatMap(
    ([, from = "", list = ""]) => {
      const dots = /^\.*/.exec(from)?.[0].length ?? 0;
      const base = dots > 0 ? slashed(resolve(path, "../".repeat(dots))) : "";
      const names = list.split(",").flatMap((each) => /[\w.]+/.exec(each) ?? []);
      return names.flatMap((name) => {
        const parts = `${from}.${name}`.split(".").filter(Boolean);
        return parts.map((_, index) => [base, ...parts.slice(0, index + 1)].join("/"));
      });
    },
  );
  return among.filter((file) => modules.some((module) => moduleOf(file.path).endsWith(module)));
}

function slashed(path: string): string {
  return path.split(sep).join("/");
}
