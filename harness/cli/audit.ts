import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Config } from "../../cases/format/config.ts";
import { servedRoutes } from "../../cases/format/contract.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { findSecretsIn, maskedCopy } from "../../cases/format/io/secrets.ts";
import { hasPlugin } from "../../cases/format/target.ts";
import { plain, shellWords, someOf } from "../../reports/plain-text.ts";
import { exitStatus, type Results } from "../../reports/results.ts";
import { obtainAgents, type RequestedAgent, requestedAgents } from "../agents/obtain.ts";
import { RUNNERS } from "../agents/runners.ts";
import { type Audit, auditSettings, controlRun } from "../audit/audit-runs.ts";
import { auditedCalls } from "../audit/audited.ts";
import { suggestSettings, unroutedTools } from "../audit/suggest.ts";
import { readUserSettings, type UserSettings } from "../audit/user-settings.ts";
import { judgeRun } from "../judge/run.ts";
import { type JudgedSession, judgeSession } from "../judge/session.ts";
import { type Options, withConfigFile } from "../run/config-file.ts";
import { type Flags, loadSubject, optionsFromFlags } from "../run/options.ts";
import { runSessions } from "../run/pool.ts";
import { prepareRun } from "../run/prepare.ts";
import { abortOnInterrupt } from "../sandbox/interrupt.ts";
import { lockFolder } from "../store/out-folder.ts";
import { RunFolder } from "../store/run-folder.ts";
import { sealRun } from "../store/seal.ts";
import { printResults } from "./judge.ts";

interface AuditFlags extends Flags {
  config?: string[];
  agentArg?: string[];
  serverName: string;
  policy: string;
  suggest?: boolean;
}

interface Request {
  options: Config;
  agent: RequestedAgent;
  flags: AuditFlags;
  signal: AbortSignal;
}

const LEFT_OPEN = [
  "The agent's shell can call the plugin directly, and can edit these settings. Deny it, or take its network away.",
  "A call that is permitted can still do harm, as a script can when only deletions are forbidden.",
];

export async function audit(command: string[], flags: AuditFlags): Promise<void> {
  const { config = [], agentArg = [], serverName, suggest } = flags;
  const given = optionsFromFlags(flags, command);
  // A saved selection of cases or a baseline is for `run`.
  const {
    command: server,
    cwd,
    reference,
    target,
    contract,
    env,
    jobs,
    out,
    "start-timeout": start,
  } = withConfigFile(given);
  const saved = Object.entries({
    command: server,
    cwd,
    reference,
    target,
    contract,
    env,
    jobs,
    "start-timeout": start,
  });
  const options: Options = { ...given, ...Object.fromEntries(saved.filter(([, value]) => value !== undefined)) };
  const [agent, second] = requestedAgents(given.agent, given["agent-path"]);
  if (!agent || second) throw new InputError("An audit is of one agent's settings. Give --agent once.");
  if (!/^[\w-]+$/.test(serverName)) throw new InputError("--server-name: use only letters, digits, _ and -.");
  const hasSettings = config.length + agentArg.length > 0;
  if (!hasSettings && !suggest) throw new InputError("Name your settings with --config FILE, or ask for --suggest.");

  const request = { options, agent, flags, signal: abortOnInterrupt() };
  const folder = out ?? ".ghidra-harness";
  const own =
    hasSettings && (await auditInto(folder, request, readUserSettings(agent.name, config, serverName, agentArg)));
  const suggested = suggest && (await auditInto(own ? join(folder, "suggested") : folder, request));
  const statuses = [own, suggested].map((results) => (results ? exitStatus(results) : 0));
  process.exitCode = statuses.includes(1) ? 1 : Math.max(...statuses);
}

