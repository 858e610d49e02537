import { mkdirSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { InputError } from "../../cases/format/io/input-error.ts";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { checkCheckout } from "./check.ts";
import { loadContract } from "./load.ts";
import { embedded, scratchFolder } from "./plugin.testkit.ts";

const CATALOG = "tests/endpoints.json";
const CORPUS = "tests/conformance/corpus/cases.yaml";
const snapshot = (name) => `tests/conformance/snapshots/${name}.snap`;
const SCHEMA = snapshot("mcp_schema");
const text = (name) => ({ name, type: "string", source: "body", required: true });

const TOOLS = [
  { path: "/rename_function", method: "POST", description: "Renames.", params: [{ ...text("old_name"), since: 8 }] },
  { path: "/list_methods", method: "POST", params: [] },
  { path: "/new/tool", method: "GET", category: "new", params: [] },
  { path: "/get_metadata", method: "GET", params: [] },
];
const ENDPOINTS = [
  ...TOOLS.map(({ path, method }) => ({ path, method, params: [] })),
  { path: "/load_program", method: "POST", params: ["file"] },
  { path: "/later", method: "POST", parameters: ["thing", "program"] },
];

function checkout(changes = {}, save = (content) => content) {
  const folder = scratchFolder();
  const files = { [CATALOG]: { endpoints: ENDPOINTS }, [SCHEMA]: { tools: TOOLS }, ...changes };
  for (const [name, content] of Object.entries(files)) {
    const raw = typeof content === "string" || Buffer.isBuffer(content);
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), save(raw ? content : JSON.stringify(content, null, 2)));
  }
  return folder;
}

const byPath = ({ routes }) => Object.fromEntries(routes.map((route) => [route.path, route]));

describe("the embedded contract", () => {
  test("passes the checks that a user's folder gets, and is plain JSON", () => {
    const checked = loadContract(packagePath("fixtures", "contract"));
    expect([checked.routes.length, checked.recordings]).toEqual([252, embedded.recordings]);
    expect(JSON.parse(JSON.stringify(embedded))).toStrictEqual(embedded);
  });

  test("describes everything, and no route's description is inside another's", () => {
    const descriptions = embedded.routes.map(({ description }) => description);
    expect(descriptions.filter((one) => descriptions.filter((other) => other.includes(one)).length !== 1)).toEqual([]);
    const params = embedded.routes.flatMap((route) => [route.params, ...Object.values(route.params_by_server ?? {})]);
    expect(params.flat().filter(({ description }) => !description)).toEqual([]);
  });
});

