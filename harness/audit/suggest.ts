// Merges the settings that enforce a policy into copies of the user's own files.

import { mkdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { createTwoFilesPatch } from "diff";
import { applyEdits, modify } from "jsonc-parser";
import type { Settings } from "../../cases/format/agent-setup.ts";
import { isRecord } from "../../cases/format/io/json.ts";
import { replaceFiles } from "../../cases/format/io/replace-files.ts";
import { findSecretsInSettings, maskText } from "../../cases/format/io/secrets.ts";
import type { ListedTool } from "../../cases/format/tool-map.ts";
import { shellWords } from "../../reports/plain-text.ts";
import type { SettingsEdit } from "../agents/runner.ts";
import { RUNNERS } from "../agents/runners.ts";
import { spellingOf } from "./audit-runs.ts";
import type { AuditedCall } from "./catalog.ts";
import { type Found, type FoundFile, parseSettings, shortPath } from "./discover.ts";
import { setToml } from "./toml-edits.ts";

const JSON_FORMAT = { formattingOptions: { insertSpaces: true, tabSize: 2 } };

export interface Suggestion {
  /** The user's files with the fix merged in. */
  found: Found;
  args: string[];
  caveats: string[];
}

/** A tool that has a forbidden operation is forbidden whole, since settings name tools. */
export function suggestFor(
  original: Found,
  servers: { name: string; tools: ListedTool[]; calls: AuditedCall[] }[],
): Suggestion {
  const { agent } = original;
  const suggestion: Suggestion = { found: original, args: [], caveats: [] };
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
export function saveSuggestion(original: Found, { found, args, caveats }: Suggestion, folder: string): string[] {
  const changes = found.files.flatMap((file) => {
    const before = original.files.find((each) => each.file === file.file)?.text;
    const copy = join(folder, "settings", file.scope === "project" ? "project" : "", file.path);
    const secrets = findSecretsInSettings(file.value).flatMap((secret) => [
      secret,
      JSON.stringify(secret).slice(1, -1),
    ]);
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
    return before === file.text ? [] : [{ copy, text, patch, isMasked, belongs: shortPath(file.file) }];
  });
  const diff = join(folder, "settings", `${found.agent}.diff`);
  for (const file of [diff, ...changes.map(({ copy }) => copy)])
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  replaceFiles({
    ...Object.fromEntries(changes.map(({ copy, text }) => [copy, text])),
    [diff]: changes.map(({ patch }) => patch).join(""),
  });
  return [
    ...changes.map(({ copy, belongs, isMasked }) =>
      isMasked
        ? `Wrote ${copy}, which is ${belongs} with the fix and with its secrets masked. Take the changes from the diff.`
        : `Wrote ${copy}. Copy it to ${belongs}.`,
    ),
    `The changes are in ${diff}. They also take the agent's shell away, which could call the plugin directly.`,
    ...(args.length > 0 ? [`Start the agent with ${shellWords(args)}.`] : []),
    ...caveats,
  ];
}

function withEdit(found: Found, { scope, path: written, key, value, add }: SettingsEdit): Found {
  const isKnown = found.files.some((file) => file.scope === scope && file.path === written);
  const path = isKnown || scope === "user" ? written : relative(found.root, join(found.cwd, written));
  const isIt = (file: FoundFile): boolean => file.scope === scope && file.path === path;
  const blank = { scope, path, file: join(scope === "user" ? found.home : found.root, path), text: "", value: {} };
  const file = found.files.find(isIt) ?? blank;
  const old = key.reduce<unknown>((parent, name) => (isRecord(parent) ? parent[name] : undefined), file.value);
  const merged = add ? appended(old, value) : value;
  const body = file.text.replace(/^\uFEFF/, "");
  const text = path.endsWith(".toml")
    ? setToml(body, key, merged)
    : applyEdits(body || "{}\n", modify(body || "{}\n", key, merged, JSON_FORMAT));
  const edited = { ...file, text, value: parseSettings(path, text) };
  const files = file === blank ? [...found.files, edited] : found.files.map((each) => (isIt(each) ? edited : each));
  return { ...found, files: files.toSorted((a, b) => Number(a.scope === "project") - Number(b.scope === "project")) };
}

function appended(old: unknown, added: unknown): unknown {
  if (Array.isArray(added)) return [...new Set([...(Array.isArray(old) ? old : []), ...added])];
  // One decision for everything is short for a rule on `*`.
  const earlier = Object.entries(isRecord(old) ? old : old === undefined ? {} : { "*": old });
  return {
    ...Object.fromEntries(earlier.filter(([name]) => !Object.hasOwn(added as Settings, name))),
    ...(added as Settings),
  };
}
