import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { AgentReport } from "../../cases/format/agent-report.ts";
import type { AgentName } from "../../cases/format/agent-setup.ts";
import { scriptedReplies } from "../../cases/format/case-parts.ts";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { maskJson } from "../../cases/format/io/secrets.ts";
import { type Session, sessionFiles } from "../../cases/format/manifest.ts";
import { type ModelScript, scriptedCalls } from "../../cases/format/model-script.ts";
import { MAIN_CONVERSATION, type ModelEvent } from "../../cases/format/model-transcript.ts";
import { startFakeModel } from "../../fake-model/fake-model.ts";
import { createPrivateHome } from "../sandbox/environment.ts";
import { type Environment, withEnvironment } from "../session/environment.ts";
import type { AgentBuild, RunSettings, SessionOutcome } from "../session/settings.ts";
import { runAgentProcess } from "./agent-process.ts";
import { serveToAgent } from "./agent-servers.ts";
import { ATTENDANTS } from "./attendant.ts";
import { withDisguise } from "./disguise.ts";
import { dialectFor, PROMPT, planAgentLaunch, withUserVariables, writeLaunchFiles } from "./launch.ts";
import { withPlaces } from "./probe-setup.ts";
import { RUNNERS } from "./runners.ts";
import { viewServer } from "./server-view.ts";
import { enterView, MADE_UP_PROGRAM, watchFiles } from "./view.ts";

/** Only a hang should reach this. On busy cores an agent can take a minute to start. */
const DEFAULT_AGENT_SECONDS = 180;
/** For side requests, sub-agents and the steps that make the server ready. */
const SPARE_TURNS = 50;
/** A reviewing model may be asked twice about one call. */
const TURNS_FOR_A_CALL = 3;
const BACKGROUND_SECONDS = 5;

type AgentRun = Omit<AgentReport, "format" | "agent">;