describe("a checkout", () => {
  test("takes labels from the embedded table only where method and path match", () => {
    const routes = byPath(loadContract(checkout()));
    expect(routes["/rename_function"]).toMatchObject({ description: "Renames.", honours_dry_run: true });
    expect(routes["/rename_function"].params).toEqual([
      { ...text("old_name"), aliases: ["function_address", "function", "oldName"] },
    ]);
    expect(["/get_metadata", "/list_methods", "/new/tool"].map((path) => routes[path].effect)).toEqual([
      "read",
      "write",
      "write",
    ]);
    expect(routes["/new/tool"]).not.toHaveProperty("honours_dry_run");
    expect(routes["/new/tool"]).not.toHaveProperty("catalog_only");
    expect(routes["/load_program"]).toMatchObject({ servers: ["headless"] });
    expect(routes["/load_program"]).not.toHaveProperty("catalog_only");
    expect(routes["/later"].catalog_only).toBe(true);
    expect(routes["/later"].params.map(({ source }) => source)).toEqual(["body", "query"]);
  });

  test.each([
    [["headless"], ["headless"]],
    [["gui"], ["gui", "socket"]],
    [["socket"], ["socket"]],
  ])("reads the catalog's servers %j as %j", (servers, expected) => {
    const endpoints = [{ path: "/get_metadata", method: "GET", servers }];
    expect(byPath(loadContract(checkout({ [CATALOG]: { endpoints } })))["/get_metadata"].servers).toEqual(expected);
  });

  const REPLIES = {
    [CORPUS]:
      "defaults:\n  args: {program: p}\ntool_cases:\n- tool: rename_function\n  name: bad name\n  args: {old_name: a}\n",
    [snapshot("rename_function__bad_name")]: '{\n  "error": "no such function"\n}',
    [snapshot("get_metadata")]:
      String.raw`{"a":"<PATH>/\Users\\x","memory":<MEM>,"b":"x: <T> <HOST>","c": 18446744073709551615}`,
    [snapshot("new_tool")]: "Connected\nto <HOST>\n",
    [snapshot("list_methods")]: '{"a":"labe<PATH>/"x"}',
    [snapshot("removed_tool")]: "{}",
  };

  test("turns snapshots into replies that could have been on the wire", () => {
    expect(loadContract(checkout(REPLIES)).recordings).toMatchObject([
      {
        path: "/get_metadata",
        response: String.raw`{"a":"C:\\Users\\x","memory":1,"b":"x: <T> localhost","c":18446744073709551615}`,
      },
      { path: "/new/tool", response: "Connected\nto localhost", error: false },
      {
        path: "/rename_function",
        arguments: { program: "p", old_name: "a" },
        response: '{"error":"no such function"}',
        error: true,
      },
    ]);
  });

  test("reads the same with a BOM and CRLF", () => {
    const windows = loadContract(checkout(REPLIES, (content) => `\ufeff${content.replaceAll("\n", "\r\n")}`));
    expect({ ...windows, source: "" }).toEqual({ ...loadContract(checkout(REPLIES)), source: "" });
  });

  test.each([
    [CATALOG, '{\n"endpoints": [\n}', /endpoints\.json:3: this is not JSON/],
    [CATALOG, "", /endpoints\.json:1: this is not JSON/],
    [CATALOG, Buffer.from("{}", "utf16le"), /endpoints\.json:1: .*Save it as UTF-8/],
    [CATALOG, { endpoints: [{ path: "/a", method: "PUT" }] }, /endpoints\.json:5: endpoints\.0\.method .*GET, POST/],
    [CATALOG, { endpoints: [ENDPOINTS[0], ENDPOINTS[0]] }, /endpoints\.json:8: "\/rename_function" is listed twice/],
    [CATALOG, `\n${"[".repeat(1e5)}`, /endpoints\.json:2: .*limit of 128/],
    [SCHEMA, { tools: [] }, /mcp_schema\.snap:2: /],
    [SCHEMA, { tools: [{ method: "GET", params: [] }] }, /mcp_schema\.snap:3: .*"path"/],
    [snapshot("get_metadata"), '{\n"a": 1,\n', /get_metadata\.snap:3: this is not JSON/],
    [snapshot("get_metadata"), `${"[".repeat(200)}${"]".repeat(200)}`, /get_metadata\.snap:1: .*limit of 128/],
    [CORPUS, "tool_cases:\n- tool: a\n b: [", /cases\.yaml:3: this is not YAML/],
    [CORPUS, "tool_cases:\n- tool: a\n- name: b", /cases\.yaml:3: .*"tool"/],
    [CORPUS, `a: ${"[".repeat(200)}${"]".repeat(200)}`, /cases\.yaml:1: .*limit of 128/],
    [CORPUS, "- ".repeat(1e5), /cases\.yaml:1: .*limit of 128/],
    [CORPUS, `a: ${"[".repeat(1e5)}`, /cases\.yaml:1: .*limit of 128/],
  ])("refuses a bad %s (case %#)", (file, content, message) => {
    const folder = checkout({ [file]: content });
    expect(() => loadContract(folder)).toThrow(InputError);
    expect(() => loadContract(folder)).toThrow(message);
  });

  test("is refused by its total size, before it is read", () => {
    const names = [snapshot("a"), snapshot("b")];
    const folder = checkout({ [CATALOG]: "not JSON", [names[0]]: "", [names[1]]: "" });
    for (const name of names) truncateSync(join(folder, name), 33 * 1024 * 1024);
    expect(() => loadContract(folder)).toThrow(/b\.snap: .*limit of 64 MiB/);
  });

  test("says what is missing", () => {
    const folder = checkout();
    expect(() => loadContract(join(folder, "nowhere"))).toThrow(/no such folder/);
    expect(() => loadContract(join(folder, "tests"))).toThrow(/holds neither .* top folder/);
    rmSync(join(folder, SCHEMA));
    expect(() => checkCheckout(folder, [])).toThrow(/mcp_schema\.snap: no such file/);
  });
});

test("a folder of recordings names the line of a bad exchange", () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, "routes.json"), JSON.stringify(embedded.routes.slice(0, 1)));
  writeFileSync(join(folder, "replies-gui.jsonl"), '\n\n{"path":"/a"}\n');
  expect(() => loadContract(folder)).toThrow(/replies-gui\.jsonl:3: .*"query"/);
});
