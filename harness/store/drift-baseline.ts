// A baseline for `contract check` and `contract verify`. Its entries name a finding's subject and its kind.

import { existsSync } from "node:fs";
import { type BaselineEntry, BaselineSchema } from "../../cases/format/baseline.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { groupBy } from "../../cases/format/io/lists.ts";
import { readYamlFile } from "../../cases/format/io/yaml-file.ts";
import type { Drift } from "../../fake-ghidra/ghidra-mcp/check.ts";
import { CHECKS } from "../judge/checks/all.ts";
import { claimBaseline, writeBaseline } from "./baseline-file.ts";

export interface BaselineFlags {
  baseline?: string;
  updateBaseline?: boolean;
}

export interface SortedDrift {
  findings: Drift[];
  known: Drift[];
  /** What the baseline accepts, and is no longer found. */
  stale: Drift[];
}

/** Reads the baseline. Returns what sorts findings by it, and first writes them to it if that is asked for. */
export function driftBaseline({ baseline: file, updateBaseline }: BaselineFlags): (found: Drift[]) => SortedDrift {
  if (file === undefined && updateBaseline) {
    throw new InputError("--update-baseline needs a file to write. Add --baseline FILE.");
  }
  if (file !== undefined && updateBaseline) claimBaseline(file);
  const written = file === undefined || (updateBaseline && !existsSync(file)) ? [] : readEntries(file);
  return (found) => {
    const entries = updateBaseline ? entriesFor(found, written) : written;
    if (file !== undefined && updateBaseline) writeBaseline(file, { known: entries });
    const isKnown = (drift: Drift): boolean =>
      entries.some((entry) => isAbout(entry, drift) && (entry.received?.includes(drift.message) ?? true));
    const stale = entries.flatMap((entry) => {
      const messages = found.filter((drift) => isAbout(entry, drift)).map(({ message }) => message);
      const gone =
        entry.received?.filter((message) => !messages.includes(message)) ?? (messages[0] ? [] : [entry.reason]);
      return gone.map((message) => ({ kind: entry.check, subject: entry.case, message }));
    });
    return { findings: found.filter((drift) => !isKnown(drift)), known: found.filter(isKnown), stale };
  };
}

function readEntries(file: string): BaselineEntry[] {
  const { value, locate } = readYamlFile(file, BaselineSchema);
  const ofRun = value.known.findIndex(({ check }) => CHECKS.has(check));
  if (ofRun < 0 && !value.untested) return value.known;
  const place = locate(ofRun < 0 ? ["untested"] : ["known", ofRun, "check"]);
  throw new InputError(`${place}: this is the baseline of a run. Give --baseline a file of its own.`);
}

function isAbout(entry: BaselineEntry, { kind, subject }: Drift): boolean {
  return entry.case === subject && entry.check === kind;
}

function entriesFor(found: Drift[], earlier: BaselineEntry[]): BaselineEntry[] {
  return [...groupBy(found, ({ kind, subject }) => `${kind} ${subject}`).values()].map((group) => ({
    case: group[0].subject,
    check: group[0].kind,
    received: group.map(({ message }) => message),
    reason: earlier.find((entry) => isAbout(entry, group[0]))?.reason ?? "It was so when the baseline was written.",
  }));
}
