import type { PagesExpectation } from "../../cases/format/expectation.ts";
import { digestOfJson } from "../../cases/format/io/digest.ts";
import { MAX_PAGES } from "../../cases/format/io/limits.ts";
import { valueAt } from "../../cases/format/placeholders.ts";
import type { Paging } from "../../cases/format/step.ts";
import type { Answer } from "./context.ts";
import { type Observation, show } from "./finding.ts";
import { jsonOf, type ToolResult } from "./tool-result.ts";

/** What to ask for after this page. Undefined on the last. The runner and the judge both read a page this way. */
export function nextCursor({ next }: Paging, result: ToolResult): unknown {
  return result.flagged ? undefined : (valueAt(jsonOf(result), next) ?? undefined);
}

/** Holds the pages of one listing against each other, and against what the listing is known to hold. */
export function* judgePages(paging: Paging, expectation: PagesExpectation, pages: Answer[]): Generator<Observation> {
  const seen = new Map<string, Answer>();
  for (const page of pages) {
    const listed = valueAt(jsonOf(page.result), paging.items);
    if (page.result.flagged || !Array.isArray(listed)) {
      yield inexact(`a list at ${paging.items}`, show(page.result.text), page);
      return;
    }
    for (const value of listed) {
      const earlier = seen.get(digestOfJson(value));
      if (earlier) {
        yield inexact("each item once", `again ${show(value)}`, earlier, page);
        return;
      }
      seen.set(digestOfJson(value), page);
    }
  }

  const last = pages.at(-1) as Answer;
  const { count, include = [] } = expectation;
  const lost = [include].flat().find((wanted) => !seen.has(digestOfJson(wanted)));
  const mayLeadOn = paging.most !== undefined && count === undefined;
  if (!mayLeadOn && nextCursor(paging, last.result) !== undefined) {
    yield inexact(`a last page among the first ${paging.most ?? MAX_PAGES}`, "one that leads on", last);
  } else if (lost !== undefined) yield inexact(show(lost), `it is not among the ${seen.size} items`, last);
  else if (count !== undefined && seen.size !== count) yield inexact(`${count} items`, `${seen.size}`, last);
}

function inexact(expected: string, received: string, ...pages: Answer[]): Observation {
  const events = [...new Set(pages)].flatMap(({ exchange }) => [exchange.request, exchange.response]);
  return { check: "pages.exact", expected, received, events };
}
