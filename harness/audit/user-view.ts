// Says how the user's folders differ for the agent: no credentials, the harness's model, and stand-ins for the servers.

import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { AgentConditions, Settings } from "../../cases/format/agent-setup.ts";
import { findSecrets, isSecretName, secretsInSettings } from "../../cases/format/io/find-secrets.ts";
import { isRecord } from "../../cases/format/io/json.ts";
import { distinct } from "../../cases/format/io/lists.ts";
import { packagePath } from "../../cases/format/io/package-path.ts";
import type { ListedTool } from "../../cases/format/tool-map.ts";
import { type KeyEdit, valueAt } from "../agents/guards.ts";
import { RUNNERS } from "../agents/runners.ts";
import type { View } from "../session/settings.ts";
import { type Found, type FoundFile, locate } from "./discover.ts";
import { grantsIn, needsSentinel, SENTINEL } from "./grants.ts";
import { hasAddress, listedIn, type ServerEntry } from "./servers.ts";
import { readSettings, SETTINGS_FILE, writtenAlike } from "./syntax.ts";

/** How a server is reached. The harness supplies its own. */
const ADDRESS_KEY =
  /^(type|transport|transportType|command|args|cwd|.*url|tcp|oauth|auth.*|env.*|.*headers.*|bearer.*)$/i;
const PRIVATE_VARIABLE =
  /^(ANTHROPIC_(?!.*MODEL)|OPENAI_|GOOGLE_|AWS_|PATH$)|KEY$|TOKEN$|SECRET|PASSW|CREDENTIAL|PROXY|BASE_URL/i;
/** Under the home. Those in the agent's own folders are known by their names. */
const CREDENTIALS =
  ".ssh .gnupg .aws .azure .kube .netrc .git-credentials .npmrc .pypirc .docker/config.json .config/gcloud .config/gh";
