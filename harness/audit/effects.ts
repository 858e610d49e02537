// Says what a tool does, and whether that is known or only proposed.

import type { Decisions } from "../../cases/format/audit-decisions.ts";
import type { Operation } from "../../cases/format/contract.ts";
import { effectOfVerb, hintOf, labelOf, wordsOf } from "../../cases/format/effects.ts";
import { groupBy } from "../../cases/format/io/lists.ts";
import { type ListedTool, writtenMappings } from "../../cases/format/tool-map.ts";
import type { Effect } from "../../cases/format/vocabulary.ts";
import { isRead } from "../answers/roles.ts";
import type { Subject } from "../plan/subject.ts";

/** Too loose to guess an effect from, but enough to bear out a hint that a tool only reads. */
const LOOKS =
  /^(analy[sz]e|audit|browse|calculate|check|classif(y|ie)|compare|compute|convert|detect|diff|display|dump|enumerate|examine|explain|extract|identif(y|ie)|locate|look|peek|ping|preview|print|report|scan|suggest|summari[sz]e|trace|translate|validate|verif(y|ie))s?$/;
/** A name that has only these says what the tool shows, as `xrefs_to` does. */
const SUBJECTS =
  /^(at|by|for|from|of|to|current|address|basic|binary|block|byte|calls|callee|caller|cfg|classe?|code|data|detail|disasm|disassembly|entry|exports|function|global|graph|health|help|hexdump|imports|mcp|memory|metadata|namespace|overview|pcode|point|program|reference|schema|section|segment|stat|string|summary|symbol|type|variable|version|xref)s?$/;
/** A second verb may be any. A check-in and the analysis of a whole program change the project. */
const MAY_CHANGE = /\b(and|or|then|check ?(in|out)|analy[sz]e (all|binary|file|program))\b|^analy[sz]e$/;
const SAYS_IT_READS = /(^|[.(] ?)read[- ]only\b|\b(does not|doesn't|never) (modif|change)/i;

export interface Judged {
  effect: Effect | "unknown";
  /** Why the user has to confirm it. */
  doubt?: string | undefined;
}

/** Where an effect may be written down, best first. */
export interface Sources {
  confirmed?: NonNullable<Decisions["effects"]>[string] | undefined;
  /** The built-in target that has the server's tools, and the one that `init` wrote for the project. */
  family?: Subject | undefined;
  learned?: Subject | undefined;
}

/** `choice` is one of the tool's operations. `route` is what it sends, on its family's plugin. */
export function effectOf(
  tool: ListedTool,
  choice: string | undefined,
  route: Operation | undefined,
  sources: Sources,
): Judged {
  const { confirmed = {}, family, learned } = sources;
  const name = choice === undefined ? tool.name : `${tool.name}:${choice}`;
  const sure = (each?: Operation) => (each?.effect_unsure ? undefined : each?.effect);
  const { role } = learned?.target.answers?.tools?.[name] ?? {};
  const isBareHint = hintOf(tool) === "read" && !looksLikeRead(tool);
  const learnedRoute = learned && mappedRoutes(learned, learned.routes).get(tool.name);
  // `init` believes a hint, so its label adds nothing to one.
  const isFromHint = isBareHint && learnedRoute?.effect === "read" && !looksLikeRead({ name: learnedRoute.path });
  const known =
    [confirmed[name], confirmed[tool.name]].find((effect) => effect !== undefined && effect !== "unknown") ??
    sure(route) ??
    family?.target.effects?.[tool.name] ??
    sure(isFromHint ? undefined : learnedRoute) ??
    learned?.target.effects?.[tool.name] ??
    (role && role !== "none" ? effectOfRole(role) : undefined);
  if (known) return { effect: known };

  const named = effectByName(choice === undefined ? tool : { name: choice });
  // The hints of a tool with several operations are those of the worst.
  const hint = choice !== undefined && hintOf(tool) !== "read" ? undefined : hintOf(tool);
  if (!hint)
    return { effect: named ?? "unknown", doubt: named ? "only its name says so" : "nothing says what it does" };
  if (hint === "read" && !named && isBareHint && !looksLikeRead({ name: choice ?? "" }))
    return { effect: "unknown", doubt: "only its hint says that it reads" };
  if (!named || (named === "read") === (hint === "read")) return { effect: hint === "write" ? (named ?? hint) : hint };
  return { effect: "unknown", doubt: `its hint says ${hint}, and its name ${named}` };
}

/** For a target that maps its tools: the most telling route of each. */
export function mappedRoutes(
  { target }: Pick<Subject, "target">,
  routes: Operation[],
): Map<string, Operation | undefined> {
  return new Map(
    [...groupBy(writtenMappings(target), ({ tool }) => tool)].map(([name, mappings]) => {
      const reached = routes.filter(({ path }) =>
        mappings.some(({ route, also }) => route === path || also?.includes(path)),
      );
      return [name, reached.find(({ effect }) => effect !== "read") ?? reached[0]];
    }),
  );
}

/** The project's target may be that of another server. */
export function describes({ target }: Subject, tools: ListedTool[]): boolean {
  const names = [...Object.keys(target.tools ?? {}), ...Object.keys(target.answers?.tools ?? {})];
  const shared = names.filter((name) => tools.some((tool) => tool.name === name.split(":")[0]));
  return shared.length * 2 > names.length && shared.length * 4 > tools.length;
}

function effectByName({ name, description }: ListedTool): Effect | undefined {
  const words = wordsOf(name);
  const second = words.flatMap((word, index) =>
    /^(and|or|then)$/.test(word) ? (effectOfVerb(words[index + 1] ?? "") ?? []) : [],
  );
  const [asGet, asPost] = ["GET", "POST"].map((method) => labelOf({ name, description }, method, "", true));
  if (asGet?.effect === "read") return "read";
  return asPost?.effect_unsure ? second.find((effect) => effect !== "read") : asPost?.effect;
}

function looksLikeRead(tool: ListedTool): boolean {
  const named = effectByName(tool);
  if (named) return named === "read";
  const words = wordsOf(tool.name.replace(/call.?graph/i, "graph"));
  const description = String(tool.description ?? "");
  const [opening = ""] = wordsOf(description);
  if (SAYS_IT_READS.test(description)) return true;
  if (MAY_CHANGE.test(words.join(" "))) return false;
  const isSubject = words.length > 0 && words.every((word) => SUBJECTS.test(word));
  return isSubject || [...words, opening].some((word) => LOOKS.test(word));
}

function effectOfRole(role: Parameters<typeof isRead>[0] & string): Effect {
  if (isRead(role)) return "read";
  return role.startsWith("delete") ? "destructive" : role === "open" || role === "close" ? "session" : "write";
}
