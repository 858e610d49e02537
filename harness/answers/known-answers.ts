// What each kind of read has to say of the fixture.

import type { AnswerFact, AnswerRole, Claim } from "../../cases/format/answers.ts";
import { sameJson } from "../../cases/format/io/json.ts";
import { hexAddress } from "../../fixtures/generators/fixture.ts";
import type { TrueFunction, Truth } from "../../fixtures/generators/truth.ts";
import { addressesBeside, factsIn, hasFact, rowsWith } from "../judge/observe/answer.ts";
import { askInstructions } from "./disassembly.ts";
import type { Answer, Examiner } from "./examiner.ts";
import { askPastTheEnd, canPage, pageSizeFrom, pagesOf, wholeOf } from "./listings.ts";
import { descriptionOf } from "./near-misses.ts";
import { argumentsOf, type Values } from "./operations.ts";
import { at, chainIn } from "./program.ts";
import { type Bound, isOfFunction, takes } from "./roles.ts";

export type Question = { values: Values } & Pick<Claim, "shows" | "lacks" | "addresses" | "sizes" | "level"> & {
    /** The answer has so many rows that it can be paged through. */
    isLong?: true;
  };
type Chain = ReturnType<typeof chainIn>;

/** Not a divisor of any count, so the last page is a short one. */
const PAGE_ROWS = 37;
const PAGE_REFERENCES = 7;
/** Its last 8 bytes are on one line of a dump, and begin a group in base64. */
const LONG_READ = 32;
/** The other reads that are asked a question answer it with one thing, and not with rows. */
const LISTS_ROWS = /^(segments|data|callers|callees|references.*)$/;
/** A search by meaning also returns what does not match. */
const BY_MEANING = /semantic|similar|fuzzy|vector|embedding/i;
const NO_FUNCTION = /\b(no|not a|unknown) (such )?function\b|\bfunction not found/i;
const KIND_WORDS = { call: ["CALL"], data: ["DATA", "READ", "WRITE"] };
export const NEED_ANALYSIS: (AnswerRole | undefined)[] = [
  ...(["strings", "variables", "callers", "callees", "disassemble"] as const),
  ...(["references", "references-to", "references-from"] as const),
];

const named = ({ name, address }: { name: string; address: string }): string[] => [name, address];
const own = ({ functions }: Truth): TrueFunction[] =>
  functions.filter(({ name, isSpare }) => !isSpare && name !== "_start");

/** A function's size is in bytes, or else in instructions. Until Ghidra has disassembled it, it has one byte. */
const sizesOf = (functions: TrueFunction[]): Record<string, number[]> =>
  Object.fromEntries(functions.map(({ name, size, instructions }) => [name, [size, instructions.length, 1]]));

/** The rows that a listing has to hold, each as its text and its address. */
const ROWS: Partial<Record<AnswerRole, (truth: Truth) => [text: string, address?: string][]>> = {
  functions: (truth) => own(truth).map(({ name, address }) => [name, address]),
  symbols: (truth) => own(truth).map(({ name, address }) => [name, address]),
  strings: ({ strings }) => strings.map(({ text, address }) => [text, address]),
  imports: ({ imports }) => imports.map(({ name }) => [name]),
};

/** The first use of a string, which takes its address, and the first of a variable, which changes it. */
function usesOfData(truth: Truth): { user: TrueFunction; from: string; to: string; signs: string[] }[] {
  const uses = own(truth).flatMap((user) => user.references.map(({ from, to }) => ({ user, from, to })));
  return [truth.strings.map(({ text, address }) => ({ name: text, address })), truth.data].flatMap((things) =>
    uses
      .flatMap((use) =>
        things.filter(({ address }) => address === use.to).map((thing) => ({ ...use, signs: named(thing) })),
      )
      .slice(0, 1),
  );
}

/** A function that has nothing to do with the chain. */
function strangerIn(truth: Truth): string[] {
  return own(truth)
    .flatMap(({ name }) => (/_row_/.test(name) ? name : []))
    .slice(-1);
}

function incoming({ caller, middle, into }: Chain, truth: Truth): Question[] {
  const ofData = usesOfData(truth).map(({ user, from, to }) => ({
    values: { address: to },
    shows: [[...named(user), from]],
  }));
  return [{ values: at(middle), shows: [[...named(caller), into]] }, ...ofData].map((each) => ({
    ...each,
    lacks: strangerIn(truth),
  }));
}

