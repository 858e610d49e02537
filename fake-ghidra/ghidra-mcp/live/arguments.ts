// Arguments with which a route does something on the open program.

import type { Operation, Param } from "../../../cases/format/contract.ts";
import type { Profile } from "../../../cases/format/vocabulary.ts";
import { SCHEMA_PATH } from "../rules/routes.ts";
import { serverRulesShownBy } from "../rules/servers.ts";
import { SAMPLES, type Samples } from "./program.ts";
import type { Arguments } from "./reader.ts";

/** Values by a parameter's name. `<kind>` stands for the program's sample of that kind. */
const BY_NAME: Arguments = {
  ...each("program source_program target_program program_a program_b", "<program>"),
  ...each("address function_address function start_address address_a hash_function_address", "<function>"),
  ...each("name function_name start_function target_function name_pattern", "<functionName>"),
  ...each("struct_name parent_struct source_type", "<struct>"),
  ...each("type_name base_type field_type new_type return_type", "<type>"),
  address_b: "<otherFunction>",
  end_function: "<functionName>",
  addresses: ["<function>"],
  xref_sources: ["<function>"],
  include_patterns: ["CALL"],
  struct_address: "<structAt>",
  field_name: "<field>",
  enum_name: "<enum>",
  class_name: "<class>",
  tag: "<tag>",
  map: "<map>",
  repo: "<repository>",
  search_term: "<word>",
  group: "Program Information",
  prototype: "int <functionName>(int nValue)",
  folder: "/",
  text: "0x2a",
  limit: 5,
};

/** A write's `name` is mostly that of the thing which it makes. */
const IN_WRITES: Arguments = {
  ...each("name new_name", "TrialName"),
  category_path: "/Trial",
  old_name: "<functionName>",
  function_name: null,
  tags: "trial",
  fields: [{ name: "nFirst", type: "int" }],
  values: { FIRST: 1 },
};

/** Where a route wants another value than its parameter's name suggests. Null leaves the parameter out. */
const BY_ROUTE: Record<string, Arguments> = {
  ...each(
    "/analyze_data_region /analyze_global_completeness /audit_global /detect_array_bounds /validate_data_type /apply_data_type",
    { address: "<data>" },
  ),
  ...each("/recreate_struct /resize_struct", { name: "<struct>", force: true }),
  ...each("/delete_function_tag /set_function_tag_comment", { name: "<tag>" }),
  "/add_function_tag": { tags: "trial" },
  "/add_struct_field": { field_name: "nTrial" },
  "/apply_data_classification": {
    address: "<data>",
    classification: "PRIMITIVE",
    type_definition: { type: "int" },
    name: null,
  },
  "/apply_function_documentation": { json_body: '{"target_address": "<function>"}' },
  "/create_label": { address: "<instruction>", name: "trial_label" },
  "/create_memory_block": { address: "0x70000000", size: 16 },
  "/delete_property_map": { name: "<map>" },
  "/import_data_types": { source: "struct Trial { int nFirst; };" },
  "/remove_function_tag": { tags: "<tag>" },
  "/rename_data_type": { old_name: "<struct>" },
  "/set_global": {
    address: "<data>",
    name: "g_dwTrialCount",
    type_name: "uint",
    plate_comment: "Counts the trial runs so far.",
  },
  "/analyze_function_completeness": { addresses: null },
  "/analyze_struct_field_usage": { address: "<structAt>" },
  "/bulk_fuzzy_match": { filter: "named" },
  "/emulate_function": { address: "<leaf>", registers: {}, memory: [], max_steps: 1000 },
  "/analyze_dataflow": { address: "<instruction>" },
  "/search_instructions": { mnemonic: "<mnemonic>" },
  "/find_next_undefined_function": { criteria: "name_pattern", pattern: "FUN_", direction: "ascending" },
  ...each("/find_undocumented_by_string /inspect_memory_content", { address: "<string>" }),
  "/get_bulk_function_hashes": { filter: "documented" },
  "/get_external_location": { address: "<external>", dll_name: "<library>" },
  "/get_valid_data_types": { category: "builtin" },
  "/list_program_items": { kind: "segments" },
  "/search_byte_patterns": { pattern: "<bytes>" },
  "/search_data_types": { pattern: "int" },
  "/validate_function_prototype": { calling_convention: "__stdcall" },
};

