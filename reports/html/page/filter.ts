import { counted } from "../../plain-text.ts";
import type { CaseView, RunView } from "../page-data.ts";

export const FILTER_HELP =
  'words, "a phrase", -word, status:fail, suite:faults, check:request.once, tool:save_program, route:/rename_function';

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
  ["check", ({ findings }) => findings.map(({ check }) => check)],
  ["tool", ({ findings }) => findings.flatMap(({ tools }) => tools)],
  ["route", ({ timeline = -1 }, { timelines }) => timelines[timeline]?.routes ?? []],
]);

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
    return [{ text: `No case has the ${field} "${value}".`, tries }];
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

function textOf({ id, title, reason, guard, attempt, cites, findings }: CaseView): string {
  const found = findings.map(({ check, message, known, expected, received, tools, facts = [], consequences }) => [
    [check, message, known, expected, received],
    tools,
    facts.map(({ text }) => text),
    consequences,
  ]);
  return [id, title, reason, guard?.outcome, attempt?.calls, cites, found].flat(3).join("\n").toLowerCase();
}