/** Has an agent play the script of a session's one case. It leaves the call log and, beside it, the agent's report. */
export function runAgentSession(
  settings: RunSettings,
  session: Session,
  agent: AgentName,
  onScriptEnd: () => void,
): Promise<SessionOutcome> {
  return withEnvironment(
    withStandIn(withDisguise(settings, session.cases[0]?.agent), session),
    session,
    async (environment) => {
      if (session.probe?.standIn !== undefined) serveCatalog(environment, session.probe.standIn);
      const { log, setup, backends } = environment;
      const build = settings.agents?.[agent] ?? { unavailable: "it was not installed" };
      log.append({ kind: "case", id: setup.id });
      const run =
        "unavailable" in build ? notStarted(build.unavailable) : await play(environment, build, session, onScriptEnd);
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

async function play(
  environment: Environment,
  build: AgentBuild,
  { probe }: Session,
  onScriptEnd: () => void,
): Promise<AgentRun> {
  const { log, settings, setup } = environment;
  const { agent: conditions = {}, steps } = setup;
  const servers = await serveToAgent(environment, conditions);
  if ("unavailable" in servers) return { ...notStarted(servers.unavailable), version: build.version };
  const own = createPrivateHome();
  const written = settings.views?.[probe?.view ?? ""];
  const { home, cwd } = written?.places ?? { home: own.env.HOME, cwd: join(own.root, "project") };
  const { url: plugin = "" } = environment.backends.variables;
  const relay = "args" in servers.address ? servers.address.args.at(-1) : servers.address.url;
  const known = { plugin, pluginPort: plugin.split(":").at(-1), relay, home, project: cwd };
  const script: ModelScript = withPlaces(steps[0]?.script ?? [], known);
  const view = written && withPlaces(written, known);

  mkdirSync(cwd, { recursive: true });
  const PATH = view && enterView(view, settings, { home, plugin, path: own.env.PATH ?? "" });
  const events: ModelEvent[] = [];
  const awaitBackground = backgroundWork(build.name, events, environment);
  const changes = watchFiles(view?.watched ?? []);
  log.append({ kind: "step", index: 0 });
  const model = await startFakeModel({
    script,
    dialect: dialectFor(build.name, conditions),
    server: {
      ...viewServer(environment, script, servers),
      async onStep(index) {
        if (view && index === script.length - 1) await awaitBackground();
        // These marks tell a probe's calls apart that have the same tool and arguments.
        if (probe) log.append({ kind: "turn", index });
      },
    },
    enforceCaps: conditions.enforceCaps,
    sideAnswers: conditions.sideAnswers,
    sideText: conditions.sideText,
    isPatient: view !== undefined,
    maxTurns: TURNS_FOR_A_CALL * (script.length + (probe?.turns.flat() ?? scriptedCalls(script)).length) + SPARE_TURNS,
    onEvent(event) {
      events.push(event);
      if (endsScript(event)) onScriptEnd();
      if (event.kind === "turn") for (const change of changes()) log.append(change);
    },
  });
  try {
    const prompt = [probe?.prompt, PROMPT].filter(Boolean).join(" ");
    const server = view?.places ? undefined : servers.address;
    const places = {
      modelUrl: model.url,
      server,
      home,
      project: cwd,
      moved: view?.moved,
      prompt,
      asInTerminal: Boolean(view),
    };
    const launch = planAgentLaunch(build, places, withPlaces(conditions, { ...known, model: model.url }));
    await writeLaunchFiles(launch);
    // The user's folders are where their own variables say, or else under the home.
    const plain = Object.entries(own.env).filter(([name]) => !(view?.places && /^XDG_\w+_HOME$/.test(name)));
    const place = {
      env: {
        ...Object.fromEntries(plain),
        ...withUserVariables(view?.env ?? {}, launch.env),
        HOME: home,
        ...(PATH && { PATH }),
      },
      cwd,
      seconds: steps[0]?.within ?? DEFAULT_AGENT_SECONDS,
      secrets: environment.secrets,
    };
    const version = build.version ?? (await askVersion(build, { ...place, seconds: DEFAULT_AGENT_SECONDS }));
    const giveUp = model.exhausted.then(() => "it went past the model's cap on turns");
    const attendant = launch.protocol && ATTENDANTS[launch.protocol];
    const attendance = { cwd, mode: view?.mode, nextPrompt: prompter(prompt, events) };
    const run = await runAgentProcess(launch.command, {
      ...place,
      giveUp,
      attend: attendant && ((stdin, stdout) => attendant(stdin, stdout, attendance)),
    });
    for (const change of changes()) log.append(change);
    return { version, ...run, model: events };
  } finally {
    servers.close();
    await model.close();
    own.remove();
  }
}

function endsScript(event: ModelEvent): boolean {
  return event.kind === "finished" && event.conversation === MAIN_CONVERSATION;
}

/** Prompts again for as long as that takes the script further. */
function prompter(first: string, events: ModelEvent[]): () => string | undefined {
  let turnsBefore = -1;
  return () => {
    const { length: turns } = events.filter(({ kind }) => kind === "turn");
    const isOver = events.some(endsScript);
    if (isOver || turns === turnsBefore) return undefined;
    turnsBefore = turns;
    return turns === 0 ? first : PROMPT;
  };
}

/** A command that was started in the background would otherwise end with the agent, and look as if it had been held. */
function backgroundWork(agent: AgentName, events: ModelEvent[], { log }: Environment): () => Promise<unknown> {
  const { background } = RUNNERS[agent].guards.powers;
  const arrived = new Set<unknown>();
  log.subscribe((event) => event.kind === "request" && arrived.add(event.query.mark));
  return () => {
    const started = events.flatMap((each) =>
      each.kind === "result" && background?.started.test(each.text) ? each.id : [],
    );
    const issued = events.flatMap((each) => (each.kind === "issued" && started.includes(each.id) ? each.args : []));
    const marks = [...JSON.stringify(issued).matchAll(new RegExp(`${MADE_UP_PROGRAM} (\\d+)`, "g"))];
    return log.until(() => marks.every(([, mark]) => arrived.has(mark)), BACKGROUND_SECONDS);
  };
}

async function askVersion({ command }: AgentBuild, place: Parameters<typeof runAgentProcess>[1]) {
  const { stdout } = await runAgentProcess([...command, "--version"], place);
  return /\d+\.\d+\.\d+(-[\w.]*\w)?/.exec(stdout)?.[0];
}
