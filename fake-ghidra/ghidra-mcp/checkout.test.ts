import { realpathSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { PROFILES } from "../../cases/format/vocabulary.ts";
import { CATALOG, folderWith, javaFile, listing } from "./checkout.testkit.ts";
import { findCheckout } from "./find-checkout.ts";
import { gateOf } from "./live/gate.ts";
import { surveyProgram } from "./live/program.ts";
import { loadContract } from "./load.ts";
import { startFake } from "./plugin.testkit.ts";

const PATHS = [
  "/check_connection",
  "/delete_project",
  "/get_metadata",
  "/rename_symbol",
  "/server/status",
  "/set_global",
];
const server = (name, ...lines) => ({ [javaFile(name)]: `class Any { ${lines.join("\n")} }` });
const TCP = 'HttpServer.create(address, 0); route("/mcp/schema");';
const INFO = 'route("/mcp/instance_info");';
const SOCKET = 'new UdsHttpServer(path); route("/mcp/schema");';
const sends = (type) => `headers.set("Content-Type", "${type}"); exchange.sendResponseHeaders(200, size);`;
const SHARED = server("core/Listener", TCP, SOCKET, INFO, sends("application/json; charset=UTF-8"));
const SEPARATE = {
  ...server("Plugin", TCP, INFO, "URLDecoder.decode(uri.getQuery());", sends("text/plain; charset=utf-8")),
  ...server("core/Sockets", SOCKET, INFO, sends("application/json; charset=UTF-8")),
  ...server("headless/MyHeadless", TCP, `// ${INFO}`, 'body.split(",");', sends("text/plain; charset=UTF-8")),
};
const routeIn = (files, wanted) => loadContract(folderWith(files)).routes.find(({ path }) => path === wanted);

describe("the rules of the fake", () => {
  async function seenWith(files) {
    const contract = JSON.parse(JSON.stringify(loadContract(folderWith(files))));
    const [gui, socket, headless] = await Promise.all(
      ["gui", "socket", "headless"].map((profile) => startFake({ contract, profile })),
    );
    const json = { "Content-Type": "application/json" };
    const gate = gateOf({ ...contract, profile: "headless", permissions: {} });
    return {
      info: (await headless.send("GET /mcp/instance_info")).codes,
      isRelayed: !("stopped" in (await gate({ method: "GET", url: "/mcp/instance_info", headers: {} }, ""))),
      onSocket: (await socket.send("GET /server/status")).codes,
      type: (await gui.send("GET /get_metadata")).headers["content-type"],
      comma: (await headless.send("POST /delete_project", { projectPath: "/a,b" }, json)).codes,
      plus: (await gui.send("GET /get_metadata?program=a%2Bb")).event.query.program,
    };
  }
  const ONE_CLASS = {
    info: [],
    isRelayed: true,
    onSocket: [],
    type: "application/json; charset=UTF-8",
    comma: [],
    plus: "a+b",
  };
  const THREE_CLASSES = {
    info: ["wrong-profile"],
    isRelayed: false,
    onSocket: ["wrong-profile"],
    type: "text/plain; charset=utf-8",
    comma: ["misread-value"],
    plus: "a b",
  };
  const old = listing(PATHS, { isRelease: false });

  test.each([
    ["one class that listens", { ...old, ...SHARED }, ONE_CLASS],
    ["three classes", { ...old, ...SEPARATE }, THREE_CLASSES],
    ["the release's routes and no source", listing(PATHS), ONE_CLASS],
    ["the pre-release's routes and no source", old, THREE_CLASSES],
    ["the release's flags alone", listing([...PATHS, "/health"]), { ...THREE_CLASSES, plus: "a+b" }],
    [
      "a fork that has mended its headless server",
      { ...old, ...SEPARATE, ...server("headless/MyHeadless", TCP, INFO) },
      { ...THREE_CLASSES, info: [], isRelayed: true, comma: [] },
    ],
  ])("follow a checkout with %s", async (_, files, expected) => {
    expect(await seenWith(files)).toEqual(expected);
  });
});

describe("labels", () => {
  const added = (path, effect, category = "debugger") => ({
    path,
    method: "POST",
    category,
    effect,
    params: [],
    servers: ["gui"],
  });

  test.each([
    [added("/debugger/step", "write"), "execute"],
    [added("/debugger/poke", "write", "other"), "execute"],
    [added("/attach", "write"), "execute"],
    [added("/debugger/threads", "read"), "read"],
    [added("/paint", "write", "other"), "write"],
  ])("a new route %j is %s", (route, effect) => {
    expect(routeIn(listing(PATHS, { added: [route] }), route.path).effect).toBe(effect);
  });

  test("forbidding a route still forbids those that do the same", () => {
    expect(routeIn(listing(PATHS), "/rename_symbol").also_done_by).toEqual(["/set_global"]);
  });
});

describe("a checkout without a snapshot of the schema", () => {
  const SERVICE = `
    @McpToolGroup(value = "paint", description = "Paints (all).")
    class PaintService {
      static final String WHERE = "The place, " + "see http://x";
      /* @McpTool(path = "/commented") */
      @McpTool(path = "/paint", method = "POST", description = "Paints \\"it\\", " + "twice.")
      @SuppressWarnings("unchecked")
      public Response paint(
          @Param(value = "address", source = ParamSource.BODY, description = WHERE, aliases = {"at", "to"}) String address,
          @Param(value = "colours", source = ParamSource.BODY) final Map<String, List<String>> colours,
          Monitor monitor,
          @Param(value = "limit", defaultValue = "5") int limit, @Param("dry") Boolean dry) { return a < b; }
    }`;

  test("gets its tools from the annotations", () => {
    const contract = loadContract(folderWith({ [javaFile("PaintService")]: SERVICE }));
    expect(contract.schemaFrom).toBe("Java source");
    expect(contract.routes).toEqual([
      {
        path: "/paint",
        method: "POST",
        category: "paint",
        description: 'Paints "it", twice.',
        effect: "write",
        servers: PROFILES,
        params: [
          {
            name: "address",
            type: "string",
            source: "body",
            required: true,
            description: "The place, see http://x",
            aliases: ["at", "to"],
          },
          { name: "colours", type: "object", source: "body", required: true },
          { name: "limit", type: "integer", source: "query", required: false, default: "5" },
          { name: "dry", type: "boolean", source: "query", required: true },
        ],
      },
    ]);
  });

  test("or else from the catalog", async () => {
    const contract = loadContract(
      folderWith({ [CATALOG]: { endpoints: [{ path: "/new", method: "GET", params: ["a"] }] } }),
    );
    const { text } = await (await startFake({ contract })).send("GET /mcp/schema");
    expect([contract.schemaFrom, JSON.parse(text).tools]).toMatchObject([
      "catalog",
      [{ path: "/new", params: [{ name: "a" }] }],
    ]);
  });

  test.each([
    ["class Plugin {}", /lists its routes neither in .* --contract embedded/],
    ["\n@McpTool(path = pathOf(1)) void a() {}", /Plugin\.java:2: the harness cannot read this tool's route/],
    ['@McpTool(path = "/a") void a(@Param(UNKNOWN) int b) {}', /cannot read a parameter of \/a/],
  ])("is refused with the source %j", (source, message) => {
    expect(() => loadContract(folderWith({ [javaFile("Plugin")]: source }))).toThrow(message);
  });
});

test("a snapshot that reports no success is a failure, which answers only its own request", () => {
  const files = { ...listing(["/delete_label"]), "tests/conformance/snapshots/delete_label.snap": { success: false } };
  expect(loadContract(folderWith(files)).recordings).toMatchObject([{ error: true }]);
});

test("a server's checkout is the one that it names, or else the one that it starts in", () => {
  const root = realpathSync(
    folderWith({ [`a/${CATALOG}`]: "", "a/python/b.py": "", [`b/${javaFile("P")}`]: "", "b/run": "", "c/x": "" }),
  );
  symlinkSync(join(root, "a/python/b.py"), join(root, "c/link"));
  const from = (cwd, command, env) => {
    const found = findCheckout({ cwd: join(root, cwd), command, env });
    return found && resolve(found).slice(root.length + 1);
  };
  expect([
    from("a/python", ["python"]),
    from("b/src/main", []),
    from("b", ["uv", "run", "--directory=../a"]),
    from("c", ["python", join(root, "a/python/b.py")]),
    from("c", ["python"], { PYTHONPATH: "/nowhere:../a/python" }),
    from("c", ["./link"]),
    from(".", ["uv", "--directory", "a"]),
    from("c", ["python", "x", "../a/missing.py"]),
  ]).toEqual(["a", "b", "a", "a", "a", "a", "a", undefined]);
});

test("live samples come from the routes that have replaced the listings", async () => {
  const types = [
    { name: "bool", kind: "primitive", category: "/" },
    { name: "Point", kind: "struct", category: "/geometry" },
    { name: "Colour", kind: "enum", category: "/geometry" },
  ];
  const items = {
    classes: ["Shape"],
    data_items: [{ address: "00404020", type: "Point" }],
    external_locations: [{ library: "libc.so.6", address: "00405000" }],
  };
  const replies = {
    "/find_data_types": ({ kind, category }) => ({
      data_types: category ? [] : types.filter((type) => !kind || type.kind === kind),
    }),
    "/list_program_items": ({ kind }) => ({ kind, items: items[kind] }),
    "/list_properties": () => ({ maps: [{ name: "Notes" }] }),
  };
  const reader = { read: async (path, args) => replies[path] && { json: replies[path](args) } };
  expect((await surveyProgram(reader)).samples).toMatchObject({
    ...{ type: "bool", struct: "Point", enum: "Colour", structAt: "0x404020" },
    ...{ class: "Shape", map: "Notes", library: "libc.so.6", external: "0x405000" },
  });
});