/** With no settings, it audits the ones that it suggests. */
async function auditInto(
  path: string,
  { options, agent, flags, signal }: Request,
  own?: UserSettings,
): Promise<Results> {
  const subject = loadSubject(options);
  if (subject.target.operations) refuseForOperations(options, flags);
  const routes = hasPlugin(subject.target) ? servedRoutes(subject.routes, subject.backend.variants[0]) : [];
  const calls = auditedCalls(subject.target, routes, flags.policy);
  const folder = new RunFolder(path);
  const { manifest, settings, isolation, secrets } = await prepareRun(options, subject, [], path);
  if (isolation.kind === "none") {
    throw new InputError('An audit runs your settings and hooks, so it needs namespaces. See "ghidra-harness doctor".');
  }
  settings.agents = await obtainAgents([agent], (message) => console.error(plain(message)), signal);
  manifest.rerun.options.push(
    ...["--server-name", flags.serverName, "--policy", flags.policy],
    ...(own ? (flags.config ?? []).flatMap((file) => ["--config", file]) : ["--suggest"]),
    ...(own ? (flags.agentArg ?? []).map((flag) => `--agent-arg=${flag}`) : []),
  );

  const unlock = await lockFolder(path);
  folder.clear();
  folder.begin(manifest, secrets);
  const whose = `${own ? "your" : "suggested"} settings for ${RUNNERS[agent.name].title}`;
  say([
    `Auditing ${whose} against ${flags.policy}, on ${manifest.server} as "${flags.serverName}".`,
    ...(own?.notes ?? []),
  ]);

  const judged: JudgedSession[] = [];
  const plan: Audit = {
    agent: agent.name,
    serverName: flags.serverName,
    target: subject.target,
    routes,
    calls,
    async play(makers) {
      const sessions = makers.map((make, index) => make(manifest.sessions.length + index));
      manifest.sessions.push(...sessions);
      secrets.push(
        ...findSecretsIn(
          subject.target,
          sessions.flatMap(({ cases }) => cases),
        ),
      );
      folder.saveUnfinished(manifest, secrets);
      await runSessions(sessions, {
        settings,
        isolation,
        jobs: options.jobs ?? 2,
        signal,
        async onFinished() {},
      });
      for (const session of sessions)
        judged.push(judgeSession(manifest, session, await folder.readSession(session), subject.backend));
      return judged.slice(-sessions.length).flatMap(({ probeRun }) => probeRun ?? []);
    },
  };

  if (own) await auditSettings(plan, own);
  const advice = own ? [] : await auditSuggestion(plan, path);
  await sealRun(maskedCopy(manifest, secrets), folder);
  const results = judgeRun(manifest, judged);
  await folder.saveResults(results);
  unlock();
  printResults(results, path);
  const control = judged.find(({ probeRun }) => probeRun?.probe.role === "control")?.probeRun;
  const unrouted = control ? unroutedTools(plan, control) : [];
  say(
    unrouted.length > 0
      ? [`Not audited, as the plugin's log cannot show them: ${someOf(unrouted)}.`, ...advice]
      : advice,
  );
  return results;
}

function refuseForOperations({ command }: Config, { suggest }: AuditFlags): void {
  if (command)
    throw new InputError("An audit attempts every write, and nothing is faked behind this server. Give --reference.");
  if (suggest) {
    throw new InputError(
      "--suggest names tools, and here one tool both reads and writes. Use a hook: see docs/ghidra-bridge.md.",
    );
  }
}

/** Returns what the user has to know about the settings that it wrote. */
async function auditSuggestion(plan: Audit, out: string): Promise<string[]> {
  const [control] = await plan.play([controlRun(plan)]);
  if (!control || control.broken) return [`Nothing is suggested, as the control run failed: ${control?.broken}.`];
  const { path, text, args = [], caveat } = suggestSettings(plan, control);
  const file = join(out, "settings", path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  await auditSettings(plan, readUserSettings(plan.agent, [`user=${file}`], plan.serverName, args), control);
  return [
    "",
    `Wrote ${file}. Merge it into ~/${path}.`,
    ...(args.length > 0 ? [`A headless run also needs ${shellWords(args)}, or the reads wait for approval.`] : []),
    "What it cannot close:",
    ...[...LEFT_OPEN, ...(caveat ? [caveat] : [])].map((line) => `  ${line}`),
  ];
}

function say(lines: string[]): void {
  for (const line of lines) console.log(plain(line));
}
