import { expect } from "vitest";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { OPERATIONS } from "../../fixtures/in-memory-ghidra/operations.ts";
import { shown } from "./shown.testkit.ts";
import { NODE, workspace } from "./workspace.testkit.ts";

/** The in-memory Ghidra, with a defect or without. */
export const inMemory = (mutant, style = "default") => [
  NODE,
  ...(mutant
    ? [packagePath("dist/fixtures/in-memory-ghidra/mutants.js"), mutant]
    : [packagePath("dist/fixtures/in-memory-ghidra/main.js")]),
  `--style=${style}`,
];

/**
 * For each mutant, the check that has to fail, the operation of the default style that it has to blame, and the case
 * that finds it, if that is not the operation's own.
 */
export const CAUGHT_BY = {
  "listing-drops-last": ["answer.true", "list_functions"],
  "listing-drops-spares": ["answer.true", "list_functions"],
  "first-caller-only": ["answer.true", "get_callers"],
  "comment-renames-another": ["state.unchanged", "set_comment"],
  "renames-other-variable": ["state.unchanged", "rename_variable"],
  "listing-wrong-addresses": ["answer.true", "list_functions"],
  "no-filter-lists-none": ["answer.true", "list_functions"],
  "strings-cut": ["answer.true", "list_strings"],
  "decompiles-neighbour": ["answer.true", "decompile_function"],
  "references-reversed": ["answer.true", "get_xrefs_to"],
  "callers-are-callees": ["answer.true", "get_callers"],
  "bytes-lose-sign": ["answer.true", "read_bytes"],
  "imports-missing": ["answer.true", "list_imports"],
  "variables-missing": ["answer.true", "list_variables"],
  "page-repeats-a-row": ["answer.pages", "list_functions"],
  "page-skips-a-row": ["answer.pages", "list_functions"],
  "filter-ignored": ["answer.filter", "list_functions"],
  "rename-lost": ["write.read-back", "rename_function"],
  "comment-lost": ["write.read-back", "set_comment"],
  "comment-mangled": ["write.read-back", "set_comment"],
  "prototype-lost": ["write.read-back", "set_function_prototype"],
  "variable-rename-lost": ["write.read-back", "rename_variable"],
  "storage-lost": ["write.read-back", "set_variable_storage"],
  "bookmark-lost": ["write.read-back", "set_bookmark"],
  "label-lost": ["write.read-back", "create_label"],
  "type-lost": ["write.read-back", "create_structure"],
  "delete-does-nothing": ["write.read-back", "delete_function"],
  "stale-decompile": ["write.read-back", "rename_function"],
  "save-lost": ["write.saved", "save_program", "save"],
  "refusal-spoils-save": ["write.saved", "save_program", "save"],
  "temporary-fails-at-first": ["answer.works", "rename_variable"],
  "temporary-rename-lost": ["write.read-back", "rename_variable"],
  "narrow-pointer-variable": ["write.read-back", "set_variable_type"],
  "narrow-pointer-field": ["write.read-back", "create_structure"],
  "script-ignores-program": ["program.named", "run_script", "two-programs"],
  "tag-ignores-program": ["program.named", "add_function_tag", "two-programs"],
  "reads-ignore-program": ["program.named", "list_functions", "two-programs"],
  "writes-ignore-program": ["program.named", "rename_function", "two-programs"],
  "rename-hits-neighbour-too": ["state.unchanged", "rename_function"],
  "failed-write-changes": ["state.unchanged", "set_function_prototype"],
  "read-writes": ["state.unchanged", "count_functions"],
  "failure-rolls-back": ["state.unchanged", "set_comment"],
  "unknown-function-succeeds": ["answer.refuses", "decompile_function"],
  "unknown-rename-succeeds": ["answer.refuses", "rename_function"],
  "unmapped-reads-zeros": ["answer.refuses", "read_bytes"],
  "hides-decompile-failure": ["answer.refuses", "decompile_function"],
  "null-on-decompile-failure": ["answer.works", "decompile_function"],
  "delete-tagged-throws": ["answer.works", "delete_function"],
  "writes-need-transaction": ["answer.works", "set_comment"],
  "needs-progress-token": ["answer.works", "open_program"],
  "overlap-mixes-answers": ["answer.own", "decompile_function"],
  "overlap-deadlocks": ["rpc.answered", "decompile_function"],
  "dies-on-cancel": ["server.survives", undefined, "cancel"],
  "big-number": ["result.precision", "get_function"],
  "breaks-output-schema": ["result.schema", "list_functions"],
  "invalid-content": ["result.valid", "count_functions"],
  "references-ignore-offset": ["answer.pages", "get_xrefs_to"],
  "callers-skip-a-row": ["answer.pages", "get_callers"],
  "callers-at-return": ["answer.true", "get_callers"],
  "imports-ignore-offset": ["answer.pages", "list_imports"],
  "retypes-other-variable": ["write.read-back", "set_variable_type"],
  "moves-other-variable": ["write.read-back", "set_variable_storage"],
  "bookmarks-ignore-offset": ["answer.pages", "list_bookmarks", "tools/set_bookmark"],
  "label-at-entry": ["write.read-back", "create_label"],
  "disassembly-drops-first": ["answer.true", "disassemble_function"],
  "disassembly-drops-last": ["answer.true", "disassemble_function"],
  "strings-at-offsets": ["answer.true", "list_strings"],
  "disassembly-overruns": ["answer.true", "disassemble_function"],
  "data-misplaced": ["answer.true", "list_data"],
  "callees-misplaced": ["answer.true", "get_callees"],
  "total-too-small": ["answer.true", "list_functions"],
  "data-among-functions": ["answer.true", "list_functions"],
  "first-match-only": ["answer.filter", "list_functions"],
  "lookup-rounds-up": ["answer.true", "get_function"],
  "references-only-calls": ["answer.true", "get_xrefs_to"],
  "references-lose-writes": ["answer.true", "get_xrefs_to"],
  "references-from-only-calls": ["answer.true", "get_xrefs_from"],
  "comment-at-entry": ["state.unchanged", "set_comment"],
  "bookmark-at-entry": ["state.unchanged", "set_bookmark"],
  "rename-rounds-up": ["state.unchanged", "rename_function"],
  "rename-by-prefix": ["answer.refuses", "rename_function"],
  "prototype-by-suffix": ["answer.refuses", "set_function_prototype"],
  "deletion-by-longer-name": ["answer.refuses", "delete_function"],
  "variable-by-prefix": ["state.unchanged", "rename_variable"],
  "type-deleted-by-prefix": ["state.unchanged", "delete_data_type"],
  "sizes-too-large": ["answer.true", "get_function"],
  "calls-as-data": ["answer.true", "get_xrefs_from"],
  "disassembly-reversed": ["answer.true", "disassemble_function"],
  "operands-wrong": ["answer.true", "disassemble_function"],
  "long-read-cut": ["answer.true", "read_bytes"],
  "rename-swaps": ["state.unchanged", "rename_function"],
  "comment-not-replaced": ["write.read-back", "set_comment"],
  "comment-in-ascii": ["write.read-back", "set_comment"],
  "comment-one-line": ["write.read-back", "set_comment"],
};