const QUESTIONS: Partial<Record<AnswerRole, (chain: Chain, truth: Truth, read: Bound) => Question[]>> = {
  segments(_, { functions, strings, data }) {
    const starts = Object.entries({ ".text": functions, ".rodata": strings, ".data": data });
    const addresses = Object.fromEntries(starts.map(([name, [first]]) => [name, `${first?.address}`]));
    return [{ values: {}, shows: Object.keys(addresses), addresses }];
  },
  data: ({ middle }, { data }) => [
    { values: {}, shows: data.filter(({ address }) => middle.references.some(({ to }) => to === address)).map(named) },
  ],
  function: ({ middle, callee }, _, read) =>
    [middle, callee].map((each) => ({
      values: at(each),
      shows: [takes(read, "function") ? named(each) : each.name],
      addresses: { [each.name]: each.address },
      sizes: sizesOf([each]),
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
  callers: (chain, truth) => [
    { ...incoming(chain, truth)[0], values: at(chain.middle), lacks: [...named(chain.callee), ...strangerIn(truth)] },
  ],
  callees: ({ caller, middle, callee }, truth) => [
    { values: at(middle), shows: [named(callee)], lacks: [...named(caller), ...strangerIn(truth)] },
  ],
  references: incoming,
  "references-to": (chain, truth) =>
    incoming(chain, truth).map((each) => ({ ...each, lacks: [...named(chain.callee), ...strangerIn(truth)] })),
  "references-from": ({ caller, middle, callee, into, outOf }, truth) => [
    { values: { function: middle.name, address: outOf }, shows: [named(callee)], lacks: [caller.name, into] },
    ...usesOfData(truth).map(({ from, signs }) => ({ values: { address: from }, shows: [signs] })),
  ],
  bytes: (_, { data, strings }, read) =>
    [
      ...data.filter(({ hex }) => hex.length >= 16).map(({ address, hex }) => ({ address, hex, length: 8 })),
      // A dump breaks its lines, so only the last bytes of a longer read are looked for.
      ...strings.slice(0, 1).flatMap(({ address, text }) =>
        [8, LONG_READ]
          .filter((length) => length <= text.length)
          .map((length) => ({
            address,
            length,
            hex: Buffer.from(text).toString("hex", length - 8, length),
          })),
      ),
    ].flatMap(({ address, hex, length }) =>
      length > 8 && !takes(read, "length") && !takes(read, "end")
        ? []
        : {
            values: { address, length, end: hexAddress(Number(address) + length) },
            shows: [`bytes:${hex}`],
          },
    ),
};

/** What a read is asked, with what it has to answer. The first question serves to find out how it is called. */
export function questionsFor(read: Bound, truth: Truth): Question[] {
  const { role = "open" } = read;
  const rows = ROWS[role]?.(truth) ?? [];
  const filter = read.needsFilter ? (commonPart(rows) ?? "") : undefined;
  const questions = rows[0] ? [{ values: { filter } }] : (QUESTIONS[role]?.(chainIn(truth), truth, read) ?? []);
  // A tool that is about a function takes its entry, and no other place in it.
  if (!isOfFunction(read)) return questions;
  const ofFunctions = questions.filter(({ values }) => !values.address || values.function || role === "bytes");
  return role === "references-from"
    ? ofFunctions.map((each) => ({ ...each, values: at(chainIn(truth).middle) }))
    : ofFunctions;
}

/** A word that most rows hold. */
function commonPart(rows: [string, string?][]): string | undefined {
  return rows.at(-1)?.[0].match(/[a-z]{5,}|[a-z]{4}$/)?.[0];
}

export async function askKnownAnswers(exam: Examiner, read: Bound, truth: Truth, worked: Answer): Promise<void> {
  const rows = ROWS[read.role ?? "open"]?.(truth) ?? [];
  if (rows.length > 0) return askListing(exam, read, rows, truth);
  for (const { values, isLong, ...expected } of [...questionsFor(read, truth), ...crowdedPlaces(exam, read, truth)]) {
    if (["function", "address"].some((name) => takes(read, name) && values[name] === undefined)) {
      await askByAddress(exam, read, { values, ...expected }, questionsFor(read, truth)[0]);
      continue;
    }
    const isEnough = (pages: Answer[]): boolean => exam.holds(pages, { shows: expected.shows });
    const isAsked = sameJson(worked.args, argumentsOf(read, worked.template, { ...exam.values, ...values }));
    const answers = isAsked && isEnough([worked]) ? [worked] : await wholeOf(exam, read, values, isEnough);
    if (!exam.claim("answer.true", answers, expected) || !LISTS_ROWS.test(`${read.role}`)) continue;
    claimSites(exam, read, answers, values, truth);
    claimAddresses(exam, read, answers, values, truth);
    claimKinds(exam, answers, values, truth);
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
  if (read.role === "disassemble") await askInstructions(exam, read, truth);
  if (read.role === "function") await askAtLastByte(exam, read, truth);
  const hopeless = read.role === "decompile" && truth.functions.find(({ failsToDecompile }) => failsToDecompile);
  if (!hopeless) return;
  const answer = await exam.call(read, at(hopeless));
  exam.claim("answer.works", [answer], { outcome: "no-crash" });
  // A later Ghidra may be able to.
  if (!exam.holds([answer], { shows: ["return"] }))
    exam.claim("answer.refuses", [answer], { outcome: "failure", unlike: worked });
}

/** A parameter that has been given names may take addresses too. It then has to know those that have no name. */
async function askByAddress(exam: Examiner, read: Bound, { values, shows, lacks }: Question, control?: Question) {
  const [template = {}] = read.templates;
  const param = read.params.find(({ path }) => template[path] === "${function}");
  if (!param || !control || values.address === undefined) return;
  const byAddress = { ...read, templates: [{ ...template, [param.path]: "${address}" }] };
  if (!exam.holds([await exam.call(byAddress, control.values)], { shows: control.shows })) return;
  const answer = await exam.call(byAddress, values);
  if (answer.failed || NO_FUNCTION.test(factsIn(answer.result))) return;
  const isPromised = /\b(address|symbol|data)/i.test(descriptionOf(read, param));
  exam.claim("answer.true", [answer], { shows, lacks, level: isPromised ? undefined : "should" });
}

/** A lookup may want a function's entry. But it must not take the last byte for the next function. */
async function askAtLastByte(exam: Examiner, read: Bound, truth: Truth): Promise<void> {
  const { middle } = chainIn(truth);
  const next = truth.functions[truth.functions.indexOf(middle) + 1];
  const { end } = at(middle);
  const answer = await exam.call(read, { function: end, address: end, end });
  if (next && exam.holds([answer], { shows: [next.name] }))
    exam.claim("answer.true", [answer], { shows: [middle.name] });
}

/** A row need not give an address. But if it has one beside those that were asked about, one has to be its own. */
function claimAddresses(exam: Examiner, { role }: Bound, answers: Answer[], values: Values, truth: Truth): void {
  const asked = `${values.address}`;
  const { caller, middle } = chainIn(truth);
  const rows: { name: string; right: string[]; given: string[] }[] = [];
  if (role === "data") {
    // Ghidra also lists the symbol table's names, as strings at addresses of their own.
    if (!exam.holds(answers, { shows: [caller.name] }))
      rows.push(...truth.data.map(({ name, address }) => ({ name, right: [address], given: [] })));
  } else if (role === "callees" || role === "references-from") {
    const sites = middle.references.filter(() => values.function === middle.name);
    for (const { from, to } of sites) {
      const { name } = truth.functions.find(({ address }) => address === to) ?? {};
      if (name) rows.push({ name, right: [to], given: [from, middle.address] });
    }
  } else {
    for (const { name, address, references } of own(truth)) {
      const sites = references.flatMap(({ from, to }) => (to === asked ? from : []));
      if (sites.length > 0) rows.push({ name, right: [address, ...sites], given: [asked] });
    }
  }
  for (const { name, right, given } of rows) {
    const beside = answers.flatMap(({ result }) => addressesBeside(result, name)?.split(" ") ?? []);
    if (beside.some((each) => !hasFact(each, given)))
      exam.claim("answer.true", answers, { addresses: { [name]: right } });
  }
}

/** A reference need not say of what kind it is. But a call is no use of data, nor the other way round. */
function claimKinds(exam: Examiner, answers: Answer[], { address }: Values, truth: Truth): void {
  const references = own(truth).flatMap((each) =>
    each.references.filter(({ from, to }) => to === address || from === address),
  );
  for (const { from, kind } of references) {
    const wrong = KIND_WORDS[kind === "call" ? "data" : "call"];
    const saysWrong = (value: string): boolean =>
      wrong.some((word) => value.toUpperCase() === word || hasFact(value, word, true));
    const row = answers.flatMap(({ result }) => rowsWith(result, from).flat());
    if (row.some(({ value }) => saysWrong(`${value}`)))
      exam.claim("answer.true", answers, {
        together: [from, KIND_WORDS[kind].flatMap((word) => [word, word.toLowerCase()])],
      });
  }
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

/** What is in the program, and is not of the kind that a listing is for. Nothing refers to it from such a row. */
function foreignTo({ role }: Bound, truth: Truth): string[] {
  if (role === "imports") return [chainIn(truth).callee.name].filter((name) => name.includes("_"));
  const isUsed = (at: string): boolean =>
    truth.functions.some(({ references }) => references.some(({ to }) => to === at));
  return role === "functions" ? truth.data.flatMap(({ name, address }) => (isUsed(address) ? [] : name)) : [];
}

async function askListing(exam: Examiner, read: Bound, all: [string, string?][], truth: Truth): Promise<void> {
  const more = untouchedIn(exam, read, truth);
  const filter = read.needsFilter ? commonPart(all) : undefined;
  const rows = all.filter(([text]) => text.includes(filter ?? ""));
  const shows: AnswerFact[] = rows.map(([text]) => text);
  // These need not be listed, but if they are, then at their addresses.
  const others = read.role === "functions" ? truth.functions : read.role === "symbols" ? truth.data : [];
  const addresses = Object.fromEntries([...others.map(named), ...rows.filter(([, address]) => address)]);
  const hasAll = (pages: Answer[]): boolean => exam.holds(pages, { shows: [...more, ...shows] });
  const whole = await wholeOf(exam, read, { filter }, hasAll);
  // A search that cannot be paged may stop at a limit of its own, and one for a whole name finds no part.
  const isWhole =
    filter === undefined || hasAll(whole) || (canPage(read) && exam.holds(whole, { shows: [shows as string[]] }));
  // A number whose meaning is not known may be a limit.
  const mayBeCut =
    !takes(read, "limit") &&
    read.params.some(
      ({ path, name, type }) => type === "integer" && !/^min/.test(name) && !(path in (read.templates[0] ?? {})),
    );
  const level = mayBeCut ? "should" : undefined;
  // A limit explains a missing row, and no wrong address.
  const isTrue =
    isWhole &&
    exam.claim("answer.true", whole, {
      shows: [...shows, ...more],
      addresses,
      level: hasAll(whole) ? undefined : level,
    });
  const [page] = whole as [Answer];
  const leastTotal = [...shows, ...more].filter((row) =>
    exam.holds([page], { shows: [row].flat().slice(0, 1) }),
  ).length;
  if (isTrue)
    exam.claim("answer.true", whole, {
      lacks: foreignTo(read, truth),
      leastTotal,
      ...(read.role === "functions" && { sizes: sizesOf(own(truth)) }),
    });
  // Without a limit, nothing tells at which offset the second page begins.
  if (isTrue && canPage(read) && (takes(read, "limit") || !takes(read, "offset")) && rows.length > PAGE_ROWS) {
    const size = pageSizeFrom(exam, page, PAGE_ROWS);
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

  // One match cannot tell a search that gives them all from one that gives the first.
  const part = wanted.slice(2).replace(/\d\D*$/, "");
  const matches = rows.flatMap(([text]) => (text.includes(part) ? text : []));
  if (found !== byPart || !isExact || matches.length < 3) return;
  const several = await wholeOf(exam, read, { filter: part }, (pages) => exam.holds(pages, { shows: matches }));
  if (!exam.holds(several, { shows: [matches] })) return;
  // It may have a limit of its own, but not one of a single row.
  exam.claim("answer.filter", several, { shows: [matches.slice(1, -1)], level });
  exam.claim("answer.filter", several, { shows: matches, level: takes(read, "limit") ? undefined : "should" });
}
