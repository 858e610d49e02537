import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Case } from "../../cases/format/case.ts";
import { caseRoutes } from "../../cases/format/case-parts.ts";
import type { Route } from "../../cases/format/contract.ts";
import type { Session } from "../../cases/format/manifest.ts";
import { findSecretsIn, maskJson, maskText } from "../../cases/format/secrets.ts";
import { hasBackend } from "../../cases/format/target.ts";
import { isRecord } from "../../cases/format/tool-map.ts";
import type { Backends } from "../dialects/dialect.ts";
import { dialectOf } from "../dialects/dialects.ts";
import { createPrivateHome, type PrivateHome } from "../sandbox/environment.ts";
import { CallLog } from "../tap/call-log.ts";
import { refusalOf } from "./identity.ts";
import { temporaryFiles } from "./inspection.ts";
import { type RunSettings, sessionFiles } from "./job.ts";
import { type Launch, madeUpToken, planLaunch } from "./launch.ts";
import { Server } from "./server.ts";

const DIAGNOSTICS_BYTES = 64 * 1024;

/** Everything around the server in one session: its log, its home and its fakes. */
export interface Stage {
  settings: RunSettings;
  setup: Case;
  routes: Route[];
  log: CallLog;
  home: PrivateHome;
  backends: Backends;
  launch: Launch;
  /** Whether a fake has seen the newest server connect. Until then it may be talking to a real Ghidra. */
  connected: boolean;
  /** What was in TMPDIR when the newest server answered `initialize`. A launcher's caches are not leftovers. */
  filesOfStart: string[];
  startServer(): Server;
  /** Throws unless the server has stated a version that the target describes. */
  refuseUnknownVersion(): void;
  /** Keeps text for a reader. It never decides a verdict. */
  diagnose(chunk: Buffer): void;
  /** Hides the run's secrets in JSON that is saved beside the log. */
  mask(json: string): string;
}

/** Sets the stage, plays on it, and clears it, also when `play` throws. */
export async function withStage<Result>(
  settings: RunSettings,
  session: Session,
  play: (stage: Stage) => Promise<Result>,
): Promise<Result> {
  const setup = session.cases[0] as Case;
  const files = sessionFiles(session);
  const token = madeUpToken();
  const secrets = [token, ...settings.secrets, ...findSecretsIn(settings.target, [setup])];
  const log = new CallLog(join(settings.outFolder, files.log), session.name, secrets);
  const home = createPrivateHome();
  const servers: Server[] = [];
  let diagnostics = Buffer.alloc(0);
  let backends: Backends | undefined;
  let greeting: unknown;
  try {
    backends = await dialectOf(settings.target).reserve(setup, { settings, log, home });
    const variables = { ...backends.variables, token };
    const launch = await planLaunch(settings, { setup, transport: session.transport, home }, variables);
    await backends.startAll(launch.token);
    const stage: Stage = {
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
        stage.connected = !hasBackend(settings.target);
        const server = new Server(launch, log, servers.length + 1, stage.diagnose);
        servers.push(server);
        return server;
      },
      refuseUnknownVersion() {
        const refusal = refusalOf(settings.target, greeting);
        if (!refusal) return;
        log.append({ kind: "abandoned", reason: refusal.message });
        throw refusal;
      },
      mask: (json) => maskJson(json, secrets),
      diagnose(chunk) {
        diagnostics = Buffer.concat([diagnostics, chunk]).subarray(-DIAGNOSTICS_BYTES);
      },
    };
    const { connectedBy = [] } = settings.target;
    log.subscribe((event) => {
      if (event.kind === "request") stage.connected ||= connectedBy.length === 0 || connectedBy.includes(event.route);
      const result = event.kind === "mcp" && event.from === "server" && event.message.result;
      if (!isRecord(result) || !("protocolVersion" in result)) return;
      greeting = result;
      stage.filesOfStart = temporaryFiles(stage);
      // An agent would go on to call its tools.
      if (refusalOf(settings.target, greeting)) for (const server of servers) void server.crash();
    });
    const played = await play(stage);
    if (greeting) stage.refuseUnknownVersion();
    return played;
  } finally {
    await Promise.all(servers.map((server) => server.stop()));
    await backends?.close();
    home.remove();
    writeFileSync(join(settings.outFolder, files.diagnostics), maskText(diagnostics.toString(), secrets));
    log.close();
  }
}
