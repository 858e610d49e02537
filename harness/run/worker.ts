// The process that enters the namespaces. It holds the fakes and the taps, and starts the servers.

import { InputError } from "../../cases/format/io/input-error.ts";
import type { Session } from "../../cases/format/manifest.ts";
import { runSession } from "../session/session.ts";
import type { FromWorker, RunSettings, SessionOutcome, ToWorker } from "../session/settings.ts";

let settings: RunSettings;

async function play(session: Session): Promise<SessionOutcome> {
  const [first] = session.cases;
  const agent = first?.agent?.name;
  let task = { name: first?.id ?? "", since: performance.now() };
  const pulse = setInterval(() => {
    const seconds = Math.floor((performance.now() - task.since) / 1000);
    report({ session: session.name, task: seconds > 0 ? { name: task.name, seconds } : null });
  }, 1000);
  const onIdle = (): void => report({ session: session.name, idle: true });
  try {
    // The fake model and the agents' runners take time to load, which most sessions do without.
    if (agent)
      return await (await import("../agents/agent-session.ts")).runAgentSession(settings, session, agent, onIdle);
    return await runSession(settings, session, {
      onIdle,
      onTask(name) {
        task = { name, since: performance.now() };
      },
    });
  } finally {
    clearInterval(pulse);
  }
}

function report(message: FromWorker): void {
  if (process.connected) process.send?.(message);
}

process.on("message", (message: ToWorker) => {
  if ("settings" in message) {
    settings = message.settings;
    return;
  }
  const session = message.session.name;
  play(message.session).then(
    (outcome) => report({ session, outcome }),
    (error: Error) => report({ session, error: error.message, isBadInput: error instanceof InputError }),
  );
});

// However the run ends, the channel closes. Exiting then kills the servers and removes their folders.
for (const event of ["disconnect", "SIGINT", "SIGTERM", "SIGHUP"]) process.on(event, () => process.exit());
