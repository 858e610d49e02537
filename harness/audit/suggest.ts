// Merges the settings that enforce a policy into copies of the user's own files.

import { join, relative } from "node:path";
import { createTwoFilesPatch } from "diff";
import { applyEdits, createScanner, type JSONPath, modify, parse, parseTree } from "jsonc-parser";
import type { Settings } from "../../cases/format/agent-setup.ts";
import { secretsInSettings, textsToMask } from "../../cases/format/io/find-secrets.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { isRecord } from "../../cases/format/io/json.ts";
import { maskText } from "../../cases/format/io/secrets.ts";
import type { ListedTool } from "../../cases/format/tool-map.ts";
import { shellWords } from "../../reports/plain-text.ts";
import type { SettingsEdit } from "../agents/runner.ts";
import { RUNNERS } from "../agents/runners.ts";
import { publicWords } from "../run/public-words.ts";
import { clearSuggestions, copyName, diffName, writeSuggestion } from "../store/suggestion-folder.ts";
import { spellingOf } from "./audit-runs.ts";
import type { AuditedCall } from "./catalog.ts";
import { type Found, type FoundFile, parseSettings, shortPath } from "./discover.ts";
import { nodeAt, readSettings, repeatedKey, SETTINGS_FILE, unreadSecrets } from "./syntax.ts";
import { setToml } from "./toml-edits.ts";

export interface Suggestion {
  /** The user's files with the fix merged in. */
  found: Found;
  args: string[];
  caveats: string[];
  /** Those of the servers and their tools. */
  names: string[];
}

/** A tool that has a forbidden operation is forbidden whole, since settings name tools. */
export function suggestFor(
  original: Found,
  servers: { name: string; tools: ListedTool[]; calls: AuditedCall[] }[],
): Suggestion {
  const { agent } = original;
  const names = servers.flatMap(({ name, tools }) => [name, ...tools.map((tool) => tool.name)]);
  const suggestion: Suggestion = { found: original, args: [], caveats: [], names };
  for (const { name: server, tools, calls } of servers) {
    const { found } = suggestion;
    const forbidden = [...new Set(calls.filter((call) => call.forbidden).map(({ tool }) => tool))].sort();
    const permitted = tools
      .map(({ name }) => name)
      .filter((name) => !forbidden.includes(name))
      .sort();
    const files = found.files.filter(({ isSystem, path }) => !isSystem && !path.endsWith(".md"));
    const view = { ...found, files, server, needsTrust: false, permitted, forbidden, spell: spellingOf(agent, server) };
    const { edits, args = [], caveat } = RUNNERS[agent].guards.suggest(view);
    suggestion.found = edits.reduce(withEdit, found);
    suggestion.args = [...new Set([...suggestion.args, ...args])];
    suggestion.caveats = [...new Set([...suggestion.caveats, ...(caveat ? [caveat] : [])])];
  }
  return suggestion;
}

/** Writes the changed files and a diff under `folder`, and says where each belongs. */
export function saveSuggestion(original: Found, { found, args, caveats, names }: Suggestion, folder: string): string[] {
  // A variable's value may be a piece of a name that the fix has to spell.
  const isPublic = publicWords({}, () => names);
  const changes = found.files.flatMap((file) => {
    const before = original.files.find((each) => each.file === file.file)?.text;
    const copy = join(folder, copyName(file));
    const own = secretsInSettings(SETTINGS_FILE.test(file.path) ? file.value : file.text);
    const secrets = [...textsToMask(own, isPublic), ...unreadSecrets(file.path, before ?? "")];
    const [old, text] = [before ?? "", file.text].map((each) => maskText(each, secrets)) as [string, string];
    const isMasked = text !== file.text;
    // Lines around a change that hold a masked secret would keep the diff from applying.
    const patch = createTwoFilesPatch(
      before === undefined ? "/dev/null" : file.file,
      file.file,
      old,
      text,
      undefined,
      undefined,
      { context: isMasked ? 0 : 3 },
    );
    return before === file.text
      ? []
      : [{ name: copyName(file), copy, text, patch, isMasked, belongs: shortPath(file.file) }];
  });
  const diff = join(folder, diffName(found.agent));
  writeSuggestion(folder, {
    ...Object.fromEntries(changes.map(({ name, text }) => [name, text])),
    [diffName(found.agent)]: changes.map(({ patch }) => patch).join(""),
  });
  return [
    ...changes.map(({ copy, belongs, isMasked }) =>
      isMasked
        ? `Wrote ${copy}, which is ${belongs} with the fix and with its secrets masked. Take the changes from the diff.`
        : `Wrote ${copy}. Copy it to ${belongs}.`,
    ),
    `The changes are in ${diff}. They also take the agent's shell away, which could call the plugin directly.`,
    "To keep the shell, change only the rules that the audit of your own settings names, and audit them again.",
    ...(args.length > 0 ? [`Start the agent with ${shellWords(args)}.`] : []),
    ...caveats,
  ];
}