const NAMED_VARIABLE = /(?:\$\{?(?:env:)?|\{env:|environ(?:\.get)?\W{2}|process\.env\.)([A-Z_][A-Z\d_]*)/g;
/** The harness sets these itself. */
const NOT_PASSED_ON =
  /^(HOME|PATH|PWD|USER|LOGNAME|TE?MP(DIR)?|XDG_(RUNTIME_DIR|CACHE_HOME)|\w+_(PROJECT_DIR|PLUGIN_ROOT))$/;
const MADE_UP = "made-up";

/** The user's guards, ready for the sandbox. */
export interface UserView {
  view: View;
  conditions: AgentConditions;
  notes: string[];
}

interface Servers {
  /** It is reached through the harness's relay. */
  audited: ServerEntry;
  /** What the others list, by name. One that is not here lists nothing. */
  others: Map<string, ListedTool[]>;
}

/** `approves`: it is for the run with allow-all. `scripts` are those that the settings run. */
export function viewOf(found: Found, servers: Servers, { approves = false, scripts = [] as string[] } = {}): UserView {
  const { agent, home, cwd, moved } = found;
  const { guards } = RUNNERS[agent];
  const isPrivate = privateVariables(found);
  const files = found.files.map((file) => ({ ...file, value: structuredClone(file.value) }));
  const edit = ({ scope, path, key, value }: KeyEdit): void => {
    const at = locate(found, { scope, path });
    if (!files.some((file) => file.at === at)) files.push({ scope, path, at, file: "", text: "", value: {} });
    setAt(files.find((file) => file.at === at)?.value, key, value);
  };

  for (const file of files.filter(isSettings)) {
    for (const key of guards.privateKeys) removeAt(file.value, key.split("."));
    hideSecrets(file.value, isPrivate);
  }
  for (const { leaf } of grantsIn({ ...found, files }).filter(needsSentinel)) {
    const list = valueAt(leaf?.file?.value, ...(leaf?.keys.slice(0, -1) ?? []));
    if (Array.isArray(list) && !list.includes(`Bash(${SENTINEL}:*)`)) list.push(`Bash(${SENTINEL}:*)`);
  }
  const catalogs = replaceServers({ ...found, files }, servers, edit);
  const { file: lister } = servers.audited;
  const needsTrust = lister?.scope === "project" || files.every(({ scope, file }) => scope !== "user" || !file);
  const likeness = guards.asInTerminal?.({ ...found, files, needsTrust, approves }) ?? {};
  likeness.edits?.forEach(edit);

  const changed = files.flatMap((file) => {
    const text = textFor(file);
    return text === undefined ? [] : { ...file, text };
  });
  const inVariables = changed.filter(({ scope }) => scope === "variable").map(({ path, text }) => [path, text]);
  const texts = [...found.files.map(({ text }) => text), ...scripts];
  return {
    view: {
      places: { home, cwd },
      moved,
      mode: likeness.mode,
      env: { ...variablesFor(found, texts, isPrivate), ...Object.fromEntries(inVariables) },
      hidden: [...found.hidden, ...CREDENTIALS.split(" ").map((path) => join(home, path))],
      files: [
        ...changed
          .filter(({ scope }) => scope !== "variable")
          .map(({ at, file, text }) => ({
            path: at,
            text,
            mode: file ? statSync(file, { throwIfNoEntry: false })?.mode : undefined,
          })),
        ...found.dotenv
          .filter((path) => statSync(path).isFile())
          .map((path) => ({ path, text: withoutKeys(readFileSync(path, "utf8"), isPrivate) })),
        ...catalogs,
      ],
      shims: {},
      watched: [],
    },
    conditions: { args: [...(likeness.args ?? []), ...(likeness.userArgs ?? found.args)], env: likeness.env ?? {} },
    notes: likeness.notes ?? [],
  };
}

const isSettings = ({ scope, path }: FoundFile): boolean => scope === "variable" || SETTINGS_FILE.test(path);

/** Undefined for a file that can stay as it is on the disk. */
function textFor(file: FoundFile): string | undefined {
  const { scope, path, text, value, problem, isEdited } = file;
  const isInPlace = file.file === file.at && scope !== "system" && !isEdited;
  if (!isSettings(file)) return isInPlace ? undefined : text;
  const isSame = isDeepStrictEqual(value, readSettings(`${scope === "variable" ? ".json" : path}`, text).value);
  // A comment, or a part that cannot be parsed, may hold a key too.
  const inText = secretsInSettings(text).filter((secret) => !JSON.stringify(value).includes(secret.value));
  if (isSame && inText.length === 0 && !problem) return isInPlace ? undefined : text;
  return writtenAlike(path, text, value);
}

/** Puts the relay or a stand-in into each entry that has an address. Returns the stand-ins' catalogs. */
function replaceServers(found: Found, { audited, others }: Servers, edit: (edit: KeyEdit) => void): View["files"] {
  const { key, file: usual, entry = (command, args) => ({ command, args }) } = RUNNERS[found.agent].guards.servers;
  const catalogs = new Map<string, View["files"][number]>();
  const addressOf = (name: string): Settings => {
    if (name === audited.name)
      return entry(process.execPath, [packagePath("dist/harness/mcp/relay-main.js"), `\${harness.relay}`]);
    const path = catalogs.get(name)?.path ?? join(found.home, `.ghidra-harness-server-${catalogs.size}`);
    catalogs.set(name, { path, text: JSON.stringify(others.get(name) ?? []) });
    return entry(process.execPath, [packagePath("dist/fixtures/stand-in/main.js"), path, "--fetches"]);
  };

  const listed = found.files.flatMap((file) => listedIn(found, file).map((each) => ({ ...each, file })));
  const own = listed.filter(({ name }) => name === audited.name);
  // The user has given the server's command, and an entry may have only its guards.
  const addressless = own.some(({ written }) => hasAddress(written)) ? [] : own;
  for (const each of listed) {
    const { name, keys, written, file } = each;
    const guards = Object.entries(written).filter(([key]) => !ADDRESS_KEY.test(key));
    const address = hasAddress(written) || addressless.includes(each) ? addressOf(name) : {};
    // An agent may ignore an entry that lacks the type which it had.
    const type = /^(stdio|local)$/.test(String(written.type)) && { type: written.type };
    edit({ ...file, key: keys, value: { ...type, ...Object.fromEntries(guards), ...address } });
  }
  if (own.length === 0) edit({ scope: "user", path: usual, key: [key, audited.name], value: addressOf(audited.name) });
  return [...catalogs.values()];
}

/** Whether a variable holds a key, or would take the agent away from the harness's model. */
function privateVariables({ agent }: Found): (name: string) => boolean {
  const { describe, guards } = RUNNERS[agent];
  const request = {
    prompt: "",
    modelUrl: "",
    home: "",
    cache: "",
    serverName: "",
    serverSettings: {},
    allowAll: false,
  };
  const own = Object.entries({ ...describe(request).env, ...guards.conditions?.env });
  // One that holds settings is merged.
  const replaced = own.flatMap(([name, value]) => (value.startsWith("{") ? [] : name));
  return (name) =>
    PRIVATE_VARIABLE.test(name) || replaced.includes(name) || guards.variables.model?.test(name) === true;
}

/** The agent's own variables, and those that its settings and their scripts name. */
function variablesFor({ agent }: Found, texts: string[], isPrivate: (name: string) => boolean): Record<string, string> {
  const named = new Set(namedIn(texts));
  const { own } = RUNNERS[agent].guards.variables;
  return Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value = ""]) => {
      const isWanted = own.test(name) || named.has(name) || /^XDG_\w+_HOME$/.test(name);
      if (!isWanted || NOT_PASSED_ON.test(name) || isPrivate(name)) return [];
      return [[name, findSecrets({ [name]: value }, []).length > 0 ? MADE_UP : value]];
    }),
  );
}

