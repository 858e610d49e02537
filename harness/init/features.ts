// Tries the transports and features of a built-in target, and writes a target with those that the server has.

import { existsSync } from "node:fs";
import { type Document, isMap, parseDocument } from "yaml";
import { InputError } from "../../cases/format/io/input-error.ts";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { readText } from "../../cases/format/io/yaml-file.ts";
import { loadTarget } from "../../cases/format/load-target.ts";
import type { Logged } from "../../cases/format/log.ts";
import type { Target } from "../../cases/format/target.ts";
import type { Transport } from "../../cases/format/vocabulary.ts";
import type { CaseResult } from "../../reports/results.ts";
import { isOfSetup } from "../judge/checks/all.ts";
import { selectCases } from "../plan/select.ts";
import type { Subject, Variant } from "../plan/subject.ts";
import type { Options } from "../run/config-file.ts";
import { loadSubject, selectionOf } from "../run/options.ts";
import type { Trials } from "../run/trial.ts";
import { LAYOUT, schemaHint, TARGET_FILE } from "./files.ts";
import { isToldUrl } from "./wire.ts";

const KINDS = { transports: "transport", features: "feature" } as const;
type Kind = keyof typeof KINDS;

/** The checks behind a probe's expectations. Any other finding is a defect, which is for a run to report. */
const EXPECTED =
  /^(tool\.(listed|hidden)|request\.(arrives|never|awaited|cancelled)|argument\.intact|http\.(accepts|refuses|status|header)|result\.content|rpc\.(answered|envelope))$/;

/** How a program ends that does not know a flag. Any other end may be the crash of a feature that is there. */
const REFUSAL =
  /exited with status (0|2|64)\b|\b(usage:|unrecogni[sz]ed|unknown|unsupported|invalid choice|no such option)/i;

export interface Fitted {
  builtIn: string;
  notes: string[];
  /** The whole of the target file, if the server needs one. */
  narrowed?: string;
}

export interface FitRequest {
  /** The target that the project's config has held its server to so far. */
  used?: string | undefined;
  /** Leave out what the server has lost. */
  update?: boolean;
  trials: Trials;
}

interface Probe {
  sign: string;
  name: string;
  transport: Transport;
  outcome: "met" | "missed" | "silent" | "untried";
  why: string;
}

export function probesFile(family: string): string {
  return packagePath("cases", "families", family, "features.yaml");
}

/** The built-in target that the project's target file extends, if that is one with probes. */
export function extendedFamily(): string | undefined {
  const family = existsSync(TARGET_FILE) ? loadTarget(TARGET_FILE).extends : undefined;
  return family && existsSync(probesFile(family)) ? family : undefined;
}

