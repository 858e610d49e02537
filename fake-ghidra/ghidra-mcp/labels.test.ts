import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { labelRoutes } from "./checkout.ts";
import { loadContract } from "./load.ts";
import { embedded, scratchFolder, startFake } from "./plugin.testkit.ts";

const known = (path) => embedded.routes.find((route) => route.path === path);
const label = (tool) => labelRoutes([{ method: "POST", params: [], ...tool }], [], embedded.routes)[0];
const RELEASE = { read_only: false, destructive: false };

test.each(["/create_project", "/open_project", "/restore_project", "/import_program", "/load_program", "/move_file"])(
  "%s can lose work, also in a recording that called it a write",
  (path) => {
    const folder = scratchFolder();
    const { ends: _, ...route } = known(path);
    writeFileSync(join(folder, "routes.json"), JSON.stringify([{ ...route, effect: "write" }]));
    expect(loadContract(folder).routes).toEqual([{ ...known(path), effect: "destructive" }]);
  },
);

test("a route that a recording took for a read loses the labels that it had as one", () => {
  const folder = scratchFolder();
  const { within_program: _, ...route } = known("/set_variable_storage");
  writeFileSync(join(folder, "routes.json"), JSON.stringify([{ ...route, effect: "read", honours_dry_run: false }]));
  expect(loadContract(folder).routes).toEqual([known("/set_variable_storage")]);
});

test("a route takes every label of its namesake, unless its contract says otherwise", () => {
  const folder = scratchFolder();
  const { also_done_by: _, within_program: _within, ...route } = known("/rename_symbol");
  writeFileSync(join(folder, "routes.json"), JSON.stringify([{ ...route, honours_dry_run: false }]));
  expect(loadContract(folder).routes).toEqual([{ ...known("/rename_symbol"), honours_dry_run: false }]);
});

test("a route that cannot be given a program is not known to stay within one", () => {
  const { params } = known("/set_comment");
  expect(label({ path: "/set_comment", params }).within_program).toBe(true);
  expect(label({ path: "/set_comment" }).within_program).toBeUndefined();
  expect(label({ path: "/new", params }).within_program).toBeUndefined();
});

test.each([
  ["/new", {}, "write"],
  ["/new", { read_only: true, destructive: false }, "read"],
  ["/new", { read_only: true, destructive: true }, "destructive"],
  ["/rename_function", { read_only: true, destructive: false }, "write"],
  ["/rename_function", { read_only: false, destructive: true }, "destructive"],
  ["/create_project", RELEASE, "destructive"],
  ["/get_bulk_xrefs", RELEASE, "write"],
  ["/run_script_inline", { read_only: false, destructive: true }, "execute"],
])("%s with %j is %s", (path, flags, effect) => {
  expect(label({ path, ...flags }).effect).toBe(effect);
});

test("the fake of the release shows its flags and aliases, decodes a query once, and may refuse a dry run", async () => {
  const param = { name: "function", type: "string", source: "query", required: true, aliases: ["address"] };
  const tool = { path: "/create_folder", ...RELEASE, params: [param] };
  const fake = await startFake({ contract: { source: "release", routes: [label(tool)], recordings: [] } });
  expect(JSON.parse((await fake.send("GET /mcp/schema")).text).tools).toMatchObject([tool]);
  const { codes, event } = await fake.send("POST /create_folder?address=a%2Bb&dry_run=true", {});
  expect({ codes, query: event.query }).toEqual({ codes: [], query: { function: "a+b", dry_run: "true" } });
});
