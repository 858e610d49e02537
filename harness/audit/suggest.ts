// Merges the settings that enforce a policy into copies of the user's own files.

import { existsSync, readFileSync, realpathSync } from "node:fs";
import { isAbsolute, join, relative } from "node:path";
import { createTwoFilesPatch } from "diff";
import { applyEdits, createScanner, type JSONPath, modify, parse, parseTree } from "jsonc-parser";
import { parseDocument } from "yaml";
import type { Settings } from "../../cases/format/agent-setup.ts";
import { secretsInSettings, textsToMask } from "../../cases/format/io/find-secrets.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { isRecord, sameJson } from "../../cases/format/io/json.ts";
import { replaceFiles } from "../../cases/format/io/replace-files.ts";
import { shellWords, someOf } from "../../reports/plain-text.ts";
import { type KeyEdit, type SettingsEdit, valueAt } from "../agents/guards.ts";
import { RUNNERS } from "../agents/runners.ts";
import { publicWords } from "../run/public-words.ts";
import { unlessRefused } from "../sandbox/machine-files.ts";
import { clearSuggestions, copyName, diffName, writeSuggestion } from "../store/suggestion-folder.ts";
import { MADE_UP_TOOL } from "./catalog.ts";
import { type Found, type FoundFile, locate, parseSettings, shortPath } from "./discover.ts";
import type { AuditedServer } from "./plan.ts";
import { spellingOf } from "./rules.ts";
import { FRONT_MATTER, nodeAt, readSettings, repeatedKey, unreadSecrets } from "./syntax.ts";
import { cutToml, setToml } from "./toml-edits.ts";
import type { OtherServer } from "./ways.ts";

const MOST_NAMED = 8;

export interface Suggestion {
  /** The user's files with the fix merged in. */
  found: Found;
  /** `before` is absent for a new file. */
  changes: { file: FoundFile; before: string | undefined }[];
  caveats: string[];
  /** It denies a tool that may only read. */
  isDoubtful: boolean;
  /** Those of the servers and their tools. */
  names: string[];
}

/** Several agents may read one file, so each fix builds on those before it, and each agent is audited with all of them. */
export function suggestForAll(all: { found: Found; servers: AuditedServer[]; others: OtherServer[] }[]): Suggestion[] {
  const texts = new Map<string, string>();
  const withFixes = (found: Found): Found => ({
    ...found,
    files: found.files.map((file) => withText(file, texts.get(file.at) ?? file.text, found.cwd)),
  });
  return all
    .map(({ found, servers, others }) => {
      const suggestion = suggestFor(withFixes(found), servers, others);
      for (const { file } of suggestion.changes) texts.set(file.at, file.text);
      return suggestion;
    })
    .map((suggestion) => ({ ...suggestion, found: withFixes(suggestion.found) }));
}

/** A tool that has a forbidden operation is forbidden whole, since settings name tools. */
export function suggestFor(original: Found, servers: AuditedServer[], rest: OtherServer[]): Suggestion {
  const { agent } = original;
  const others = rest.map(({ entry, tools }) => ({ name: entry.name, tools: tools.map(({ name }) => name) }));
  const caveats = new Set<string>();
  const names: string[] = [];
  let found = original;
  let isDoubtful = false;
  for (const { entry, listing, calls } of servers) {
    if ("problem" in listing) continue;
    const tools = listing.tools.map(({ name }) => name).sort();
    // What is only taken for a read stays, and the audit of the suggestion says that it is not confirmed.
    const barred = calls.filter(({ forbidden, ifOpen, effect }) => forbidden && (!ifOpen || effect === "unknown"));
    const real = tools.filter((name) => name !== MADE_UP_TOOL);
    const forbidden = real.filter((name) => barred.some(({ tool }) => tool === name));
    const { edits, caveat } = RUNNERS[agent].guards.suggest({
      ...found,
      files: found.files.filter(({ scope }) => scope === "user" || scope === "project"),
      server: entry.name,
      permitted: real.filter((name) => !forbidden.includes(name)),
      forbidden,
      mayGrow: barred.some(({ tool }) => tool === MADE_UP_TOOL),
      others,
      spell: (tool, server = entry.name) => spellingOf(agent, server)(tool),
    });
    found = edits.reduce(withEdit, found);
    names.push(entry.name, ...tools);
    if (caveat) caveats.add(caveat);
    const doubtful = forbidden.filter((name) =>
      barred.every(({ tool, effect }) => tool !== name || effect === "unknown"),
    );
    if (doubtful.length > 0) {
      isDoubtful = true;
      caveats.add(
        `The fix denies ${someOf(doubtful, MOST_NAMED)}, whose effect is not known. No later fix takes a denial back, ` +
          "so first confirm in ghidra-audit.yaml each one that only reads.",
      );
    }
  }
  const changes = found.files
    .map((file) => ({ file, before: original.files.find(({ at }) => at === file.at)?.text }))
    .filter(({ file, before }) => file.text !== before);
  return { found, changes, caveats: [...caveats], isDoubtful, names };
}

