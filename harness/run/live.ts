import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Config } from "../../cases/format/config.ts";
import type { Contract } from "../../cases/format/contract.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import type { Live, ProgramState } from "../../cases/format/manifest.ts";
import { hasPlugin, type Target } from "../../cases/format/target.ts";
import { PROFILES } from "../../cases/format/vocabulary.ts";
import { rulesOf } from "../../fake-ghidra/backends.ts";
import { callsTo } from "../../fake-ghidra/ghidra-mcp/live/arguments.ts";
import { type LiveAddress, liveAddress } from "../../fake-ghidra/ghidra-mcp/live/client.ts";
import { TRIAL_PARAM } from "../../fake-ghidra/ghidra-mcp/live/gate.ts";
import { identify, type OpenProgram, surveyProgram } from "../../fake-ghidra/ghidra-mcp/live/program.ts";
import { Reader } from "../../fake-ghidra/ghidra-mcp/live/reader.ts";
import { startLiveRelay } from "../../fake-ghidra/ghidra-mcp/live/relay.ts";
import { watchProgram } from "../../fake-ghidra/ghidra-mcp/live/state.ts";
import { surveyPlugin } from "../../fake-ghidra/ghidra-mcp/live/survey.ts";
import { serverRulesShownBy } from "../../fake-ghidra/ghidra-mcp/rules/servers.ts";
import { digest } from "../../fixtures/generators/manifest.ts";
import { plain } from "../../reports/plain-text.ts";
import { knownFiles, signsOf } from "../answers/program.ts";
import { describeUnanswered } from "../judge/policy/live.ts";
import { grantsFor } from "../plan/live-grants.ts";
import type { LiveProgram, Subject, Variant } from "../plan/subject.ts";
import { cleanUpOnExit } from "../sandbox/cleanup.ts";
import { permissionsOf } from "./options.ts";
import type { PreparedRun } from "./prepare.ts";
import { withVariablesFilled } from "./variables.ts";

interface LiveSubject {
  live: Live;
  contract: Contract;
  routes: Contract["routes"];
  program?: LiveProgram;
  /** Reads the program's state. Returns what reads it again, and compares. */
  watchProgram?(): Promise<() => Promise<ProgramState>>;
  /** Asks again, since a person may open or close a program during the run. */
  whyNotFixture?(): Promise<string | undefined>;
}

const READ_SECONDS = 60;
/** A plugin that cannot tell its program's digest shows the fixture by its names, which count for so long. */
const SHOWN_MS = 3000;
const NOT_SHOWN = "no reply has just shown the fixture";

/**
 * With --backend, the server is held to the schema that it will really be shown, and the contract only labels the
 * routes. A difference between the two is the plugin's drift, not the server's fault.
 */
export async function surveyBackend(
  options: Config,
  { target, contract }: { target: Target; contract: Contract },
): Promise<LiveSubject | undefined> {
  if (options.backend === undefined) return undefined;
  if (contract.openApi) {
    const live = { url: addressOf(options, target).url, ...permissionsOf(options) };
    return { live, contract, routes: contract.routes };
  }
  if (!hasPlugin(target))
    throw new InputError(`--backend: the target ${target.name} has no HTTP plugin behind it. Leave it out.`);
  const [stated, ...others] = new Set(options.server);
  if (others.length > 0)
    throw new InputError("--backend is one of the plugin's servers. Give --server once, or not at all.");

  const address = addressOf(options, target);
  const { profile, routes: served } = await surveyPlugin(address, contract.routes, stated);
  // The others stay known, so that a case which names one is skipped, not refused as misspelt.
  const absent = contract.routes
    .filter(({ path }) => !served.some((route) => route.path === path))
    .map((route) => ({ ...route, servers: (route.servers ?? PROFILES).filter((server) => server !== profile) }));
  const routes = [...served, ...absent];
  // The plugin's own schema outranks a checkout that may be older.
  const serverRules = serverRulesShownBy(served) ?? contract.serverRules;
  const reader = new Reader(address, served, READ_SECONDS);
  const open = await surveyProgram(reader);
  const { name, path, samples } = open;
  return {
    live: { url: address.url, server: profile, ...permissionsOf(options), ...(name && { program: name }) },
    contract: { source: `the schema of ${address.url}`, routes, recordings: [], ...(serverRules && { serverRules }) },
    routes,
    program: {
      name,
      path,
      fixture: fixtureWith(open.sha256),
      notFixture: whyNotFixture(open),
      callsTo: (route) => callsTo(route, samples, profile, serverRules?.[profile].isShared),
    },
    watchProgram: () => watchProgram(reader, open),
    whyNotFixture: () => identify(reader, name).then(whyNotFixture, () => "the fixture is no longer open"),
  };
}