/** `listing` is the log of a start that has worked. */
export async function fitFamily(
  family: string,
  given: Options,
  listing: readonly Logged[],
  { used, update, trials }: FitRequest,
): Promise<Fitted> {
  if (!existsSync(probesFile(family))) return { builtIn: family, notes: [] };
  const hasFile = extendedFamily() === family;
  // The probes are written for the built-in contract, and a checkout's may lack their routes.
  const subject = loadSubject({ target: family });
  const whole = subject.target;
  const before = hasFile ? loadSubject({ target: TARGET_FILE }).target : whole;
  const target: Target = {
    ...before,
    transports: { ...whole.transports, ...before.transports },
    features: { ...whole.features, ...before.features },
  };
  // A start that takes much longer than the one that worked is not waited for.
  const options = { "start-timeout": Math.ceil(1 + (3 * (listing.at(-1)?.ms ?? 0)) / 1000), ...given };
  const tryWith = (more?: Partial<Target>): Promise<Probe[]> =>
    runProbes(family, options, { ...subject, target: { ...target, ...more } }, trials);

  let probes = await tryWith();
  const [usualPort] = subject.backend.ports;
  const mayIgnoreUrl = !connects(probes) && !target.listenOn && !isToldUrl(given) && given.namespaces !== false;
  const onOwnPort = mayIgnoreUrl && usualPort ? await tryWith({ listenOn: [usualPort] }) : [];
  const listenOn = connects(onOwnPort) ? [usualPort] : undefined;
  if (listenOn) probes = onOwnPort;

  const document = parseDocument(
    hasFile ? readText(TARGET_FILE) : `${schemaHint("target")}format: 1\nname: my-server\nextends: ${family}\n`,
  );
  const untouched = document.toString(LAYOUT);
  const notes: string[] = [];
  if (listenOn) {
    document.set("listenOn", document.createNode(listenOn, { flow: true }));
    notes.push(`It does not read ${Object.keys(target.env ?? {})}, so the fake plugin listens on port ${usualPort}.`);
  }
  if (connects(probes)) {
    const mayDrop = update === true || !(hasFile || used === family);
    notes.push(...narrow(document, { whole, before, mayDrop }, probes));
  } else {
    notes.push(
      `Its transports and features were not tried, so none is left out. ${probes[0]?.why}`,
      `If it takes the plugin's address in its own way, give it as in --ghidra-server '\${url}' or --env 'NAME=\${url}'.`,
    );
  }
  const text = document.toString(LAYOUT);
  if (text === untouched) return { builtIn: family, notes, ...(hasFile && { narrowed: readText(TARGET_FILE) }) };
  if (!hasFile && existsSync(TARGET_FILE))
    throw new InputError(`${TARGET_FILE} is there, and does not extend ${family}. Move it away, and run init again.`);
  return { builtIn: family, notes, narrowed: text };
}

function connects([first]: Probe[]): boolean {
  return first?.outcome === "met";
}

async function runProbes(family: string, options: Options, subject: Subject, trials: Trials): Promise<Probe[]> {
  const selection = selectionOf({ cases: [probesFile(family)], transport: options.transport });
  // As built-in cases, they do not wait for an orderly exit.
  const variants = selectCases(selection, subject).map((variant): Variant => ({ ...variant, writtenFor: "any" }));
  const { results } = await trials.run(options, subject, variants);
  const probes = variants.map(({ testCase: { id }, transport }): Probe => {
    const [sign = "", name = ""] = id.split(/[/@]/);
    const { transports, features } = subject.target;
    const { flags } = features?.[name] ?? transports?.[name as Transport] ?? {};
    const probe = { sign, name, transport };
    const result = results.cases.find((each) => each.id === id);
    return { ...probe, ...outcomeOf(result, probe, flags !== undefined) };
  });

  // A server that never listens may be slow or broken. If it answers on stdio instead, it has ignored the flags.
  const silent = probes.filter(({ outcome, name, transport }) => outcome === "silent" && name === transport);
  for (const probe of connects(probes) ? silent : []) {
    const { flags, env } = subject.target.transports?.[probe.transport] ?? {};
    const onStdio = { id: "has/stdio", ready: "initialized" as const, flags, env, steps: [{ rpc: "ping" }] };
    const trial = await trials.run({ ...options, transport: ["stdio"] }, subject, [onStdio]);
    if (outcomeOf(trial.results.cases[0], { ...probe, transport: "stdio" }).outcome === "met")
      Object.assign(probe, { outcome: "missed", why: `It ignores ${flags?.slice(0, 2).join(" ")}, and serves stdio.` });
  }
  return probes;
}

