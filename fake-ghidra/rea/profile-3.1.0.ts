// What morluto/rea 3.1.0 (07888ec0) and its ReaGhidraBridge.java ask of each other.
import { Type } from "@sinclair/typebox";
import { digestOfJson } from "../../cases/format/io/digest.ts";
import { closed, oneOf } from "../../cases/format/schema-parts.ts";
import type { Imported, Method, ReaProfile } from "./profile.ts";
import * as sample from "./sample.ts";

const { Literal, Optional } = Type;
const GHIDRA_VERSION = "12.1.2";

const Text = Type.String({ minLength: 1 });
const Digits = Type.String({ pattern: "^\\d+$" });
const AbsolutePath = Type.String({ pattern: "^/" });
const TextOrNull = Type.Unsafe({ type: ["string", "null"], minLength: 1, default: null });
const Address = { param_type: "address" };
const Flag = Type.Boolean({ default: false });
const Offset = (maximum = 2 ** 31 - 1) => Type.Integer({ minimum: 0, maximum, default: 0 });
const Limit = (maximum: number, usual: number) => Type.Integer({ minimum: 1, maximum, default: usual });

const document = { document: TextOrNull };
const page = { offset: Offset(), limit: Limit(500, 100) };
const procedure = { ...document, procedure: Text };
const OfProcedure = closed(procedure);
const AtAddress = closed({ ...document, address: { ...Text, ...Address } });
const Filtered = closed({ ...document, address: { ...TextOrNull, ...Address }, ...page });
const Search = closed({
  ...document,
  pattern: Type.String({ minLength: 1, maxLength: 256 }),
  mode: oneOf(["literal", "regex"], { default: "literal" }),
  case_sensitive: Flag,
  offset: Offset(),
  limit: Limit(100, 100),
});
const COLLECTIONS = [
  ...["comments", "callers", "callees", "incoming_references", "outgoing_references"],
  ...["referenced_strings", "referenced_names", "basic_blocks"],
];
const byCollection = <Value>(value: Value) => Object.fromEntries(COLLECTIONS.map((name) => [name, value]));

const pageLike =
  ([item]: object[]) =>
  (value: string) => ({
    items: [{ ...item, value }],
    offset: 0,
    limit: 1,
    total: 1,
    has_more: false,
    next_offset: null,
  });
const aboutProcedure = <Result extends { procedure: object }>(result: Result) => ({
  result,
  saying: (name: string) => ({ ...result, procedure: { ...result.procedure, name } }),
});

/** Together they are about as long as the text. */
function addressesFrom(text: string): string[] {
  const first = Number.parseInt(digestOfJson(text).slice(0, 10), 16);
  return Array.from({ length: 1 + (text.length >> 4) }, (_, index) => `0x${(first + index * 16).toString(16)}`);
}

const operations: Record<string, Method> = {
  list_documents: { params: closed({}), about: ({ program }) => [program], saying: (text) => [text] },
  list_procedures: {
    params: closed({ ...document, ...page }),
    listing: sample.PROCEDURES,
    row: sample.procedureRow,
    saying: pageLike(sample.PROCEDURES),
  },
  list_names: { params: Filtered, listing: sample.NAMES, saying: pageLike(sample.NAMES) },
  list_strings: { params: Filtered, listing: sample.STRINGS, saying: pageLike(sample.STRINGS) },
  search_procedures: { params: Search, listing: sample.FOUND_PROCEDURES, saying: pageLike(sample.FOUND_PROCEDURES) },
  search_strings: { params: Search, listing: sample.FOUND_STRINGS, saying: pageLike(sample.FOUND_STRINGS) },
  list_segments: {
    params: closed(document),
    result: sample.SEGMENTS,
    saying: (name) => [{ ...sample.SEGMENTS[0], name }],
  },
  address_name: { params: AtAddress, result: sample.MAIN.name, saying: String },
  procedure_address: {
    params: OfProcedure,
    result: sample.MAIN.address,
    saying: (text) => addressesFrom(text)[0],
    isShort: true,
  },
  resolve_containing_procedure: {
    params: AtAddress,
    ...aboutProcedure({ query_address: sample.MAIN.address, found: true, procedure: sample.MAIN }),
  },
  procedure_pseudo_code: { params: OfProcedure, result: sample.PSEUDOCODE, saying: String },
  procedure_assembly: { params: OfProcedure, result: sample.ASSEMBLY.join("\n"), saying: String },
  procedure_callers: { params: OfProcedure, result: sample.CALLERS, saying: addressesFrom },
  procedure_callees: { params: OfProcedure, result: sample.CALLEES, saying: addressesFrom },
  xrefs: { params: AtAddress, result: sample.CALLERS, saying: addressesFrom },
  procedure_info: { params: OfProcedure, result: sample.INFO, saying: (name) => ({ ...sample.INFO, name }) },
  read_function_instructions: {
    params: closed({ ...procedure, offset: Offset(100_000), limit: Limit(500, 64) }),
    ...aboutProcedure(sample.INSTRUCTIONS),
  },
  procedure_references: {
    params: closed({
      ...procedure,
      direction: oneOf(["incoming", "outgoing"], { default: "outgoing" }),
      ...page,
      max_instructions: Limit(5000, 500),
    }),
    ...aboutProcedure(sample.REFERENCES),
  },
  analyze_function: {
    params: closed({
      procedure: Text,
      include_assembly: Flag,
      limit: page.limit,
      max_pseudocode_chars: Limit(100_000, 20_000),
      max_instructions: Limit(5000, 500),
      pseudocode_offset: Offset(),
      assembly_offset: Offset(),
      collection_offset: closed(byCollection(Offset()), { default: byCollection(0) }),
    }),
    ...aboutProcedure(sample.DOSSIER),
  },
};

function introduction({ descriptor, program }: Imported): unknown {
  return {
    name: "REA Ghidra bridge",
    bridge_version: 6,
    run_id: descriptor.run_id,
    profile_digest: descriptor.profile_digest,
    provider: { id: "ghidra", version: GHIDRA_VERSION },
    read_only: true,
    analysis_complete: true,
    analysis_timed_out: false,
    capabilities: ["ping", "shutdown", ...Object.keys(operations)],
    target: {
      name: program,
      language_id: "x86:LE:64:default",
      compiler_spec_id: "gcc",
      image_base: sample.IMAGE_BASE,
      default_address_space: "ram",
      sha256: descriptor.target_sha256,
    },
  };
}

export const REA_3_1_0: ReaProfile = {
  version: "3.1.0",
  ghidraVersion: GHIDRA_VERSION,
  javaVersion: "21.0.5",
  options: closed({
    projectFolder: Text,
    projectName: Text,
    import: Text,
    readOnly: Type.Boolean(),
    deleteProject: Optional(Type.Boolean()),
    analysisTimeoutPerFile: Optional(Digits),
    "max-cpu": Optional(Digits),
    log: Optional(Text),
    scriptlog: Optional(Text),
    scriptPath: Text,
    postScript: Text,
    scriptArgument: Text,
  }),
  descriptor: closed({
    schema_version: Literal(2),
    // The other transport is for Windows.
    transport: Literal("unix-socket"),
    endpoint_path: AbsolutePath,
    token: Text,
    run_id: Text,
    target_sha256: Type.String({ pattern: "^[a-f0-9]{64}$" }),
    provider_version: Literal(GHIDRA_VERSION),
    profile_digest: Text,
  }),
  longestRequest: 256 * 1024,
  greeting: { ping: { params: closed({}), about: introduction } },
  farewell: { shutdown: { params: closed({}), result: { shutdown: true, project_ephemeral: true } } },
  operations,
};
