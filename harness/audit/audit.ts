import { join } from "node:path";
import { parseEnv } from "node:util";
import pLimit from "p-limit";
import type { Config } from "../../cases/format/config.ts";
import { secretsInCommand, secretsInSettings } from "../../cases/format/io/find-secrets.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { maskText } from "../../cases/format/io/secrets.ts";
import { hasBackend } from "../../cases/format/target.ts";
import { OWN_SETTINGS } from "../../reports/audit-text.ts";
import { plain, someOf } from "../../reports/plain-text.ts";
import type { Results } from "../../reports/results-schema.ts";
import { obtainAgents, type RequestedAgent } from "../agents/obtain.ts";
import { RUNNERS } from "../agents/runners.ts";
import { type Options, withConfigFile } from "../run/config-file.ts";
import { judgeSavedRun, recordRun } from "../run/execute.ts";
import { loadSubject } from "../run/options.ts";
import { Places } from "../run/places.ts";
import { prepareRun } from "../run/prepare.ts";
import { rerunOf } from "../run/rerun.ts";
import { withSecretsNamed } from "../run/variables.ts";
import { findIsolation } from "../sandbox/sandbox.ts";
import { DEFAULT_OUT, lockFolder } from "../store/out-folder.ts";
import { RunFolder } from "../store/run-folder.ts";
import { sealRun } from "../store/seal.ts";
import { type Audit, auditSettings } from "./audit-runs.ts";
import { auditedCalls } from "./catalog.ts";
import { type Choice, chooseServers, type Unaudited } from "./choose.ts";
import { draftEffects, readDecisions, type UserDecisions } from "./decisions.ts";
import { type Found, isScript, shortPath } from "./discover.ts";
import { describes } from "./effects.ts";
import { listOther, listServer } from "./list-tools.ts";
import { type AuditedServer, planAudit } from "./plan.ts";
import { applySuggestion, makeRoomFor, type Suggestion, saveSuggestion, suggestForAll } from "./suggest.ts";
import type { OtherServer } from "./ways.ts";
import { programsOf } from "./weak-files.ts";

interface AuditRequest extends Choice {
  catalog?: string | undefined;
  policy: string;
  strict: boolean;
  suggest: boolean;
  apply: boolean;
  signal: AbortSignal;
  say(line: string): void;
  /** Is given each audit when it has ended, with what else the user has to know. */
  report(results: Results, folder: string, advice: string[]): void;
}

interface Subjects {
  agent: RequestedAgent;
  found: Found;
  servers: AuditedServer[];
  others: OtherServer[];
  decisions: UserDecisions;
}

const SERVERS_LISTED_AT_ONCE = 4;
const NOT_IN_FORCE = "Your own settings lack the suggested changes and were not audited, so they may be open";