function outcomeOf(
  result: CaseResult | undefined,
  { sign, name, transport }: Pick<Probe, "sign" | "name" | "transport">,
  isFlag = false,
): Pick<Probe, "outcome" | "why"> {
  const { findings = [], status = "untested", title, reason = "It was not run", stderr = "" } = result ?? {};
  const setup = findings.find(isOfSetup);
  if (setup) {
    const [exit] = /exited with status \d+/.exec(setup.message) ?? [];
    if (!exit) return { outcome: "silent", why: setup.message };
    const lines = stderr.trim().split("\n");
    const lastWords = lines.findLast((line) => REFUSAL.test(line) && !/^usage:/i.test(line)) ?? lines.at(-1);
    const why = `It ${exit}.${lastWords ? ` It said: ${lastWords.trim()}` : ""}`;
    return { outcome: isFlag && REFUSAL.test(setup.message + stderr) ? "missed" : "untried", why };
  }
  const said = title && sentence(title);
  if (!["pass", "warn", "fail"].includes(status)) return { outcome: "untried", why: sentence(reason) };
  // A server that listens has the transport, however it answers.
  if (name === transport && transport !== "stdio") return { outcome: "met", why: "" };
  const crash = findings.find(({ check }) => check === "server.survives");
  if (crash) return { outcome: "untried", why: crash.message };
  // To show a lack, a case has to go through, though a parameter may be misplaced.
  const missed = findings.find(
    ({ check, level, atStart }) =>
      EXPECTED.test(check) ||
      (sign === "lacks" && level === "must" && !atStart && check !== "wire.misplaced-parameter"),
  );
  if (!missed) return { outcome: "met", why: said ?? "" };
  const unlisted = missed.check === "tool.listed" && `It does not list ${missed.tools.join(" or ")}.`;
  return { outcome: "missed", why: said ?? (unlisted || missed.message) };
}

function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1).replace(/\.?$/, ".");
}

/** Why the server is without this thing, if its probes show that. Whatever they leave open stays in the target. */
function absence(name: string, probes: Probe[]): string | undefined {
  const own = probes.filter((probe) => probe.name === name);
  const has = own.filter(({ sign }) => sign === "has");
  const needed = has.find(({ transport }) => transport !== name && transport !== "stdio")?.transport;
  if (needed && absence(needed, probes)) return `It needs the transport ${needed}.`;
  if (has.length > 0 && has.every(({ outcome }) => outcome === "missed")) return has[0]?.why;
  return own.find(({ sign, outcome }) => sign === "lacks" && outcome === "met")?.why;
}

/** Adds to the document what the server has gained and removes what it lacks, and says so. */
function narrow(
  document: Document,
  { whole, before, mayDrop }: { whole: Target; before: Target; mayDrop: boolean },
  probes: Probe[],
): string[] {
  const notes: string[] = [];
  let hasLost = false;
  for (const kind of Object.keys(KINDS) as Kind[]) {
    const own = (): void => {
      if (document.has(kind)) return;
      const inherited = Object.entries(before[kind] ?? {});
      const nodes = inherited.map(([name, switches]) => [name, document.createNode(switches, { flow: true })]);
      document.set(kind, document.createNode(Object.fromEntries(nodes)));
    };
    for (const [name, switches] of Object.entries(whole[kind] ?? {})) {
      const thing = `the ${KINDS[kind]} ${name}`;
      const why = absence(name, probes);
      const has = probes.filter((probe) => probe.name === name && probe.sign === "has");
      const open = has.some(({ outcome }) => outcome === "met")
        ? undefined
        : has.find(({ outcome }) => outcome !== "missed");
      const isTried = probes.some((probe) => probe.name === name && ["met", "missed"].includes(probe.outcome));
      if (!Object.hasOwn(before[kind] ?? {}, name)) {
        if (why) notes.push(`Still left out: ${thing}. ${why}`);
        if (why || open || !isTried) continue;
        document.setIn([kind, name], document.createNode(switches, { flow: true }));
        const map = document.get(kind);
        if (isMap(map)) map.flow = false;
        notes.push(`Added ${thing}, which the server now has.`);
      } else if (why && mayDrop) {
        own();
        document.deleteIn([kind, name]);
        notes.push(`Left out ${thing}. ${why}`);
      } else if (why) {
        hasLost = true;
        notes.push(`Kept ${thing}, which the server no longer shows. ${why}`);
      } else if (open) notes.push(`Kept ${thing}, though its probe did not decide. ${open.why}`);
    }
  }
  if (hasLost) notes.push("A run will fail on what the server has lost. To leave that out, add --update.");
  if (notes.some((note) => /^(Still l|L)eft out/.test(note)))
    notes.push(
      "A run skips the cases that need what is left out. If the server should have it, mend it and run init again.",
    );
  return notes;
}
