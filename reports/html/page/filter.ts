import { counted } from "../../plain-text.ts";
import type { CaseView, RunView } from "../page-data.ts";

export const FILTER_HELP: [example: string, keeps: string][] = [
  ['rename "is offered"', "with this word and this phrase"],
  ["status:fail,warn", "with one of these statuses"],
  ["suite:faults", "of that suite"],
  ["check:request.once", "with a finding of that check"],
  ["tool:save_program", "that call or name that tool"],
  ["about:save_program", "with a finding about that tool"],
  ["route:/rename_function", "in which that route got a request"],
  ["-status:pass", "that do not match"],
];

const MOST_SUGGESTIONS = 7;

/** Why a query finds less than was meant, and queries that would find more. */
export interface Hint {
  text: string;
  tries: { label: string; q: string }[];
}

interface Term {
  typed: string;
  negated: boolean;
  /** Absent for a word or a phrase. */
  field?: string;
  value: string;
}

const FIELDS = new Map<string, (result: CaseView, run: RunView) => string[]>([
  ["status", ({ status }) => [status]],
  ["suite", ({ id }) => [id.slice(0, id.indexOf("/"))]],
  ["check", ({ findings }) => findings.flatMap(({ check, consequences = [] }) => [check, ...consequences])],
  ["tool", ({ tools }) => tools],
  ["about", ({ about = [] }) => about],
  ["route", ({ timeline = -1 }, { timelines }) => timelines[timeline]?.routes ?? []],
]);

const NONE_WITH: Record<string, string> = {
  check: "No finding is of the check",
  tool: "No case calls or names the tool",
  about: "No finding is about the tool",
};

export function filterTerm(field: string, value: string): string {
  return `${field}:${/[\s,]/.test(value) ? `"${value}"` : value}`;
}

/** The cases that every term fits. Several values of one field are alternatives. */
export function filterCases(run: RunView, query: string): CaseView[] {
  return matching(run, termsOf(query));
}

export function hintsFor(run: RunView, query: string): Hint[] {
  const terms = termsOf(query);
  const replacing = (term: Term, typed: string) =>
    terms
      .map((each) => (each === term ? typed : each.typed))
      .filter(Boolean)
      .join(" ");
  const ofValues = terms.flatMap((term): Hint[] => {
    const { field, value, negated } = term;
    const known = field ? [...new Set(run.cases.flatMap((result) => valuesOf(field, result, run)))] : [];
    if (!field || known.some((each) => bare(each) === value)) return [];
    const near = known.filter((each) => bare(each).includes(value) || value.includes(bare(each)));
    const offered = near.length > 0 || known.length > MOST_SUGGESTIONS ? near : known;
    const tries = offered.slice(0, MOST_SUGGESTIONS).map((each) => {
      const label = `${negated ? "-" : ""}${filterTerm(field, each)}`;
      return { label, q: replacing(term, label) };
    });
    return [{ text: `${NONE_WITH[field] ?? `No case has the ${field}`} "${value}".`, tries }];
  });
  if (ofValues.length > 0 || terms.length === 0 || matching(run, terms).length > 0) return ofValues;

  const tries = terms.flatMap((term) => {
    const { length } = matching(run, termsOf(replacing(term, "")));
    return length > 0 ? { label: `without ${term.typed} (${counted(length, "case")})`, q: replacing(term, "") } : [];
  });
  const [, unknown] = terms.map(({ field, value }) => !field && /^([a-z]+):\S/.exec(value)).find(Boolean) || [];
  const fields = [...FIELDS.keys()].join(", ");
  return [
    { text: unknown ? `"${unknown}" is not a field. The fields are ${fields}.` : "Nothing fits all of it.", tries },
  ];
}

function termsOf(query: string): Term[] {
  return (query.match(/(?:"[^"]*"|\S)+/g) ?? []).flatMap((typed): Term[] => {
    const [, minus = "", word = "", field = "", value = ""] =
      /^(-(?=.))?((?:(\w+):)?(.*))$/s.exec(typed.toLowerCase()) ?? [];
    const negated = minus !== "";
    if (!FIELDS.has(field)) return [{ typed, negated, value: unquoted(word) }];
    const values = value.startsWith('"') ? [unquoted(value)] : value.split(/,(?=.)/);
    return values.map((each) => ({ typed: minus + filterTerm(field, each), negated, field, value: bare(each) }));
  });
}

function matching(run: RunView, terms: Term[]): CaseView[] {
  const fits = ({ field, value }: Term, result: CaseView) =>
    field ? valuesOf(field, result, run).some((each) => bare(each) === value) : textOf(result).includes(value);
  const holds = (term: Term, result: CaseView) => {
    if (term.negated || !term.field) return fits(term, result) !== term.negated;
    return terms.some((other) => other.field === term.field && !other.negated && fits(other, result));
  };
  return run.cases.filter((result) => terms.every((term) => holds(term, result)));
}

function valuesOf(field: string, result: CaseView, run: RunView): string[] {
  return FIELDS.get(field)?.(result, run) ?? [];
}

/** A route may be typed without its slash. */
function bare(value: string): string {
  return value.toLowerCase().replace(/^\//, "");
}

function unquoted(text: string): string {
  return text.replace(/^"(.+)"$/s, "$1");
}

/** Kept, since each key press searches all cases. */
const texts = new WeakMap<CaseView, string>();

function textOf(result: CaseView): string {
  const kept = texts.get(result);
  if (kept !== undefined) return kept;
  const { id, title, reason, guard, attempt, cites, tools, findings } = result;
  const found = findings.map(({ check, message, known, expected, received, facts = [], changes = [], ...rest }) => [
    [check, message, known, expected, received],
    facts.map(({ text }) => text),
    changes.map(({ before }) => before),
    rest.provocations,
    rest.consequences,
  ]);
  const text = [id, title, reason, guard?.outcome, attempt?.calls, cites, tools, found]
    .flat(3)
    .join("\n")
    .toLowerCase();
  texts.set(result, text);
  return text;
}
