// Pairs the replies of two contracts, and says how each pair differs.

import type { Contract, Param, Recording } from "../../cases/format/contract.ts";
import { distinct, groupBy } from "../../cases/format/io/lists.ts";
import { valueAt } from "../../cases/format/placeholders.ts";
import type { Profile } from "../../cases/format/vocabulary.ts";
import { quote } from "../json-text.ts";
import type { Change, Difference } from "./change.ts";
import { shapeChanges } from "./reply-shape.ts";

/** These choose which data is shown, not its shape. */
const SELECTORS = ["program", "limit", "offset"];

export interface ReplyComparison {
  changes: Change[];
  /** How many of the later contract's replies had a counterpart, and how many of those for the same request. */
  compared: number;
  sameRequest: number;
}

export function compareReplies(before: Contract, after: Contract, profile: Profile | undefined): ReplyComparison {
  const byRoute = ({ recordings }: Contract) =>
    groupBy(
      recordings.filter(({ server }) => server === profile),
      ({ path }) => path,
    );
  const [earlierByRoute, laterByRoute] = [byRoute(before), byRoute(after)];
  const isSameProgram = programIn(earlierByRoute) === programIn(laterByRoute);
  const comparison: ReplyComparison = { changes: [], compared: 0, sameRequest: 0 };
  for (const [route, later] of laterByRoute) {
    const successes = earlierByRoute.get(route)?.filter(({ error }) => !error) ?? [];
    const { params = [], effect } = before.routes.find(({ path }) => path === route) ?? {};
    for (const [request, group] of groupBy(later, requestOf)) {
      const same = successes.filter((each) => requestOf(each) === request);
      const isRepeat = same.length > 0 && isSameProgram;
      const worked = group.filter(({ error }) => !error);
      let differences: Difference[];
      if (worked.length > 0) {
        // What a write answers depends on what it found to do.
        const alike = same.length > 0 || effect !== "read" ? same : inSameForm(successes, group[0], later, params);
        if (alike.length === 0) continue;
        differences = shapeChanges(alike.map(responseOf), worked.map(responseOf), isRepeat);
      } else if (isRepeat || (successes.length > 0 && later.every(({ error }) => error))) {
        // Many of upstream's snapshots were taken with arguments that cannot work.
        differences = [nowFails(group[0], same.length > 0 || !after.fromSnapshots)];
      } else continue;
      comparison.compared += group.length;
      comparison.sameRequest += same.length > 0 ? group.length : 0;
      comparison.changes.push(...differences.map((difference) => ({ ...difference, route })));
    }
  }
  for (const [route, earlier] of laterByRoute.size > 0 ? earlierByRoute : []) {
    const isRead = after.routes.some(({ path, effect }) => path === route && effect === "read");
    if (!isRead || laterByRoute.has(route) || earlier.every(({ error }) => error)) continue;
    comparison.changes.push({ level: "unsure", kind: "reply-missing", route, message: "it has no reply to compare" });
  }
  return { ...comparison, changes: distinct(comparison.changes) };
}

function programIn(recordings: Map<string, Recording[]>): string {
  const metadata = recordings.get("/get_metadata")?.[0]?.response;
  return String(["program_name", "base_address", "memory_blocks"].map((key) => valueAt(metadata, key)));
}

function responseOf({ response }: Recording): string {
  return response;
}

function askedIn({ arguments: given }: Recording): [string, unknown][] {
  return Object.entries(given)
    .filter(([name]) => !SELECTORS.includes(name))
    .sort(([a], [b]) => (a < b ? -1 : 1));
}

function requestOf(recording: Recording): string {
  return JSON.stringify(askedIn(recording));
}

/**
 * A flag, or a word that has a default, may choose another form of reply. So may another parameter, so a reply
 * to one is compared only if none of its `rivals` is a better match.
 */
function inSameForm(recordings: Recording[], model: Recording, rivals: Recording[], params: Param[]): Recording[] {
  const switches = params.filter((param) => param.type === "boolean" || (param.type === "string" && param.default));
  const formOf = ({ arguments: given }: Recording): string =>
    String(switches.map((param) => given[param.name] ?? param.default));
  const namesIn = (recording: Recording): string => String(askedIn(recording).map(([name]) => name));
  const inForm = recordings.filter((each) => formOf(each) === formOf(model));
  const alikeTo = (other: Recording): Recording[] => inForm.filter((each) => namesIn(each) === namesIn(other));
  return rivals.some((rival) => alikeTo(rival).length > 0) ? alikeTo(model) : inForm;
}

function nowFails({ response, status = 200 }: Recording, isSure: boolean): Difference {
  const said = status === 200 ? quote(valueAt(response, "error") ?? response) : `status ${status}`;
  const message = `it succeeded, and now gives an error: ${said}`;
  return { level: isSure ? "breaking" : "unsure", kind: "reply-now-error", message };
}