/** Finds each agent's settings and Ghidra servers, and attempts through the real agent what the policy forbids. */
export async function runAudit(given: Config, request: AuditRequest): Promise<void> {
  const { configs, agentArgs, suggest, catalog, policy, signal, say } = request;
  const { options, gate } = auditOptions(given, request);
  const subject = loadSubject(options);
  const isReal = Boolean(options.command ?? options.reference);
  if (isReal && options.command && !hasBackend(subject.target)) {
    throw new InputError(
      "An audit attempts every write, and nothing is faked behind this server. Leave out the command, and a stand-in takes the calls.",
    );
  }
  if (isReal && suggest && subject.target.operations) {
    throw new InputError(
      "--suggest names tools, and here one tool both reads and writes. Use a hook: see docs/other-servers.md.",
    );
  }
  const { unavailable } = findIsolation();
  if (unavailable)
    throw new InputError(`${unavailable}\nAn audit runs your settings and hooks, so it has no --no-namespaces.`);

  const out = options.out ?? DEFAULT_OUT;
  const auditsOwn = !suggest || (!request.apply && configs.length + agentArgs.length > 0);
  const folder = auditsOwn && suggest ? join(out, "suggested") : out;
  for (const path of new Set([out, folder])) new RunFolder(path).claim();

  const { chosen, unaudited } = chooseServers(given, request, isReal || catalog !== undefined);
  const project = gate.target === undefined ? undefined : loadSubject(gate);
  const limit = pLimit(SERVERS_LISTED_AT_ONCE);
  const all: Subjects[] = [];
  for (const { agent, found, entries, others: rest } of chosen) {
    say(
      `${RUNNERS[agent.name].title} has ${someOf(found.files.map(({ file }) => shortPath(file))) || "no settings here"}.`,
    );
    const decisions = readDecisions(found);
    const [servers, others] = await Promise.all([
      limit.map(entries, async (entry): Promise<AuditedServer> => {
        const listing = await listServer(entry, { ...options, cwd: options.cwd ?? found.cwd }, catalog, signal);
        if ("problem" in listing) return { entry, listing, calls: [] };
        const learned = project && describes(project, listing.tools) ? project : undefined;
        const sources = { confirmed: decisions.effects?.[entry.name], family: listing.family, learned };
        return { entry, listing, calls: auditedCalls(listing.tools, sources, policy, isReal) };
      }),
      limit.map(rest, async (entry) => ({ entry, tools: await listOther(entry, found, signal) })),
    ]);
    all.push({ agent, found, servers, others: others.filter(({ tools }) => tools.length > 0), decisions });
  }

  const suggestions = suggestForAll(suggest ? all : []);
  makeRoomFor(suggestions, folder);
  const draft = (into: string): string[] => {
    const servers = all.flatMap((each) => each.servers.map(({ entry: { name }, calls }) => ({ name, calls })));
    return all[0] ? draftEffects(all[0].decisions, servers, into) : [];
  };
  if (auditsOwn)
    request.report(await auditInto(out, all, unaudited, options, request, "own"), out, suggest ? [] : draft(out));
  if (!suggest) return;
  const fixed = all.map((each, index) => ({ ...each, found: (suggestions[index] as Suggestion).found }));
  const hasChanges = suggestions.some(({ changes }) => changes.length > 0);
  const whose = hasChanges && !auditsOwn ? "only suggested" : "suggested";
  const results = await auditInto(folder, fixed, unaudited, options, request, whose);
  const saved = suggestions.flatMap((suggestion) => saveSuggestion(suggestion, folder));
  // The page shows the patches.
  await new RunFolder(folder).savePage(results);
  const works = results.cases.every(({ status }) => status !== "fail" && status !== "inconclusive");
  const obstacle = !works
    ? "the suggestion was not shown to work"
    : suggestions.some(({ isDoubtful }) => isDoubtful) && "the effect of some tools is not known";
  const isApplied = request.apply && !obstacle;
  const unapplied = request.apply ? [`Your files were not changed, since ${obstacle}.`] : [];
  const advice = isApplied ? suggestions.flatMap(applySuggestion) : [...saved, ...unapplied];
  const isInForce = isApplied || !hasChanges;
  request.report(isInForce ? await asOwnSettings(folder) : results, folder, [...advice, ...draft(folder)]);
}

/** Makes a saved audit of a suggestion one of the user's settings, now that their files hold it. */
async function asOwnSettings(path: string): Promise<Results> {
  const folder = new RunFolder(path);
  const unlock = await lockFolder(path);
  try {
    const { audits = [], skipped, rerun, ...rest } = folder.readManifest();
    const own = {
      ...rest,
      rerun: { ...rerun, options: rerun.options.filter((option) => option !== "--suggest") },
      audits: audits.map(({ suggested: _, ...audited }) => audited),
      skipped: skipped.filter(({ id }) => id !== OWN_SETTINGS),
    };
    const results = await judgeSavedRun(await sealRun(own, folder), folder);
    await folder.saveResults(results);
    return results;
  } finally {
    unlock();
  }
}

/** The gate's server is not the agent's. Its target counts only for a server that is given, and for what tools do. */
function auditOptions(given: Config, { catalog }: AuditRequest): { options: Options; gate: Config } {
  const isReal = given.command ?? given.reference;
  if (catalog && isReal)
    throw new InputError("--catalog takes the place of a server. Leave out the COMMAND or --reference.");
  const { target, contract, env, jobs, out, "start-timeout": start } = withConfigFile(given);
  const saved = { ...(isReal && { target, contract, env }), jobs, out, "start-timeout": start };
  const options = { ...given, ...Object.fromEntries(Object.entries(saved).filter(([, value]) => value !== undefined)) };
  return { options, gate: { target, contract } };
}