/** Many routes take a function by any one of these, and so require none. */
const SELECTORS = ["address", "function_address", "function", "name", "function_name", "name_pattern"];

/** What a route needs besides its arguments. */
const NEEDS: [RegExp, keyof Samples][] = [
  [/^\/debugger\/(?!traces|launch)/, "debuggee"],
  [/^\/server\/(?!status|connect|disconnect|authenticate)/, "repository"],
];
const REFUSED_BY_HEADLESS =
  "/create_folder /delete_file /import_file /list_project_files /open_program /get_current_address /get_current_function".split(
    " ",
  );

interface Calls {
  /** As few arguments as work. A required parameter that no value is known for is missing. */
  least: Arguments;
  /** Every argument that a value is known for. */
  most: Arguments;
}

/** The calls to a route, or why the program allows none. */
export function callsTo(
  { path, params, effect }: Operation,
  samples: Samples,
  profile: Profile,
  isShared = false,
): Calls | string {
  const lacks = (kind: string): string =>
    `it needs ${SAMPLES[kind as keyof Samples]}, and none was found in the live Ghidra`;
  if (path === "/emulate_hash_batch") return "it has no limit on steps, and could keep Ghidra busy for ever";
  if (profile === "headless" && !isShared && REFUSED_BY_HEADLESS.includes(path))
    return "the headless server lists it, and refuses it";
  const [, need] = NEEDS.find(([pattern]) => pattern.test(path)) ?? [];
  if (need && !samples[need]) return lacks(need);

  const written: Arguments = { ...BY_NAME, ...(effect !== "read" && IN_WRITES), ...BY_ROUTE[path] };
  const known = params.filter(({ name }) => Object.hasOwn(written, name) && written[name] !== null);
  const isRequired = (param: Param): boolean => param.required && param.name !== "program";
  const selector = known.some(isRequired)
    ? undefined
    : SELECTORS.map((name) => known.find((param) => param.name === name)).find(Boolean);
  const lacking = ({ name }: Param): string | undefined =>
    [...JSON.stringify(written[name]).matchAll(SAMPLE)]
      .map(([, kind = ""]) => kind)
      .find((kind) => !samples[kind as keyof Samples]);
  const least = known.filter((param) => param.required || param === selector || param.name in (BY_ROUTE[path] ?? {}));
  const missing = least.map(lacking).find(Boolean);
  if (missing) return lacks(missing);

  const extras = known.filter((param) => !SELECTORS.includes(param.name) && !lacking(param));
  const valuesOf = (chosen: Param[]): Arguments =>
    Object.fromEntries(chosen.map(({ name }) => [name, filled(written[name], samples)]));
  return { least: valuesOf(least), most: valuesOf([...least, ...extras]) };
}

/** The reads that the harness sends by itself, each with its calls or with the reason why it has none. */
export function readsOf(reads: Operation[], samples: Samples, profile: Profile) {
  const isShared = serverRulesShownBy(reads) !== undefined;
  const callsOf = (route: Operation): Calls | string => {
    if (route.path.startsWith("/server/"))
      return "it asks a Ghidra Server, and its reply names people and repositories";
    const calls = callsTo(route, samples, profile, isShared);
    const unknown =
      typeof calls === "object" && route.params.find(({ name, required }) => required && !(name in calls.least));
    return unknown ? `there is no sample value for its parameter ${unknown.name}` : calls;
  };
  return reads.filter(({ path }) => path !== SCHEMA_PATH).map((route) => ({ route, calls: callsOf(route) }));
}

const SAMPLE = /<(\w+)>/g;

function filled(value: unknown, samples: Samples): unknown {
  if (Array.isArray(value)) return value.map((item) => filled(item, samples));
  return typeof value === "string" ? value.replace(SAMPLE, (_, kind: keyof Samples) => samples[kind] ?? "") : value;
}

function each<Value>(names: string, value: Value): Record<string, Value> {
  return Object.fromEntries(names.split(" ").map((name) => [name, value]));
}