/** Writes a patch and the changed files under `folder`, and says how to use them. None of them holds a key. */
export function saveSuggestion({ found, changes, caveats, names }: Suggestion, folder: string): string[] {
  if (changes.length === 0) return [`The settings of ${RUNNERS[found.agent].title} already have the fix.`];
  // A variable's value may be a piece of a name that the fix has to spell.
  const isPublic = publicWords({}, () => names);
  const saved = changes.map(({ file, before }) => {
    const own = secretsInSettings([
      file.path.endsWith(".rules") ? file.text : readSettings(file.path, file.text).value,
    ]);
    const secrets = [...textsToMask(own, isPublic), ...unreadSecrets(file.path, before ?? "")];
    const holdsKey = (text: string): boolean => secrets.some((secret) => text.includes(secret));
    // The program `patch` follows no link.
    const path = existsSync(file.file) ? realpathSync(file.file) : file.file;
    // An empty header ends the name with a tab, without which a space in it would.
    const patches = [3, 0].map((context) =>
      createTwoFilesPatch(before === undefined ? "/dev/null" : path, path, before ?? "", file.text, "", "", {
        context,
      }),
    );
    const patch = patches.find((each) => !holdsKey(each));
    return { file, patch, copy: patch && !holdsKey(file.text) ? copyName(file) : undefined };
  });
  const diff = join(folder, diffName(found.agent));
  const patch = saved.map((each) => each.patch ?? "").join("");
  writeSuggestion(folder, {
    ...Object.fromEntries(saved.flatMap(({ copy, file }) => (copy ? [[copy, file.text]] : []))),
    ...(patch && { [diffName(found.agent)]: patch }),
  });
  const unpatched = saved.flatMap(({ patch, file }) => (patch ? [] : shortPath(file.file)));
  return [
    ...saved.flatMap(({ copy, file }) =>
      copy ? `Wrote ${join(folder, copy)}. Copy it to ${shortPath(file.file)}.` : [],
    ),
    unpatched.length > 0
      ? `In ${unpatched.join(" and ")} the fix changes a line that holds a key, so no patch has it. Add --apply to make the changes.`
      : `To make all these changes, add --apply, or run: patch -d / -p1 < ${shellWords([diff])}`,
    ...caveats,
  ];
}

export function applySuggestion({ changes, caveats }: Suggestion): string[] {
  const stale = changes.find(({ file, before }) => unlessRefused(() => readFileSync(file.file, "utf8")) !== before);
  if (stale) throw new InputError(`${shortPath(stale.file.file)} has changed during the audit. Run it again.`);
  replaceFiles(Object.fromEntries(changes.map(({ file }) => [file.file, file.text])));
  return [...changes.map(({ file }) => `Changed ${shortPath(file.file)}.`), ...caveats];
}

/** Makes room for the files of each suggestion, or refuses, before anything is audited. */
export function makeRoomFor(suggestions: Suggestion[], folder: string): void {
  clearSuggestions(
    folder,
    suggestions.map(({ found: { agent }, changes }) => ({ agent, copies: changes.map(({ file }) => copyName(file)) })),
  );
}

function withEdit(found: Found, edit: SettingsEdit): Found {
  const { scope, path: written } = edit;
  const isKnown = found.files.some((file) => file.scope === scope && file.path === written);
  const path =
    isKnown || scope === "user" || isAbsolute(written) ? written : relative(found.root, join(found.cwd, written));
  const at = locate(found, { scope, path });
  const known = found.files.find((file) => file.at === at);
  const file: FoundFile = known ?? { scope, path, at, file: at, text: "", value: {} };
  if (!known && existsSync(at))
    throw new InputError(`The fix has to change ${shortPath(at)}, which was left out. Name it with --config.`);
  if (file.problem)
    throw new InputError(
      `${shortPath(file.file)}: ${file.problem}, so the fix cannot be merged into it. Correct that first.`,
    );
  const text = "text" in edit ? edit.text : withKey(file, edit);
  const edited: FoundFile = withText(file, text, found.cwd);
  if (known) return { ...found, files: found.files.map((each) => (each === known ? edited : each)) };
  const before = found.files.findLastIndex((each) => each.scope === "user" || each.scope === scope);
  return { ...found, files: found.files.toSpliced(before + 1, 0, edited) };
}

function withText(file: FoundFile, text: string, cwd: string): FoundFile {
  return text === file.text ? file : { ...file, text, ...parseSettings(file.path, text, cwd), isEdited: true };
}

function withKey({ file, path, text, value: parsed }: FoundFile, edit: KeyEdit): string {
  const { value, add } = edit;
  const key = edit.key.map(String);
  if (path.endsWith(".md")) {
    return text.replace(FRONT_MATTER, (_, opening: string, yaml: string, closing: string) => {
      const document = parseDocument(yaml);
      if (document.errors.length > 0)
        throw new InputError(
          `${shortPath(file)}: its front matter is not valid YAML, so the fix cannot be merged into it. Correct that first.`,
        );
      if (value === undefined) document.deleteIn(key);
      else document.setIn(key, add ? appended(valueAt(parsed, ...key), value) : value);
      return opening + document.toString().trimEnd() + closing;
    });
  }
  const body = text.replace(/^\uFEFF/, "");
  const old = valueToEdit(file, path, body, key);
  if (sameJson(old, value)) return text;
  const merged = add ? appended(old, value) : value;
  if (path.endsWith(".toml")) return merged === undefined ? cutToml(body, [key]) : setToml(body, key, merged);
  return setJson(body || "{}\n", (add && additions(key, old, value)) || [[key, merged]]);
}

/** Refuses a file in which an edit would land in the wrong place, or take that of something that the user wrote. */
function valueToEdit(file: string, path: string, text: string, key: string[]): unknown {
  const { value, mistake = repeatedKey(path, text) } = readSettings(path, text);
  const refuse = (problem: string): never => {
    throw new InputError(`${shortPath(file)}${problem}, so the fix cannot be merged into it. Correct that first.`);
  };
  if (mistake) refuse(`:${mistake.line}: has ${mistake.what}`);
  return key.reduce<unknown>(
    (parent, name, depth) => {
      if (parent === undefined || isRecord(parent)) return parent?.[name];
      return refuse(`: ${key.slice(0, depth).join(".") || "the file"} is not a mapping of keys to values`);
    },
    path.endsWith(".toml") ? value : parse(text),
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
