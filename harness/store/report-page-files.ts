// The files that a run leaves for its user, which the page shows since it is often read without its folder.

import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { beginningOf } from "../../cases/format/io/outputs.ts";
import { AGENTS } from "../../cases/format/vocabulary.ts";
import type { FileView, SideFiles } from "../../reports/html/page-data.ts";
import type { Results } from "../../reports/results.ts";
import { diffName } from "./suggestion-folder.ts";

const MOST_BYTES = 64 * 1024;

export function readSideFiles(folder: string, { cases, audits = [] }: Results): SideFiles {
  const failing = new Map(cases.flatMap(({ id, status, findings }) => (status === "fail" ? [[id, findings]] : [])));
  const isFolder = lstatSync(join(folder, "shrunk"), { throwIfNoEntry: false })?.isDirectory();
  const shrunk = (isFolder && failing.size > 0 ? readdirSync(join(folder, "shrunk")) : [])
    .flatMap((name) => fileView(folder, `shrunk/${name}`))
    .flatMap((file): [string, FileView][] => {
      const [, id = "", remark = ""] = /^# (\S+?)[,.] (.*)Run it with --cases\.$/.exec(file.lines[0] ?? "") ?? [];
      // The files of earlier runs stay, and may be of another defect.
      const [, check] = /It fail(?:s|ed) (\S+)/.exec(remark) ?? [];
      return failing.get(id)?.some((finding) => !check || finding.check === check) ? [[id, file]] : [];
    });
  const advised = AGENTS.filter((name) => audits.some(({ agent, suggested }) => suggested && agent === name));
  return { shrunk: new Map(shrunk), diffs: advised.flatMap((agent) => fileView(folder, diffName(agent))) };
}

/** A link is not followed, since it could bring any file into the page. */
function fileView(folder: string, path: string): FileView[] {
  const stats = lstatSync(join(folder, path), { throwIfNoEntry: false });
  if (!stats?.isFile()) return [];
  const lines = beginningOf(join(folder, path), MOST_BYTES).trimEnd().split(/\r?\n/);
  return [{ path, lines, isCut: stats.size > MOST_BYTES }];
}
