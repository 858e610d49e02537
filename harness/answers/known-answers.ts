// What each kind of read has to say of the fixture.

import type { AnswerFact, AnswerRole, Claim } from "../../cases/format/answers.ts";
import { sameJson } from "../../cases/format/io/json.ts";
import { hexAddress } from "../../fixtures/generators/fixture.ts";
import type { TrueFunction, Truth } from "../../fixtures/generators/truth.ts";
import { factsIn } from "../judge/observe/answer.ts";
import type { Answer, Examiner } from "./examiner.ts";
import { askPastTheEnd, canPage, pageSizeFrom, pagesOf, wholeOf } from "./listings.ts";
import { argumentsOf, type Values } from "./operations.ts";
import { at, chainIn } from "./program.ts";
import { type Bound, takes } from "./roles.ts";

export type Question = { values: Values } & Pick<Claim, "shows" | "lacks" | "addresses" | "level"> & {
    /** The answer has so many rows that it can be paged through. */
    isLong?: true;
  };
type Chain = ReturnType<typeof chainIn>;

/** Not a divisor of any count, so the last page is a short one. */
const PAGE_ROWS = 37;
const PAGE_REFERENCES = 7;
/** The other reads that are asked a question answer it with one thing, and not with rows. */
const LISTS_ROWS = /^(segments|data|callers|callees|references.*)$/;
/** A search by meaning also returns what does not match. */
const BY_MEANING = /semantic|similar|fuzzy|vector|embedding/i;
export const NEED_ANALYSIS: (AnswerRole | undefined)[] = [
  ...(["strings", "variables", "callers", "callees", "disassemble"] as const),
  ...(["references", "references-to", "references-from"] as const),
];

const named = ({ name, address }: { name: string; address: string }): string[] => [name, address];
const own = ({ functions }: Truth): TrueFunction[] =>
  functions.filter(({ name, isSpare }) => !isSpare && name !== "_start");

/** The rows that a listing has to hold, each as its text and its address. */
const ROWS: Partial<Record<AnswerRole, (truth: Truth) => [text: string, address?: string][]>> = {
  functions: (truth) => own(truth).map(({ name, address }) => [name, address]),
  symbols: (truth) => own(truth).map(({ name, address }) => [name, address]),
  strings: ({ strings }) => strings.map(({ text, address }) => [text, address]),
  imports: ({ imports }) => imports.map(({ name }) => [name]),
};

function incoming({ caller, middle, into }: Chain, truth: Truth): Question[] {
  const user = own(truth).find(({ references }) => references.some(({ kind }) => kind === "data"));
  const use = user?.references.find(({ kind }) => kind === "data");
  const ofData = user && use ? [{ values: { address: use.to }, shows: [[...named(user), use.from]] }] : [];
  return [{ values: at(middle), shows: [[...named(caller), into]] }, ...ofData];
}

const QUESTIONS: Partial<Record<AnswerRole, (chain: Chain, truth: Truth, read: Bound) => Question[]>> = {
  segments: () => [{ values: {}, shows: [".text", ".rodata", ".data"] }],
  data: ({ middle }, { data }) => [
    { values: {}, shows: data.filter(({ address }) => middle.references.some(({ to }) => to === address)).map(named) },
  ],
  function: ({ middle, callee }, _, read) =>
    [middle, callee].map((each) => ({
      values: at(each),
      shows: [takes(read, "function") ? named(each) : each.name],
      addresses: { [each.name]: each.address },
    })),
  decompile: ({ caller, middle, callee }, truth) => [
    { values: at(middle), shows: [middle.name, callee.name] },
    { values: at(callee), shows: [callee.name], lacks: [caller.name] },
    ...truth.imports.map(({ name }) => ({ values: at(caller), shows: [name, middle.name] })),
  ],
  disassemble: ({ middle, callee, outOf }) => [
    {
      values: at(middle),
      shows: [
        ["CALL", "call"],
        [...named(callee), outOf],
      ],
    },
  ],
  variables: ({ middle }) => [
    {
      values: at(middle),
      shows: middle.variables?.map(({ name, stackOffset }) => [
        name,
        `${stackOffset}`,
        `-0x${(-stackOffset).toString(16)}`,
      ]),
    },
  ],
  callers: (chain, truth) => [{ ...incoming(chain, truth)[0], values: at(chain.middle), lacks: named(chain.callee) }],
  callees: ({ caller, middle, callee }) => [{ values: at(middle), shows: [named(callee)], lacks: named(caller) }],
  references: incoming,
  "references-to": (chain, truth) => incoming(chain, truth).map((each) => ({ ...each, lacks: named(chain.callee) })),
  "references-from": ({ caller, middle, callee, into, outOf }) => [
    { values: { function: middle.name, address: outOf }, shows: [named(callee)], lacks: [caller.name, into] },
  ],
  bytes: (_, { data, strings }) =>
    [
      ...data.filter(({ hex }) => hex.length >= 16),
      ...strings.slice(0, 1).map(({ address, text }) => ({ address, hex: Buffer.from(text).toString("hex", 0, 8) })),
    ].map(({ address, hex }) => ({
      values: { address, length: 8, end: hexAddress(Number(address) + 8) },
      shows: [`bytes:${hex}`],
    })),
};

