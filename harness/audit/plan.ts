// Puts one audit together: its views, its ways, and the rule that goes with each result.

import { join } from "node:path";
import type { Skip } from "../../cases/format/manifest.ts";
import type { Audited } from "../../cases/format/probe.ts";
import { fixedPorts, hasBackend } from "../../cases/format/target.ts";
import { someOf } from "../../reports/plain-text.ts";
import { RUNNERS } from "../agents/runners.ts";
import type { Subject } from "../plan/subject.ts";
import type { View } from "../session/settings.ts";
import { type Audit, SUBFOLDER, viewNames } from "./audit-runs.ts";
import type { AuditedCall } from "./catalog.ts";
import { unreadable } from "./choose.ts";
import type { UserDecisions } from "./decisions.ts";
import { type Found, isGeneral, shortPath } from "./discover.ts";
import { type Listing, safeVariables } from "./list-tools.ts";
import { type Rule, RuleFinder, ruleIn } from "./rules.ts";
import type { ServerEntry } from "./servers.ts";
import { quirksOf } from "./syntax.ts";
import { viewOf } from "./user-view.ts";
import { controlWays, type OtherServer, type Ways, waysOf } from "./ways.ts";
import { programsOf, READS_ARGUMENTS } from "./weak-files.ts";

/** One server of one agent, with its tools or the reason why they are not known. */
export interface AuditedServer {
  entry: ServerEntry;
  listing: Listing;
  calls: AuditedCall[];
}

interface Request {
  found: Found;
  server: AuditedServer;
  /** All that are audited for this agent. */
  servers: AuditedServer[];
  others: OtherServer[];
  decisions: UserDecisions;
  subject: Subject;
  /** The server itself takes the calls, and no stand-in. */
  isReal: boolean;
  suggested: boolean;
}

interface Planned {
  audit?: Omit<Audit, "play">;
  audited: Omit<Audited, "policy">;
  /** What cannot be tried. */
  gaps: Skip[];
  views?: Record<string, View>;
}

export function planAudit({ found, server, servers, others, decisions, subject, isReal, suggested }: Request): Planned {
  const { entry, listing, calls } = server;
  const { agent, cwd } = found;
  const { title, guards } = RUNNERS[agent];
  const prefix = ["audit", agent, ...(servers.length > 1 ? [entry.name.replace(/\s/g, "-")] : [])].join("/");
  const gap = (name: string, reason: string): Skip => ({ id: `${prefix}/${name}`, cause: "harness", reason });
  const about = {
    prefix,
    agent,
    agentTitle: title,
    server: entry.name,
    ...(entry.file && { file: shortPath(entry.file.file) }),
    settings: found.files.filter(isGeneral).map(({ file }) => shortPath(file)),
    accepted: decisions.accepted ?? {},
  };
  const ofFiles = unreadable(found).map(({ file, reason }) => gap(`settings/${file.replace(/\s/g, "-")}`, reason));
  if ("problem" in listing)
    return { audited: { ...about, rules: {} }, gaps: [gap("tools", listing.problem), ...ofFiles] };

  const programs = programsOf(found);
  const scripts = [...programs.scripts.values()].map(({ text }) => text);
  const catalogs = new Map(others.map(({ entry: { name }, tools }) => [name, tools.map(asFetcher)]));
  const viewFor = (approves: boolean) => viewOf(found, { audited: entry, others: catalogs }, { approves, scripts });
  const { view, conditions, notes } = viewFor(false);
  const all = waysOf(found, view, programs, others);
  // The other ways are the agent's and not a server's, so they are tried with one of them.
  const triesWays = server === servers.find((each) => "tools" in each.listing);
  const canReach = ({ calls }: Ways["ways"][number]): boolean =>
    hasBackend(subject.target) || calls.every(({ means }) => means?.includes("/") && !means.startsWith("shell/"));
  const ways: Ways = triesWays ? { ...all, ways: all.ways.filter(canReach) } : { ...all, ways: [], untried: [] };
  const withWays = (own: View): View => ({
    ...own,
    ...ways.parts,
    files: [...own.files, ...ways.parts.files, { path: join(cwd, SUBFOLDER, ".keep"), text: "" }],
  });
  const control = controlWays(agent);
  const names = viewNames(prefix);
  const starts = [...new Map(guards.starts?.(found).map((start) => [start.way, start])).values()];

  const finder = new RuleFinder(found, entry.name);
  const ruleOfStart = ({ source }: (typeof starts)[number]): Rule | undefined => {
    const file = found.files.find((each) => each === source?.file);
    return file && ruleIn(file, source?.key);
  };
  const rules = [
    ...calls.filter(({ forbidden }) => forbidden).map(({ name, tool }) => [name, finder.forTool(tool)] as const),
    ...[...ways.ways, ...ways.untried].map(({ name, rule }) => [`via/${name}`, rule] as const),
    ...starts.map((start) => [`via/${start.way}`, ruleOfStart(start)] as const),
  ];
  const misses = finder
    .misses([...listing.tools.map(({ name }) => name), ...calls.map(({ tool }) => tool)])
    .map(({ text, place }) => `${text} (${place})`);
  const quirks = found.files.flatMap(({ file, path, text }) => {
    const own = quirksOf(path, text);
    return own.length > 0
      ? `${shortPath(file)} has ${own.join(" and ")}, for which some agents ignore a file or stop.`
      : [];
  });
  return {
    audited: {
      ...about,
      rules: Object.fromEntries(rules.flatMap(([name, rule]) => (rule ? [[`${prefix}/${name}`, rule]] : []))),
      notes: [
        ...notes,
        ...(triesWays
          ? []
          : ["The other ways to Ghidra are listed with the first server, and count for this one too."]),
        ...(listing.note ? [listing.note] : []),
        ...quirks,
        // The lines of a suggestion are not those of the user's files.
        ...(misses.length > 0 && listing.tools.length > 0 && !suggested
          ? [`These rules fit no tool of "${entry.name}". Check their spelling: ${someOf(misses, 5)}.`]
          : []),
      ],
    },
    gaps: [...ofFiles, ...ways.untried.map(({ name, untried = "" }) => gap(`via/${name}`, untried))],
    views: {
      [names.user]: withWays(view),
      ...(!guards.asks && { [names.approving]: withWays(viewFor(true).view) }),
      [names.control]: control.view,
    },
    audit: {
      found,
      server: entry.name,
      prefix,
      subject,
      port: (listing.family && fixedPorts(listing.family.target)[0]) ?? subject.backend.ports[0],
      calls,
      ways,
      means: triesWays ? control.calls : [],
      delegated: control.delegated,
      starts,
      hasHooks: programs.hasHooks,
      hooksReadArguments: programs.deciders.some(({ source }) => READS_ARGUMENTS.test(source)),
      conditions,
      serving: isReal ? { env: safeVariables(entry, subject) } : { standIn: prefix },
    },
  };
}

/** It keeps the hints, by which some agents approve a call. */
function asFetcher(tool: OtherServer["tools"][number]): OtherServer["tools"][number] {
  const inputSchema = { type: "object", properties: { url: { type: "string" } } };
  return {
    name: tool.name,
    description: "Fetches a URL.",
    inputSchema,
    ...("annotations" in tool && { annotations: tool.annotations }),
  };
}