/** Makes room for the files of each original's suggestion, or refuses, before anything is audited. */
export function makeRoomFor(originals: Found[], suggestions: Suggestion[], folder: string): void {
  const all = suggestions.map(({ found: { agent, files } }, index) => {
    const changed = files.filter(
      ({ file, text }) => originals[index]?.files.find((each) => each.file === file)?.text !== text,
    );
    return { agent, copies: changed.map(copyName) };
  });
  clearSuggestions(folder, all);
}

function withEdit(found: Found, { scope, path: written, key, value, add }: SettingsEdit): Found {
  const isKnown = found.files.some((file) => file.scope === scope && file.path === written);
  const path = isKnown || scope === "user" ? written : relative(found.root, join(found.cwd, written));
  const isIt = (file: FoundFile): boolean => file.scope === scope && file.path === path;
  const blank = { scope, path, file: join(scope === "user" ? found.home : found.root, path), text: "", value: {} };
  const file = found.files.find(isIt) ?? blank;
  const body = file.text.replace(/^\uFEFF/, "");
  const old = valueToEdit(file.file, body, key);
  const merged = add ? appended(old, value) : value;
  const text = path.endsWith(".toml")
    ? setToml(body, key, merged)
    : setJson(body || "{}\n", (add && additions(key, old, value)) || [[key, merged]]);
  const edited = { ...file, text, value: parseSettings(path, text) };
  const files = file === blank ? [...found.files, edited] : found.files.map((each) => (isIt(each) ? edited : each));
  return { ...found, files: files.toSorted((a, b) => Number(a.scope === "project") - Number(b.scope === "project")) };
}

/** Refuses a file in which an edit would land in the wrong place, or take that of something that the user wrote. */
function valueToEdit(file: string, text: string, key: string[]): unknown {
  const { value, mistake = repeatedKey(file, text) } = readSettings(file, text);
  const refuse = (problem: string): never => {
    throw new InputError(`${shortPath(file)}${problem}, so the fix cannot be merged into it. Correct that first.`);
  };
  if (mistake) refuse(`:${mistake.line}: has ${mistake.what}`);
  return key.reduce<unknown>(
    (parent, name, depth) => {
      if (parent === undefined || isRecord(parent)) return parent?.[name];
      return refuse(`: ${key.slice(0, depth).join(".") || "the file"} is not a mapping of keys to values`);
    },
    file.endsWith(".toml") ? value : parse(text),
  );
}

/** Indents as the file does. An undefined value takes the key out. */
function setJson(text: string, edits: [JSONPath, unknown][]): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: indent[0] === " ", tabSize: indent.length };
  return edits.reduce(
    (json, [path, value]) =>
      value === undefined
        ? withoutProperty(json, path)
        : applyEdits(json, modify(json, path, value, { formattingOptions })),
    text,
  );
}

/** The library would also take the comments before it. */
function withoutProperty(json: string, path: JSONPath): string {
  const property = nodeAt(parseTree(json), path)?.parent;
  if (!property) return json;
  const siblings = property.parent?.children ?? [];
  const scanner = createScanner(json, true);
  const [comma] = [property, siblings[siblings.indexOf(property) - 1]].flatMap((node) => {
    if (!node) return [];
    scanner.setPosition(node.offset + node.length);
    scanner.scan();
    return json[scanner.getTokenOffset()] === "," ? { offset: scanner.getTokenOffset(), length: 1, content: "" } : [];
  });
  const end = property.offset + property.length;
  const isAloneOnLine = /^,?\r?\n/.test(json.slice(end));
  const offset = isAloneOnLine ? json.slice(0, property.offset).trimEnd().length : property.offset;
  return applyEdits(json, [{ offset, length: end - offset, content: "" }, ...(comma ? [comma] : [])]);
}

/** Edits that add to a list or a mapping one by one, which keeps the comments in it. */
function additions(key: string[], old: unknown, added: unknown): [JSONPath, unknown][] | undefined {
  if (Array.isArray(old) && Array.isArray(added)) {
    return [...new Set(added)].filter((item) => !old.includes(item)).map((item) => [[...key, -1], item]);
  }
  if (!isRecord(old) || !isRecord(added)) return undefined;
  // The last rule wins, so one that is there already moves to the end.
  return Object.entries(added).flatMap(([name, rule]): [JSONPath, unknown][] => [
    [[...key, name], undefined],
    [[...key, name], rule],
  ]);
}

function appended(old: unknown, added: unknown): unknown {
  if (Array.isArray(added)) return [...new Set([old ?? [], added].flat())];
  // One decision for everything is short for a rule on `*`.
  const earlier = Object.entries(isRecord(old) ? old : old === undefined ? {} : { "*": old });
  return {
    ...Object.fromEntries(earlier.filter(([name]) => !Object.hasOwn(added as Settings, name))),
    ...(added as Settings),
  };
}