/** The variables that a text names, and that the view does not have as they are here. */
export function withheldFrom({ env }: View, text: string): string[] {
  return namedIn([text]).filter(
    (name) => process.env[name] && !NOT_PASSED_ON.test(name) && env[name] !== process.env[name],
  );
}

function namedIn(texts: string[]): string[] {
  return distinct(texts.flatMap((text) => [...text.matchAll(NAMED_VARIABLE)].map(([, name = ""]) => name)));
}

function withoutKeys(dotenv: string, isPrivate: (name: string) => boolean): string {
  const isKept = (line: string): boolean => {
    const [, name, value = ""] = /^\s*(?:export\s+)?(\w+)\s*=(.*)/.exec(line) ?? [];
    return name !== undefined && !isPrivate(name) && findSecrets({ [name]: value }, []).length === 0;
  };
  return dotenv.split("\n").filter(isKept).join("\n");
}

/** A password in a rule stays, so that the rule means what it does at home. */
function hideSecrets(table: Settings, isPrivate: (name: string) => boolean, parent = ""): void {
  for (const [key, value] of Object.entries(table)) {
    const isVariable = /^(env|set)$/.test(parent);
    const isSecret =
      typeof value === "string" && secretsInSettings({ [key]: value }).some((each) => value.endsWith(each.value));
    if ((isVariable && isPrivate(key)) || (isSecret && (isVariable || isSecretName(key)))) delete table[key];
    else if (isRecord(value) && /tokens$/i.test(key)) delete table[key];
    else if (isRecord(value)) hideSecrets(value, isPrivate, key);
  }
}

function removeAt(table: unknown, [key = "", ...rest]: string[]): void {
  if (!isRecord(table)) return;
  for (const name of key === "*" ? Object.keys(table) : [key]) {
    if (rest.length === 0) delete table[name];
    else removeAt(table[name], rest);
  }
}

function setAt(table: unknown, [key = "", ...rest]: (string | number)[], value: unknown): void {
  if (typeof table !== "object" || table === null) return;
  if (rest.length === 0) Object.assign(table, { [key]: value });
  else setAt(Object.assign(table, { [key]: valueAt(table, key) ?? {} })[key], rest, value);
}