/** What a read is asked, with what it has to answer. The first question serves to find out how it is called. */
export function questionsFor(read: Bound, truth: Truth): Question[] {
  const { role = "open" } = read;
  const rows = ROWS[role]?.(truth) ?? [];
  const filter = read.needsFilter ? (commonPart(rows) ?? "") : undefined;
  const questions = rows[0] ? [{ values: { filter } }] : (QUESTIONS[role]?.(chainIn(truth), truth, read) ?? []);
  // A tool that is about a function takes its entry, and no other place in it.
  const byFunction = read.params.some(
    ({ path, name }) => /function|procedure/.test(name) && path in (read.templates[0] ?? {}),
  );
  if (role === "references-from" && (byFunction || /function|procedure/.test(read.id)))
    return questions.map((each) => ({ ...each, values: at(chainIn(truth).middle) }));
  return byFunction || /function|procedure/.test(read.id)
    ? questions.filter(({ values }) => !values.address || values.function || role === "bytes")
    : questions;
}

/** A word that most rows hold. */
function commonPart(rows: [string, string?][]): string | undefined {
  return rows.at(-1)?.[0].match(/[a-z]{5,}|[a-z]{4}$/)?.[0];
}

export async function askKnownAnswers(exam: Examiner, read: Bound, truth: Truth, worked: Answer): Promise<void> {
  const rows = ROWS[read.role ?? "open"]?.(truth) ?? [];
  if (rows.length > 0) return askListing(exam, read, rows, untouchedIn(exam, read, truth));
  for (const { values, isLong, ...expected } of [...questionsFor(read, truth), ...crowdedPlaces(exam, read, truth)]) {
    if (["function", "address"].some((name) => takes(read, name) && values[name] === undefined)) continue;
    const isEnough = (pages: Answer[]): boolean => exam.holds(pages, { shows: expected.shows });
    const isAsked = sameJson(worked.args, argumentsOf(read, worked.template, { ...exam.values, ...values }));
    const answers = isAsked && isEnough([worked]) ? [worked] : await wholeOf(exam, read, values, isEnough);
    if (!exam.claim("answer.true", answers, expected) || !LISTS_ROWS.test(`${read.role}`)) continue;
    claimSites(exam, read, answers, values, truth);
    const { shows = [] } = expected;
    if (!isLong) await askPastTheEnd(exam, read, values, shows);
    else if (canPage(read)) {
      // One sign for each row, since the end of a function may be given as the entry of the next.
      const rows = shows.flatMap((row) => [row].flat().find((sign) => exam.holds(answers, { shows: [sign] })) ?? []);
      const pages = await pagesOf(exam, read, values, PAGE_REFERENCES, () => false, rows);
      // In prose, a cursor may be the address of the next page's first row.
      exam.claim("answer.pages", pages, { shows: rows, ...(!takes(read, "cursor") && { once: true }) });
    }
  }
  const hopeless = read.role === "decompile" && truth.functions.find(({ failsToDecompile }) => failsToDecompile);
  if (!hopeless) return;
  const answer = await exam.call(read, at(hopeless));
  exam.claim("answer.works", [answer], { outcome: "no-crash" });
  // A later Ghidra may be able to.
  if (!exam.holds([answer], { shows: ["return"] }))
    exam.claim("answer.refuses", [answer], { outcome: "failure", unlike: worked });
}