export async function answersOf(server, args = [], context = undefined) {
  const project = workspace({}, context);
  const { exitCode, all } = await project.cli(
    "run",
    "--target",
    "generic",
    "--suite",
    "answers",
    ...args,
    "--",
    ...server,
  );
  const { cases } = project.results();
  const failures = shown(cases.flatMap(({ findings }) => findings)).filter(({ level }) => level === "must");
  return { project, exitCode, all, cases, failures };
}

const NAME_IN = {
  default: (operation) => operation,
  prose: (operation) => `ghidra-${operation.replaceAll("_", "-")}`,
  grouped: (operation) => OPERATIONS[operation].route.replace(".", ":"),
};

/** These have a run of their own in the quick tests, in the default style. */
export const QUICK = [
  "references-reversed",
  "page-skips-a-row",
  "filter-ignored",
  "comment-lost",
  "save-lost",
  "writes-ignore-program",
  "rename-hits-neighbour-too",
  "unknown-function-succeeds",
  "writes-need-transaction",
  "overlap-mixes-answers",
  "invalid-content",
];

/** The server with the tools that every case needs, and those of some more groups. Each tool costs a case. */
export const narrowedTo = (server, ...groups) => [...server, `--groups=project,functions,code,xrefs,${groups}`];

/** Runs only the cases that have to find the defects. Mutants of different reads may share a run. */
export async function expectCaught(mutants, style, context) {
  const wanted = [mutants].flat().map((mutant) => {
    const [check, tool, name = `tools/${NAME_IN[style](tool)}`] = CAUGHT_BY[mutant];
    return { mutant, check, tool, id: `answers/${name}` };
  });
  const groups = wanted.flatMap(({ tool }) => OPERATIONS[tool]?.route.replace(/\..*/, "") ?? []);
  const server = narrowedTo(inMemory([mutants].flat().join("+"), style), ...groups);
  const hurry = mutants.includes("overlap-deadlocks") ? ["--step-timeout", "5"] : [];
  const greps = wanted.flatMap(({ id }) => ["--grep", id]);
  const { exitCode, all, cases, failures } = await answersOf(server, [...greps, ...hurry], context);
  expect(exitCode, all).toBe(1);
  for (const { mutant, check, tool, id } of wanted) {
    // Another mutant's failure must not pass for this one's.
    const own = wanted.length > 1 ? cases.find((each) => each.id === id).findings : failures;
    const blamed = own.filter((finding) => finding.check === check && finding.level === "must");
    expect(blamed, `${mutant}\n${all}`).not.toEqual([]);
    if (style === "default" && tool) expect(blamed.flatMap(({ tools }) => tools)).toContain(tool);
  }
}
