import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Case } from "../../cases/format/case.ts";
import { callsTools, caseRoutes, needsGhidra } from "../../cases/format/case-parts.ts";
import type { Operation } from "../../cases/format/contract.ts";
import { isRecord } from "../../cases/format/io/json.ts";
import { SHORTEST_UNMISTAKABLE } from "../../cases/format/io/plain-values.ts";
import { maskedCopy } from "../../cases/format/io/secrets.ts";
import { type Session, sessionFiles } from "../../cases/format/manifest.ts";
import { offersStateless, serverInfoIn } from "../../cases/format/mcp.ts";
import { BINARY } from "../../cases/format/placeholders.ts";
import { type BackendKind, backendOf, hasBackend, type Target } from "../../cases/format/target.ts";
import { show } from "../judge/findings/show.ts";
import { CallLog } from "../mcp/call-log.ts";
import { createPrivateHome, type PrivateHome } from "../sandbox/environment.ts";
import type { Backends, SessionContext } from "./backends/backend.ts";
import { Plugins } from "./backends/plugins.ts";
import { installRea } from "./backends/rea.ts";
import { namesBinary, placeFixture, realGhidra } from "./backends/real-ghidra.ts";
import { type Launch, madeUpToken, planLaunch } from "./launch.ts";
import { OutputTail } from "./output-tail.ts";
import { Server } from "./server.ts";
import { watchSecrets } from "./session-secrets.ts";
import type { RunSettings } from "./settings.ts";

const DIAGNOSTICS_BYTES = 64 * 1024;
const EXCERPT_CHARS = 120;

/** Everything around the server in one session: its log, its home and its fakes. */
export interface Environment {
  settings: RunSettings;
  setup: Case;
  routes: Operation[];
  log: CallLog;
  home: PrivateHome;
  backends: Backends;
  launch: Launch;
  /** Whether a fake has seen the newest server connect. Until then it may be talking to a real Ghidra. */
  connected: boolean;
  /** What was in TMPDIR when the newest server answered `initialize`. A launcher's caches are not leftovers. */
  filesOfStart: string[];
  startServer(): Server;
  /** Why no tool may be called, if the server has stated a version that the target does not describe. */
  unknownVersion(): string | undefined;
  /** Keeps text for a reader. It never decides a verdict. */
  diagnose(chunk: Buffer): void;
  /** What has to be masked in whatever is saved beside the log. */
  secrets: readonly string[];
}

/** Sets up a session's log, home and fakes for `play`, and removes them afterwards, also when it throws. */
export async function withEnvironment<Result>(
  settings: RunSettings,
  session: Session,
  play: (environment: Environment) => Promise<Result>,
): Promise<Result> {
  const setup = session.cases[0] as Case;
  const files = sessionFiles(session);
  const token = madeUpToken();
  const secrets = [token, token.replace(/=+$/, ""), ...settings.secrets];
  const log = new CallLog(
    join(settings.outFolder, files.log),
    session.name,
    secrets,
    watchSecrets(secrets, settings, session),
  );
  const home = createPrivateHome();
  const servers: Server[] = [];
  const diagnostics = new OutputTail(DIAGNOSTICS_BYTES, secrets);
  let backends: Backends | undefined;
  let greeting: unknown;
  /** Whether the present case has shown the token on stderr. */
  let hasLeaked = false;
  try {
    const isReal = needsGhidra(setup) && settings.relay === undefined;
    backends = await RESERVE[isReal ? "none" : backendOf(settings.target)](setup, { settings, log, home });
    const { target } = settings;
    if (isReal || namesBinary(settings.server, settings.env, target.env, target.flags, target.connect, session.cases))
      backends.variables[BINARY] ??= placeFixture(home).binary;
    const variables = { ...backends.variables, token };
    const launch = await planLaunch(settings, { setup, transport: session.transport, home }, variables);
    await backends.startAll(launch.token);
    // A server's own bearer token is no plugin's, and a short one may be any word. In a URL its padding is escaped.
    if (hasBackend(settings.target) && Number(launch.token?.length) >= SHORTEST_UNMISTAKABLE)
      log.token = launch.token?.replace(/=+$/, "");
    const environment: Environment = {
      settings,
      setup,
      routes: caseRoutes(settings.contract.routes, setup),
      log,
      home,
      backends,
      launch,
      connected: false,
      filesOfStart: [],
      startServer() {
        environment.connected = isReal || !hasBackend(settings.target);
        const server = new Server(launch, log, servers.length + 1, secrets, environment.diagnose);
        servers.push(server);
        return server;
      },
      unknownVersion: () => (isReal ? undefined : refusalOf(settings.target, greeting)),
      secrets,
      diagnose(chunk) {
        if (log.token !== undefined && !hasLeaked) {
          const recent = Buffer.concat([diagnostics.unmasked(log.token.length - 1), chunk]).toString();
          hasLeaked = recent.includes(log.token);
          if (hasLeaked) log.append({ kind: "stderr", text: lineUpTo(log.token, recent, secrets) });
        }
        diagnostics.add(chunk);
      },
    };
    const { connectedBy = [] } = settings.target;
    log.subscribe((event) => {
      if (event.kind === "case-end") hasLeaked = false;
      if (event.kind === "request")
        environment.connected ||= connectedBy.length === 0 || connectedBy.includes(event.route);
      const result = event.kind === "mcp" && event.from === "server" && event.message.result;
      if (!isRecord(result) || !("protocolVersion" in result || (!greeting && offersStateless(result)))) return;
      greeting = result;
      environment.filesOfStart = temporaryFiles(environment);
      // An agent would go on to call its tools.
      const reason = setup.agent && callsTools(setup) && environment.unknownVersion();
      if (!reason) return;
      log.append({ kind: "abandoned", reason, untested: true });
      for (const server of servers) void server.crash();
    });
    return await play(environment);
  } finally {
    await Promise.all(servers.map((server) => server.stop()));
    await backends?.close();
    home.remove();
    writeFileSync(join(settings.outFolder, files.diagnostics), diagnostics.text());
    log.close();
  }
}

/** The token is left for the log to mask, which flags the line. */
function lineUpTo(token: string, text: string, secrets: readonly string[]): string {
  const before = maskedCopy(text.slice(0, text.indexOf(token)), secrets);
  return before.slice(before.lastIndexOf("\n") + 1).slice(-EXCERPT_CHARS) + token;
}

/** A fake of a private protocol is true to some versions only. On any other, a verdict would mean nothing. */
function refusalOf({ name, versions }: Target, greeting: unknown): string | undefined {
  const info = serverInfoIn(greeting) ?? {};
  if (!versions || versions.some((version) => version === info.version)) return undefined;
  const stated = info.version === undefined ? "states no version" : `is ${show(info.name)} ${show(info.version)}`;
  return (
    `the server ${stated}, and the target ${name} has a profile only for ${versions.join(", ")}, so no tool was called. ` +
    'If your version treats its backend alike, list it under "versions" in a target that extends this one'
  );
}

/** Each makes a session's fakes, far enough to know their variables. */
const RESERVE: Record<BackendKind, (setup: Case, context: SessionContext) => Promise<Backends>> = {
  "ghidra-mcp": Plugins.reserve,
  http: Plugins.reserve,
  rea: installRea,
  none: (_, context) => realGhidra(context),
};

export function temporaryFiles({ home }: Pick<Environment, "home">): string[] {
  const { TMPDIR } = home.env;
  return existsSync(TMPDIR) ? readdirSync(TMPDIR).map((name) => join(TMPDIR, name)) : [];
}
