import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { AgentReport } from "../../cases/format/agent-report.ts";
import type { AgentName } from "../../cases/format/agent-setup.ts";
import { scriptedReplies } from "../../cases/format/case-parts.ts";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { maskJson } from "../../cases/format/io/secrets.ts";
import { type Session, sessionFiles } from "../../cases/format/manifest.ts";
import { type ModelScript, scriptedCalls } from "../../cases/format/model-script.ts";
import type { ModelEvent } from "../../cases/format/model-transcript.ts";
import { startFakeModel } from "../../fake-model/fake-model.ts";
import { createPrivateHome } from "../sandbox/environment.ts";
import { type Environment, withEnvironment } from "../session/environment.ts";
import type { AgentBuild, RunSettings, SessionOutcome } from "../session/settings.ts";
import { runAgentProcess } from "./agent-process.ts";
import { serveToAgent } from "./agent-servers.ts";
import { withDisguise } from "./disguise.ts";
import { dialectFor, planAgentLaunch, writeLaunchFiles } from "./launch.ts";
import { linkInto, mirrorFolder, withPlaces } from "./probe-setup.ts";
import { viewServer } from "./server-view.ts";

/** Only a hang should reach this. On busy cores an agent can take a minute to start. */
const DEFAULT_AGENT_SECONDS = 180;
/** For side requests, sub-agents and the steps that make the server ready. */
const SPARE_TURNS = 50;

type AgentRun = Omit<AgentReport, "format" | "agent">;

/** Has an agent play the script of a session's one case. It leaves the call log and, beside it, the agent's report. */
export function runAgentSession(settings: RunSettings, session: Session, agent: AgentName): Promise<SessionOutcome> {
  return withEnvironment(
    withStandIn(withDisguise(settings, session.cases[0]?.agent), session),
    session,
    async (environment) => {
      if (session.probe?.standIn !== undefined) serveCatalog(environment, session.probe.standIn);
      const { log, setup, backends } = environment;
      const build = settings.agents?.[agent] ?? { unavailable: "it was not installed" };
      log.append({ kind: "case", id: setup.id });
      const run = "unavailable" in build ? notStarted(build.unavailable) : await play(environment, build, session);
      log.append({ kind: "case-end", id: setup.id });
      for (const { hold } of scriptedReplies(setup)) if (hold !== undefined) backends.release(hold);
      const report: AgentReport = { format: 1, agent, ...run };
      writeFileSync(
        join(settings.outFolder, sessionFiles(session).agent),
        maskJson(JSON.stringify(report, null, 1), environment.secrets),
      );
      return {};
    },
  );
}

const CATALOG_FILE = "catalog.json";

function withStandIn(settings: RunSettings, { probe }: Session): RunSettings {
  if (probe?.standIn === undefined) return settings;
  const command = [process.execPath, packagePath("dist/fixtures/stand-in/main.js")];
  return { ...settings, server: { command }, env: {}, target: { name: "stand-in", connectedBy: [] } };
}

/** A stand-in has no Ghidra behind it, so there is no connection to wait for. */
function serveCatalog(environment: Environment, name: string): void {
  const file = join(environment.home.root, CATALOG_FILE);
  writeFileSync(file, JSON.stringify(environment.settings.standIns?.[name] ?? []));
  environment.launch.command?.push(file);
  environment.connected = true;
}

function notStarted(reason: string): AgentRun {
  return { end: { how: "not-started", reason }, seconds: 0, model: [], stdout: "", stderr: "" };
}

async function play(environment: Environment, build: AgentBuild, { probe }: Session): Promise<AgentRun> {
  const { agent: conditions = {}, steps } = environment.setup;
  const plugin = environment.backends.variables.url;
  const script: ModelScript = withPlaces(steps[0]?.script ?? [], { plugin, pluginPort: plugin?.split(":").at(-1) });
  const events: ModelEvent[] = [];
  const servers = await serveToAgent(environment, conditions);
  if ("unavailable" in servers) return { ...notStarted(servers.unavailable), version: build.version };
  environment.log.append({ kind: "step", index: 0 });
  const model = await startFakeModel({
    script,
    dialect: dialectFor(build.name, conditions),
    server: {
      ...viewServer(environment, script, servers),
      // These marks tell a probe's calls apart that have the same tool and arguments.
      ...(probe && { onStep: (index) => environment.log.append({ kind: "turn", index }) }),
    },
    enforceCaps: conditions.enforceCaps,
    sideAnswers: conditions.sideAnswers,
    sideText: conditions.sideText,
    maxTurns: 2 * (script.length + scriptedCalls(script).length) + SPARE_TURNS,
    onEvent: (event) => events.push(event),
  });
  const home = createPrivateHome();
  try {
    const project = join(home.root, "project");
    mkdirSync(project);
    if (probe?.mirror) mirrorFolder(probe.mirror, project);
    for (const [path, target] of Object.entries(probe?.homeLinks ?? {})) linkInto(home.env.HOME, path, target);
    const cwd = join(project, probe?.workingFolder ?? "");
    mkdirSync(cwd, { recursive: true });
    const places = { modelUrl: model.url, server: servers.address, home: home.env.HOME, project };
    const launch = planAgentLaunch(
      build,
      places,
      withPlaces(conditions, { project, home: home.env.HOME, model: model.url }),
    );
    await writeLaunchFiles(launch);
    const place = {
      env: { ...home.env, ...launch.env },
      cwd,
      seconds: steps[0]?.within ?? DEFAULT_AGENT_SECONDS,
      secrets: environment.secrets,
    };
    const version = build.version ?? (await askVersion(build, { ...place, seconds: DEFAULT_AGENT_SECONDS }));
    const giveUp = model.exhausted.then(() => "it went past the model's cap on turns");
    return { version, ...(await runAgentProcess(launch.command, { ...place, giveUp })), model: events };
  } finally {
    servers.close();
    await model.close();
    home.remove();
  }
}

async function askVersion({ command }: AgentBuild, place: Parameters<typeof runAgentProcess>[1]) {
  const { stdout } = await runAgentProcess([...command, "--version"], place);
  return /\d+\.\d+\.\d+(-[\w.]*\w)?/.exec(stdout)?.[0];
}