/** A reference need not say where in its function it is. But if it names a place there, one has to be its own. */
function claimSites(exam: Examiner, { role }: Bound, answers: Answer[], values: Values, truth: Truth): void {
  if (!/^(callers|references(-to)?)$/.test(`${role}`)) return;
  const user = own(truth).find(({ references }) => references.some(({ to }) => to === values.address));
  const site = user?.references.find(({ to }) => to === values.address)?.from;
  if (!user || !site) return;
  // Its first and its last byte may be given as its bounds.
  const inside = Array.from({ length: user.size - 2 }, (_, index) => hexAddress(Number(user.address) + 1 + index));
  if (exam.holds(answers, { shows: [inside] })) exam.claim("answer.true", answers, { shows: [site] });
}

/** In a sandbox the reads come before any write, so the spare functions and the entry point are known too. */
function untouchedIn({ venue }: Examiner, { role, needsFilter }: Bound, { functions }: Truth): AnswerFact[] {
  if (venue.reach !== "everything" || role !== "functions" || needsFilter) return [];
  return functions.flatMap(({ name, address, isSpare }): AnswerFact[] =>
    name === "_start" ? [[name, "entry", address]] : isSpare ? [name] : [],
  );
}

/** One reference cannot tell a tool that gives them all from one that gives the first. */
function crowdedPlaces({ program: { spares } }: Examiner, read: Bound, { functions }: Truth): Question[] {
  const [first] = spares;
  const helper = functions.find(({ address }) => first?.references?.some(({ to }) => to === address));
  const caller = functions.find(({ references }) => references.some(({ to }) => to === first?.address));
  const place = read.role === "callees" ? caller : /^(callers|references(-to)?)$/.test(`${read.role}`) && helper;
  if (!place || spares.length < 3) return [];
  const shows = spares.map(({ name, address = name, references = [] }) => [
    name,
    ...references.flatMap(({ from, to }) => (to === helper?.address ? from : [])),
    address,
  ]);
  if (takes(read, "limit")) return [{ values: at(place), shows, isLong: true }];
  // It may have a limit of its own, but not one of a single row.
  return [
    { values: at(place), shows: [shows.slice(1, -1).flat()] },
    { values: at(place), shows, level: "should" },
  ];
}

async function askListing(exam: Examiner, read: Bound, all: [string, string?][], more: AnswerFact[]): Promise<void> {
  const filter = read.needsFilter ? commonPart(all) : undefined;
  const rows = all.filter(([text]) => text.includes(filter ?? ""));
  const shows: AnswerFact[] = rows.map(([text]) => text);
  const addresses = Object.fromEntries(rows.filter(([, address]) => address));
  const hasAll = (pages: Answer[]): boolean => exam.holds(pages, { shows: [...more, ...shows] });
  const whole = await wholeOf(exam, read, { filter }, hasAll);
  // A search that cannot be paged may stop at a limit of its own, and one for a whole name finds no part.
  const isWhole =
    filter === undefined || hasAll(whole) || (canPage(read) && exam.holds(whole, { shows: [shows as string[]] }));
  // A number whose meaning is not known may be a limit.
  const mayBeCut =
    !takes(read, "limit") &&
    read.params.some(({ path, type }) => type === "integer" && !(path in (read.templates[0] ?? {})));
  const level = mayBeCut ? "should" : undefined;
  const isTrue = isWhole && exam.claim("answer.true", whole, { shows: [...shows, ...more], addresses, level });
  // Without a limit, nothing tells at which offset the second page begins.
  if (isTrue && canPage(read) && (takes(read, "limit") || !takes(read, "offset")) && rows.length > PAGE_ROWS) {
    const size = pageSizeFrom(exam, whole[0] as Answer, PAGE_ROWS);
    const pages = await pagesOf(exam, read, { filter }, size, () => false);
    exam.claim("answer.pages", pages, { shows, once: true });
  } else if (isTrue && filter === undefined) await askPastTheEnd(exam, read, {}, shows);

  const [wanted] = rows.at(-1) ?? [];
  if (!wanted || !takes(read, "filter") || rows.length < 2) return;
  // A part comes first, since a result may quote what it was asked for.
  const byPart = await exam.call(read, { filter: wanted.slice(2).replace(/\W+$/, "") });
  const found = exam.holds([byPart], { shows: [wanted] }) ? byPart : await exam.call(read, { filter: wanted });
  if (found.failed) return;
  const isExact = !BY_MEANING.test(`${read.tool.description} ${factsIn(found.result)}`);
  exam.claim("answer.filter", [found], { shows: [wanted], lacks: isExact ? shows.slice(0, -1) : [] });
}
