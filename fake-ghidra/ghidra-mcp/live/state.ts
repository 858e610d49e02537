// Shows whether a program has changed, as far as the plugin's listings can.

import type { ProgramState } from "../../../cases/format/manifest.ts";
import { valueAt } from "../../../cases/format/placeholders.ts";
import { readListing } from "./listings.ts";
import type { OpenProgram } from "./program.ts";
import type { Reader } from "./reader.ts";

/** Of either version of the plugin. Those about one function look at the one that the calls use. */
const LISTINGS = [
  "/list_open_programs",
  "/get_project_info",
  "/get_metadata",
  "/get_current_program_info",
  "/list_segments",
  "/list_functions",
  "/find_functions",
  "/list_globals",
  "/list_data_items",
  "/list_data_types",
  "/list_bookmarks",
  "/list_function_tags",
  "/list_property_maps",
  "/get_function_documentation",
  "/get_functions",
  "/get_comment",
];
const ROWS = 5000;
const EXCERPT = { before: 60, after: 120 };

/** Reads the program's state. Returns what reads it again, and says how it differs. */
export async function watchProgram(
  reader: Reader,
  { name, samples }: OpenProgram,
): Promise<() => Promise<ProgramState>> {
  const read = (path: string) =>
    readListing(reader, path, {
      program: name,
      limit: ROWS,
      ...(path.startsWith("/get_") && { address: samples.function, function: samples.function }),
    });
  const isAnalysing = valueAt((await read("/analysis_status"))?.json, "analyzing") === true;
  const earlier = new Map<string, string>();
  for (const path of LISTINGS) {
    const reply = await read(path);
    if (reply && reply.error === undefined) earlier.set(path, reply.text);
  }

  return async () => {
    const state: ProgramState = { listings: [...earlier.keys()], changes: [], ...(isAnalysing && { isAnalysing }) };
    for (const [route, before] of earlier) {
      const { text: after = "", error } = (await read(route)) ?? {};
      // A plugin that has stopped answering would cost a timeout for each listing.
      if (after === "") return { ...state, unread: `${route}: ${error}` };
      if (after !== before) state.changes.push({ route, ...aroundDifference(before, after) });
    }
    return state;
  };
}

function aroundDifference(before: string, after: string): { before: string; after: string } {
  let at = 0;
  while (before[at] === after[at]) at++;
  const excerpt = (text: string): string => text.slice(Math.max(0, at - EXCERPT.before), at + EXCERPT.after);
  return { before: excerpt(before), after: excerpt(after) };
}