function fixtureWith(sha256: string | undefined): string | undefined {
  const [answers, , elf64] = knownFiles();
  return [answers, elf64].find(({ bytes }) => digest(bytes).sha256 === sha256?.toLowerCase())?.name;
}

/** A name proves nothing, and with another program open a call that lost its `program` could land there. */
function whyNotFixture({
  name = "the open program",
  sha256,
  isAlone,
}: Omit<OpenProgram, "samples">): string | undefined {
  if (!fixtureWith(sha256)) return `by its digest, ${name} is not the harness's fixture`;
  return isAlone ? undefined : "other programs may be open beside the fixture";
}

interface Relaying {
  /** Adds to the manifest what is known of the program, now that the last server has ended. */
  conclude(): Promise<void>;
  end(): void;
}

/** Relays the live plugin, if there is one, into the run's sandboxes. */
export async function relayBackend(
  { manifest, settings }: PreparedRun,
  options: Config,
  subject: Subject & Partial<LiveSubject>,
  variants: Variant[],
): Promise<Relaying | undefined> {
  const { live } = manifest;
  if (!live) return undefined;
  if (!settings.isolated && !(live.writes && live.destructive)) {
    throw new InputError(
      "--backend needs namespaces: without them the server could reach Ghidra past the pass-through. " +
        "Let the harness start the server in namespaces, or give both --allow-writes and --allow-destructive.",
    );
  }
  const compareProgram = live.writes || live.destructive ? undefined : await subject.watchProgram?.();
  const folder = mkdtempSync(join(tmpdir(), "ghidra-live-"));
  const removeFolder = cleanUpOnExit(() => rmSync(folder, { recursive: true, force: true }));
  settings.relay = join(folder, "relay.sock");
  const planned = new Set(manifest.sessions.flatMap(({ cases }) => cases.map(({ id }) => id)));
  let shownUntil = 0;
  const relay = await startLiveRelay({
    socket: settings.relay,
    plugin: addressOf(options, settings.target),
    profile: live.server,
    routes: settings.contract.routes,
    serverRules: settings.contract.serverRules,
    permissions: live,
    grants: variants
      .filter(({ testCase }) => planned.has(testCase.id))
      .flatMap((each) => grantsFor(each, subject, TRIAL_PARAM)),
    whyNotFixture: subject.whyNotFixture ?? (async () => (performance.now() < shownUntil ? undefined : NOT_SHOWN)),
    onReply(text, request) {
      // A reply may only quote the name that it was asked for.
      const isShown = (sign: string): boolean => text.includes(sign) && !request.includes(sign);
      if (signsOf(knownFiles()[0]).some(isShown)) shownUntil = performance.now() + SHOWN_MS;
    },
  });
  return {
    async conclude() {
      await relay.settle();
      const unanswered = relay.unanswered();
      if (compareProgram) manifest.programState = await compareProgram();
      else if (unanswered.length > 0) manifest.programState = { listings: [], changes: [], unanswered };
    },
    // A run that is interrupted has no results to say this in.
    end: cleanUpOnExit(() => {
      const unanswered = relay.unanswered();
      if (unanswered.length > 0) console.error(plain(`ghidra-harness: ${describeUnanswered(unanswered)}.`));
      relay.close();
      removeFolder();
    }),
  };
}

export function addressOf(options: Config, target: Target): LiveAddress {
  const { tokenVariable = "" } = rulesOf(target);
  const { backend = "", env = {} } = withVariablesFilled(options);
  return liveAddress("--backend", backend, env[tokenVariable] ?? process.env[tokenVariable]);
}
