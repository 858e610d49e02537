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

/** Runs only the case that has to find the defect, which halves the cost. */
export async function expectCaught(mutant, style, context) {
  const [check, tool, name = `tools/${NAME_IN[style](tool)}`] = CAUGHT_BY[mutant];
  const args = ["--grep", `answers/${name}`, ...(mutant === "overlap-deadlocks" ? ["--step-timeout", "5"] : [])];
  const { exitCode, all, failures } = await answersOf(inMemory(mutant, style), args, context);
  expect(exitCode, all).toBe(1);
  const blamed = failures.filter((finding) => finding.check === check);
  expect(blamed, all).not.toEqual([]);
  if (style === "default" && tool) expect(blamed.flatMap(({ tools }) => tools)).toContain(tool);
}
