// Reads the whole of a listing, in whichever way its tool pages.

import type { AnswerFact } from "../../cases/format/answers.ts";
import { factsIn, lastingFactsIn, leavesOf } from "../judge/observe/answer.ts";
import type { Answer, Examiner } from "./examiner.ts";
import type { Values } from "./operations.ts";
import { type Bound, takes } from "./roles.ts";

/** Servers that refuse the first mostly take the second. */
const LARGE_PAGES = [1000, 100];
const MOST_PAGES = 40;
/** A listing with fewer of the fixture's rows is one of other things. */
const LEAST_CAP = 8;
/** More rows than any listing of a fixture has. */
const PAST_THE_END = 9000;

export function canPage(read: Bound): boolean {
  return ["offset", "page", "cursor"].some((each) => takes(read, each));
}

/** One call for as many rows as the tool will give. */
export async function largePage(exam: Examiner, read: Bound, values: Values): Promise<Answer> {
  for (const limit of takes(read, "limit") ? LARGE_PAGES : []) {
    const answer = await exam.call(read, { ...values, limit });
    if (!answer.failed) return answer;
  }
  return exam.call(read, values);
}

/** A listing that is too short to page through still shows whether its offset counts. */
export async function askPastTheEnd(exam: Examiner, read: Bound, values: Values, rows: AnswerFact[]): Promise<void> {
  if (!exam.program.file || !takes(read, "offset") || !takes(read, "limit")) return;
  const answer = await exam.call(read, { ...values, offset: PAST_THE_END, limit: LEAST_CAP * 10 });
  exam.claim("answer.pages", [answer], { lacks: rows });
}

/** The pages of `limit` rows, up to the first that brings no new text or `known` row, or until `isEnough`. */
export async function pagesOf(
  exam: Examiner,
  read: Bound,
  values: Values,
  limit: number,
  isEnough: (pages: Answer[]) => boolean,
  known: AnswerFact[] = [],
): Promise<Answer[]> {
  const size = read.params.find(({ path }) => read.templates[0]?.[path] === "${limit}")?.schema.maximum;
  const rows = Math.min(limit, typeof size === "number" ? size : limit);
  const pages = [await exam.call(read, { ...values, limit: rows })];
  const seen = new Set<string>();
  const signsIn = (answer: Answer): string[] => [
    ...textsIn(answer),
    ...known.filter((row) => exam.holds([answer], { shows: [row] })).map(String),
  ];
  let page = 0;
  for (
    let last = pages[0];
    last && !last.failed && pages.length < MOST_PAGES && !isEnough(pages);
    last = pages.at(-1)
  ) {
    const before = seen.size;
    for (const fact of signsIn(last)) seen.add(fact);
    const cursor = cursorIn(last);
    const byCursor = takes(read, "cursor") && cursor !== undefined;
    if (seen.size === before || !(byCursor || takes(read, "offset") || takes(read, "page"))) break;
    const ask = (): Promise<Answer> =>
      exam.call(read, {
        ...values,
        limit: rows,
        ...(byCursor ? { cursor } : takes(read, "offset") ? { offset: pages.length * rows } : { page: ++page }),
      });
    const next = await ask();
    // Pages may be counted from 0 or from 1.
    pages.push(page === 1 && `${signsIn(next)}` === `${signsIn(last)}` ? await ask() : next);
  }
  return pages;
}

/** Enough of a listing to meet `isEnough`, or else all of it. */
export async function wholeOf(
  exam: Examiner,
  read: Bound,
  values: Values,
  isEnough: (pages: Answer[]) => boolean,
): Promise<Answer[]> {
  const large = await largePage(exam, read, values);
  if (large.failed || isEnough([large]) || !canPage(read)) return [large];
  const rows = pageSizeFrom(exam, large, 50);
  return [large, ...(await pagesOf(exam, read, values, rows, (pages) => isEnough([large, ...pages])))];
}

/** A server may cap a page at less than was asked for, so no more rows are asked for than it has been seen to give. */
export function pageSizeFrom({ program }: Examiner, { result }: Answer, most: number): number {
  const { functions = [], strings = [] } = program.file?.truth ?? {};
  const text = factsIn(result);
  const kinds = [functions.map(({ name }) => name), strings.map((each) => each.text)];
  const seen = Math.max(...kinds.map((rows) => rows.filter((row) => text.includes(row)).length));
  return seen < LEAST_CAP ? most : Math.min(seen, most);
}

/** Counts and positions differ from page to page even where the rows do not. */
function textsIn({ result }: Answer): string[] {
  return lastingFactsIn(result).filter(
    (fact) => /[a-z]_|[a-z]{2} [a-z]/i.test(fact.replace(/^\w+: /, "")) && !/\b(page|offset|showing)\b/i.test(fact),
  );
}

function cursorIn({ result }: Answer): unknown {
  const leaves = leavesOf(result);
  const members = leaves.filter(({ key }) => /cursor|page_?token/i.test(key));
  const member = members.find(({ key }) => /next/i.test(key)) ?? members[0];
  const inProse = leaves.map(({ value }) => /cursor\W{1,4}([\w+/=.-]{2,})/i.exec(String(value))?.[1]).findLast(Boolean);
  return (member ? member.value : inProse) ?? undefined;
}
