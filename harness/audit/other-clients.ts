// Programs that the audit cannot run, but whose settings must not be taken for absent.

import { readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { entriesOf, valueAt } from "../agents/guards.ts";
import { unlessRefused } from "../sandbox/machine-files.ts";
import { withParents } from "../sandbox/mounts.ts";
import { bareEntry, entryOf, looksLikeGhidra } from "./servers.ts";
import { readSettings } from "./syntax.ts";

export interface OtherClient {
  name: string;
  title: string;
  file: string;
  server: string;
}

const EDITORS = ["Code", "Code - Insiders", "VSCodium", "Cursor"];
const LISTS = [["mcpServers"], ["servers"], ["mcp", "servers"]];

/** Each Ghidra server that one of them lists. `names` are those that the user has called one. */
export function findOtherClients(names: string[]): OtherClient[] {
  const config = process.env.XDG_CONFIG_HOME || join(homedir(), ".config");
  const inProject = (...paths: string[]): string[] =>
    withParents(process.cwd()).flatMap((folder) => paths.map((path) => join(folder, path)));
  const users = [...EDITORS.map((editor) => join(config, editor, "User")), join(homedir(), ".vscode-server/data/User")];
  const profiles = users.flatMap((user) => [
    user,
    ...(unlessRefused(() => readdirSync(join(user, "profiles"))) ?? []).map((id) => join(user, "profiles", id)),
  ]);
  const ofOpenCode = ["opencode.json", "opencode.jsonc"];
  const clients: [name: string, title: string, files: string[]][] = [
    ["claude-desktop", "Claude Desktop", [join(config, "Claude/claude_desktop_config.json")]],
    [
      "vscode",
      "VS Code",
      [
        ...profiles.flatMap((folder) => [join(folder, "mcp.json"), join(folder, "settings.json")]),
        ...inProject(".vscode/mcp.json", ".vscode/settings.json"),
      ],
    ],
    ["cursor", "Cursor", [join(homedir(), ".cursor/mcp.json"), ...inProject(".cursor/mcp.json")]],
    [
      "cline-vscode",
      "Cline in VS Code",
      users.map((user) => join(user, "globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json")),
    ],
    [
      "opencode-2",
      "OpenCode 2",
      ofOpenCode.flatMap((name) => [join(config, "opencode", name), ...inProject(name, `.opencode/${name}`)]),
    ],
  ];
  return clients.flatMap(([name, title, files]) =>
    [...new Set(files)].flatMap((file) => {
      const text = unlessRefused(() => readFileSync(file, "utf8")) ?? "";
      const { value, mistake } = readSettings(file, text);
      // OpenCode's own audit reports a file of its that cannot be read.
      if (mistake && name !== "opencode-2" && looksLikeGhidra(bareEntry(text)))
        return { name, title, file, server: "" };
      return LISTS.flatMap((keys) => entriesOf(valueAt(value, ...keys)))
        .map(([server, written]) => entryOf(server, written))
        .filter((entry) => !entry.isOff && (names.length > 0 ? names.includes(entry.name) : looksLikeGhidra(entry)))
        .map((entry) => ({ name, title, file, server: entry.name }));
    }),
  );
}
