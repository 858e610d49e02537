import { isDeepStrictEqual } from "node:util";
import { InputError } from "../../cases/format/io/input-error.ts";
import { distinct, groupBy } from "../../cases/format/io/lists.ts";
import { eventsOf } from "../../cases/format/log.ts";
import type { Manifest, Session } from "../../cases/format/manifest.ts";
import { serverInfoIn } from "../../cases/format/mcp.ts";
import { someOf } from "../../reports/plain-text.ts";
import { digestOfPlan, joinShards } from "../plan/shard.ts";
import type { RunFolder } from "../store/run-folder.ts";
import { sealProblems, sealRun } from "../store/seal.ts";
import { showsBrokenServer } from "./pool.ts";

export interface SavedRun {
  folder: RunFolder;
  manifest: Manifest;
}

/** What the shards of one run have in common, with the likelier cause before what follows from it. */
const SHARED: Record<string, (manifest: Manifest) => unknown> = {
  "the number of shards": ({ shard }) => shard?.total,
  "the harness's version": ({ harness }) => harness,
  "their use of --source": ({ provenance }) => provenance !== undefined,
  "the source": ({ provenance }) => provenance?.source,
  "the server": ({ server, provenance }) => [server, provenance?.binding],
  "the server's files or variables": ({ shard }) => shard?.server,
  "the target": ({ target, provenance }) => [target, provenance?.isTargetBound],
  "the plugin's source": ({ source }) => source,
  "the snapshot": ({ snapshot }) => snapshot,
  "the contract": ({ contract, provenance }) => [contract, provenance?.contractSha256],
  "the baseline": ({ baseline }) => baseline,
  "the sandbox": ({ isolation }) => isolation,
  "the live plugin": ({ live }) => live,
  "their options": ({ rerun: { options } }) =>
    options.filter((word, index) => word !== "--jobs" && options[index - 1] !== "--jobs").sort(),
  "their cases": ({ shard, provenance }) => [shard?.plan, provenance?.filteredOut],
};

/** Returns the shards in order, or throws an error that names each one that is missing, repeated or not of this run. */
export async function checkShards(given: [SavedRun, ...SavedRun[]]): Promise<[SavedRun, ...SavedRun[]]> {
  const refuse = (problems: string[]): void => {
    if (problems.length > 0) throw new InputError(["These folders cannot be merged.", ...problems].join("\n  "));
  };
  const whole = given.filter(({ manifest }) => !manifest.shard);
  refuse(whole.map(({ folder }) => `${folder.path} holds a whole run, and not a shard.`));
  refuse((await Promise.all(given.map(({ manifest, folder }) => sealProblems(manifest, folder)))).flat());

  const [first, ...others] = given;
  refuse(
    others.flatMap(({ manifest, folder }) => {
      const [what] =
        Object.entries(SHARED).find(([, read]) => !isDeepStrictEqual(read(first.manifest), read(manifest))) ?? [];
      return what ? `${folder.path} and ${first.folder.path} are not of one run: they differ in ${what}.` : [];
    }),
  );

  const servers = distinct((await Promise.all(given.map(serverIn))).flat());
  refuse(servers.length > 1 ? [`They are not of one server: ${servers.join(" and ")} answered.`] : []);

  const total = first.manifest.shard?.total ?? 0;
  const byName = groupBy(given, ({ manifest }) => `${manifest.shard?.index}/${total}`);
  const missing = Array.from({ length: total }, (_, index) => `${index + 1}/${total}`).filter((n) => !byName.has(n));
  refuse([
    ...[...byName]
      .filter(([, copies]) => copies.length > 1)
      .map(([name, copies]) => `Shard ${name} is repeated: ${copies.map(({ folder }) => folder.path).join(", ")}.`),
    ...(missing.length === 1 ? [`Shard ${missing[0]} is missing.`] : []),
    ...(missing.length > 1 ? [`Shards ${someOf(missing, 12)} are missing.`] : []),
  ]);

  const shards = given.sort((a, b) => (a.manifest.shard?.index ?? 0) - (b.manifest.shard?.index ?? 0));
  const isWhole = digestOfPlan(joinShards(shards.map(({ manifest }) => manifest))) === first.manifest.shard?.plan;
  refuse(isWhole ? [] : ["Their cases do not add up to the run that they planned. Run them with one harness."]);
  return shards;
}

/** What the server said of itself, in the first session in which it did. */
async function serverIn({ manifest, folder }: SavedRun): Promise<string[]> {
  for (const session of manifest.sessions.filter(({ probe }) => !probe)) {
    const { events = [] } = (await folder.readSession(session)) ?? {};
    const info = eventsOf(events, "mcp")
      .map(({ message }) => serverInfoIn(message.result))
      .find(Boolean);
    if (info) return [JSON.stringify([info.name, info.version].join(" "))];
  }
  return [];
}

/** Fills a folder as the unsharded run would have. */
export async function mergeShards(shards: [SavedRun, ...SavedRun[]], out: RunFolder): Promise<Manifest> {
  const manifests = shards.map(({ manifest }) => manifest);
  const { shard: _shard, seal: _seal, ...common } = shards[0].manifest;
  const merged: Manifest = {
    ...common,
    ...joinShards(manifests),
    ...joinAgentBaselines(manifests),
    ...joinProvenance(manifests),
    ...joinProgramStates(manifests),
  };

  out.begin(merged, []);
  for (const { manifest, folder } of shards) out.copySessions(manifest.sessions, folder);
  const [gate, ...rest] = merged.sessions;
  if (gate && (await callsOffRun(gate, out))) for (const session of rest) out.removeSession(session);
  return sealRun(merged, out);
}

/** A shard has the baselines of just those agents that it ran. */
function joinAgentBaselines(manifests: Manifest[]): Pick<Manifest, "agentBaseline"> {
  const [first, ...others] = manifests.flatMap(({ agentBaseline }) => agentBaseline ?? []);
  if (!first) return {};
  return { agentBaseline: { ...first, known: distinct([first, ...others].flatMap(({ known }) => known)) } };
}

function joinProvenance(manifests: Manifest[]): Pick<Manifest, "provenance"> {
  const all = manifests.flatMap(({ provenance }) => provenance ?? []);
  const [first] = all;
  if (!first) return {};
  const caps = { ...first.caps, cgroups: distinct(all.flatMap((each) => each.caps.cgroups)) };
  return { provenance: { ...first, caps, changes: distinct(all.flatMap(({ changes }) => changes)) } };
}

function joinProgramStates(manifests: Manifest[]): Pick<Manifest, "programState"> {
  const all = manifests.flatMap(({ programState }) => programState ?? []);
  const changes = distinct(all.flatMap((state) => state.changes));
  const unanswered = distinct(all.flatMap((state) => state.unanswered ?? []));
  return all.length > 0
    ? { programState: Object.assign({}, ...all, { changes }, unanswered[0] && { unanswered }) }
    : {};
}

async function callsOffRun(gate: Session, folder: RunFolder): Promise<boolean> {
  const { events = [] } = (await folder.readSession(gate)) ?? {};
  const [failure] = eventsOf(events, "setup-failed");
  return showsBrokenServer(gate, eventsOf(events, "case").length === 0 ? { failedAt: failure?.stage } : {});
}