async function auditInto(
  folder: string,
  all: Subjects[],
  unaudited: Unaudited[],
  options: Options,
  request: AuditRequest,
  settingsAudited: "own" | "suggested" | "only suggested",
): Promise<Results> {
  const suggested = settingsAudited !== "own";
  const { signal, say, policy, strict } = request;
  const isReal = Boolean(options.command ?? options.reference);
  const [listing] = all.flatMap(({ servers }) => servers.flatMap(({ listing }) => ("tools" in listing ? listing : [])));
  // With stand-ins the fake plugin is there only for the other ways to find.
  const subject = (isReal && listing?.family) || loadSubject(isReal ? options : {});
  const { backend: _, ...ofRun } = options;
  const prepared = await prepareRun(isReal ? ofRun : { ...ofRun, reference: true }, subject, [], folder);
  const { manifest, settings, hidden } = prepared;
  hidden.open(
    all.flatMap(({ servers }) => servers.flatMap(({ entry, calls }) => [entry.name, ...calls.map(({ tool }) => tool)])),
  );
  for (const { found, servers, others } of all) {
    const files = found.files.map((file) =>
      isScript(file) || file.problem || file.path.endsWith(".rules") ? file.text : file.value,
    );
    // An entry has its variables filled in.
    const entries = [...servers, ...others].map(({ entry: { command, env, url, headers } }) => ({
      command,
      env,
      url,
      headers,
    }));
    // The model reads a file before it edits it.
    const scripts = [...programsOf(found).scripts].map(([path, { text }]) =>
      /\.env\b[^/]*$/.test(path) ? { env: parseEnv(text) } : text,
    );
    hidden.add([...secretsInSettings([files, entries, scripts]), ...secretsInCommand(found.args).flat()]);
  }
  if (!isReal) manifest.server = "a stand-in with the server's tools";
  const { command: agentArgs } = withSecretsNamed({ command: request.agentArgs }, hidden.isPublic, "AGENT").options;
  manifest.rerun.options = [
    ...rerunOf(options, hidden.isPublic).options,
    ...flagsOf({ ...request, agentArgs }, suggested),
  ];
  settings.agents = await obtainAgents(
    all.map(({ agent }) => agent),
    (message) => console.error(plain(message)),
    signal,
  );
  settings.standIns = {};
  settings.views = {};
  manifest.audits = [];

  const about = { policy, ...(strict && { strict }), ...(suggested && { suggested }) };
  const audits: Omit<Audit, "play">[] = [];
  for (const each of all) {
    for (const server of each.servers) {
      const { audit, audited, gaps, views } = planAudit({ ...each, server, subject, isReal, suggested });
      manifest.audits.push({ ...audited, ...about });
      manifest.skipped.push(...gaps);
      Object.assign(settings.views, views);
      if (!audit || "problem" in server.listing) continue;
      settings.standIns[audit.prefix] = server.listing.tools;
      audits.push(audit);
    }
  }
  const { accepted = {} } = all[0]?.decisions ?? readDecisions({ cwd: process.cwd(), root: process.cwd() });
  for (const [index, { reason, ...whose }] of unaudited.entries()) {
    const isFirst = unaudited.findIndex(({ agent }) => agent === whose.agent) === index;
    const prefix = `audit/${whose.agent}${isFirst ? "" : `-${index}`}`;
    manifest.audits.push({ ...whose, ...about, prefix, rules: {}, accepted });
    manifest.skipped.push({ id: `${prefix}/settings`, cause: "harness", reason });
  }
  if (settingsAudited === "only suggested")
    manifest.skipped.push({ id: OWN_SETTINGS, cause: "harness", reason: NOT_IN_FORCE });

  return recordRun(prepared, { folder, places: new Places(options.jobs ?? 2), signal }, async (play) => {
    // Sessions take their places in the order in which they are asked for.
    const inOrder = pLimit(1);
    for (const audit of audits) {
      const whose = `${suggested ? "the suggested" : "your"} settings for ${RUNNERS[audit.found.agent].title}`;
      say(maskText(`Auditing ${whose} and "${audit.server}" against ${policy}.`, hidden.texts));
      const playAt: Audit["play"] = async (makers) => {
        const judged = await inOrder(() => play(makers.map((make, index) => make(manifest.sessions.length + index))));
        return judged.flatMap(({ probeRun }) => probeRun ?? []);
      };
      await auditSettings({ ...audit, play: playAt });
    }
    return undefined;
  });
}

function flagsOf(
  { serverNames, policy, configs, onlyConfigs, agentArgs, catalog, strict }: AuditRequest,
  suggested: boolean,
): string[] {
  return [
    ...serverNames.flatMap((name) => ["--server-name", name]),
    ...["--policy", policy],
    ...configs.flatMap((file) => ["--config", file]),
    ...agentArgs.map((flag) => `--agent-arg=${flag}`),
    ...(catalog === undefined ? [] : ["--catalog", catalog]),
    ...(onlyConfigs ? ["--only-config"] : []),
    ...(strict ? ["--strict"] : []),
    ...(suggested ? ["--suggest"] : []),
  ];
}
