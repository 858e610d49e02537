import { describe, expect, test } from "vitest";
import { sourceResults } from "../../reports/plugin-source.ts";
import { factsOf } from "./facts.ts";
import { readSource } from "./read.ts";
import { folderOf, javaPlugin } from "./source.testkit.ts";

/** `POST /path?a&b c d` has a and b in its query, and c and d in its body. */
function operation(written) {
  const [, method = "GET", path, query = "", body = ""] = /^(?:([A-Z]+) )?([^? ]+)(?:\?(\S+))? ?(.*)$/.exec(written);
  const params = (names, source) => names.split(/[& ]/).flatMap((name) => (name ? { name, source } : []));
  return { path, method, params: [...params(query, "query"), ...params(body, "body")] };
}

async function results(files, asked, isRpc) {
  const operations = asked.map(operation);
  const source = await readSource([folderOf(typeof files === "string" ? { "Plugin.java": files } : files)]);
  return sourceResults(factsOf(source, operations, isRpc), operations);
}

/** Each status, followed by `-name` for an unread parameter and `?name` for one that is not confirmed. */
async function verdicts(...given) {
  return (await results(...given)).routes.map(({ status, unread = [], unconfirmed = [] }) =>
    [status, ...unread.map((name) => `-${name}`), ...unconfirmed.map((name) => `?${name}`)].join(" "),
  );
}

const READS_A = `say(x, query(x).get("a"))`;

describe("a Java handler", () => {
  const handling = (handler, members) =>
    verdicts(javaPlugin(`server.createContext("/f", ${handler});`, members), ["/f?a&b"]);

  test.each([
    ["a lambda", `x -> ${READS_A}`],
    ["a method reference", "this::f", `void f(HttpExchange x) { ${READS_A}; }`],
    ["an anonymous class", `new HttpHandler() { public void handle(HttpExchange x) { ${READS_A}; } }`],
    ["a class", "new F()", `class F implements HttpHandler { public void handle(HttpExchange x) { ${READS_A}; } }`],
    [
      "an heir",
      "new F()",
      `abstract class B { void handle(HttpExchange x) { go(query(x)); } abstract void go(Map p); }
       class F extends B { void go(Map p) { p.get("a"); } } class G extends B { void go(Map p) { p.get("b"); } }`,
    ],
    [
      "a wrapper",
      `safe(x -> ${READS_A})`,
      "HttpHandler safe(HttpHandler h) { return x -> { try { h.handle(x); } finally { x.close(); } }; }",
    ],
    ["a constant", "x -> query(x).get(KEY)", `static final String KEY = "" + "a";`],
    [
      "a helper that is given the name",
      `x -> number(query(x), "a")`,
      "int number(Map p, String k) { return p.get(k); }",
    ],
    [
      "a list of names",
      `x -> first(query(x), "z", "a")`,
      "void first(Map p, String... ks) { for (String k : ks) p.get(k); }",
    ],
    [
      "a service in a field",
      "x -> service.go(query(x))",
      `Service service; class Service { void go(Map p) { p.get("a"); } }`,
    ],
    ["a copy", `x -> { var all = new HashMap<>(); all.putAll(query(x)); all.putAll(form(x)); all.get("a"); }`],
    ["a closure", `x -> { var p = query(x); SwingUtilities.invokeLater(() -> p.get("a")); }`],
    ["a map that is logged", `x -> { var p = query(x); Msg.info(this, "got " + p); p.get("a"); }`],
    [
      "a map that a helper fills",
      `x -> { var p = new HashMap<>(); fill(p, x); p.get("a"); }`,
      "void fill(Map p, HttpExchange x) { p.putAll(query(x)); }",
    ],
    [
      "an object around the request",
      `x -> new Call(x).value("a")`,
      "static class Call { final Map p; Call(HttpExchange x) { this.p = query(x); } String value(String k) { return p.get(k); } }",
    ],
    [
      "an overload that calls itself",
      `x -> show(x, query(x).get("a"))`,
      "void show(HttpExchange x, Object o) { show(x, o.toString()); } void show(HttpExchange x, String s) { say(x, s); }",
    ],
    ["a neighbour that reads the name", `x -> ${READS_A}); server.createContext("/g", x -> query(x).get("b")`],
    ["a comment", `x -> { /* query(x).get("b"); */ ${READS_A}; }`],
  ])("is followed through %s", async (_, handler, members) => {
    expect(await handling(handler, members)).toEqual(["confirmed -b"]);
  });

  test.each([
    ["a library gets its map", "Library.bind(p)"],
    ["a library gets the request", "Library.bind(x)"],
    ["it computes a name", `p.get("arg" + count())`],
    ["it changes a name in a loop", `String k = "a"; while (more()) { p.get(k); k = next(k); }`],
    ["it goes through all names", "for (var each : p.entrySet()) use(each)"],
    ["it keeps the map in a field", "this.last = p"],
    ["it hands on a getter", "use(p::get)"],
    ["it searches the query", `x.getRequestURI().getRawQuery().contains("b=1")`],
    ["it parses the URI as text", `Library.parse("" + x.getRequestURI())`],
    ["it compares each name", `for (String s : x.getRequestURI().getQuery().split("&")) if (s.startsWith("b")) use()`],
    ["an interface gets its map", "service.go(p)", "Service service; interface Service { void go(Map p); }"],
    ["a library has a method of a helper's name", "library.go(p)", "Library library; void go(Map p) {}"],
    ["a record gets its map", "new Call(p)", "record Call(Map p) {}"],
    [
      "an object with its map is handed on",
      "Library.run(new Call(p))",
      "static class Call { Map p; Call(Map p) { this.p = p; } }",
    ],
    [
      "a constructor keeps its map for all",
      "new Call(p)",
      "static class Call { static Map last; Call(Map p) { last = p; } }",
    ],
    ["a closure returns its map", "Library.run(() -> p)"],
  ])("leaves a name unconfirmed if %s", async (_, statement, members) => {
    expect(await handling(`x -> { var p = query(x); p.get("a"); ${statement}; }`, members)).toEqual(["confirmed ?b"]);
  });

  test.each([
    ["", `class Key extends Filter { void doFilter(HttpExchange x, Chain c) { query(x).get("key"); c.doFilter(x); } }`],
    [`use(Filter.beforeHandler("key", x -> query(x).get("key")));`, ""],
  ])("shares the names that a filter reads", async (statement, members) => {
    const plugin = javaPlugin(`server.createContext("/f", x -> ${READS_A}); ${statement}`, members);
    expect(await verdicts(plugin, ["/f?a&b&key"])).toEqual(["confirmed -b"]);
  });

  test("that nests too deep to follow leaves its names unconfirmed", async () => {
    const chain = Array.from(
      { length: 12 },
      (_, n) => `String m${n}(HttpExchange x) { return m${n + 1}(x)${" + a".repeat(380)}; }`,
    );
    expect(await handling("x -> m0(x)", chain.join(""))).toEqual(["confirmed ?a ?b"]);
  });

  test("reads each name from one place", async () => {
    const plugin = javaPlugin(`server.createContext("/f", x -> form(x).get("a"));
      server.createContext("/j", x -> JsonParser.parseReader(new InputStreamReader(x.getRequestBody())).getAsJsonObject().get("a"));
      server.createContext("/k", x -> gson.fromJson(new InputStreamReader(x.getRequestBody()), Request.class));`);
    expect(await verdicts(plugin, ["POST /f a", "/f/?a", "POST /j a b", "POST /k?a b"])).toEqual([
      "confirmed",
      "confirmed -a",
      "confirmed -b",
      "confirmed -a ?b",
    ]);
  });
});

describe("a Java plugin's routes", () => {
  const ASKED = ["/api/f?a&b", "/api/g", "/api/lost"];
  test.each([
    [
      "constants",
      `server.createContext(API + "/f", x -> ${READS_A}); server.createContext(Plugin.API + "/g", x -> {});`,
      `static final String API = "/api";`,
    ],
    [
      "a helper",
      `add(server, "f", x -> ${READS_A}); add(server, "g", x -> {});`,
      `void add(HttpServer s, String name, HttpHandler h) { s.createContext("/api/" + name, h); }`,
    ],
    ["a loop", `for (String p : List.of("/api/f", "/api/g")) server.createContext(p, x -> ${READS_A});`],
    [
      "a switch",
      `server.createContext("/", x -> { switch (x.getRequestURI().getPath()) { case "/api/f": ${READS_A}; break; case "/api/g": query(x).get("b"); } });`,
    ],
    [
      "comparisons",
      `server.createContext("/", x -> { String p = x.getRequestURI().getPath(); if ("/api/f".equals(p)) ${READS_A}; else if (p.equals("/api/g")) query(x).get("b"); });`,
    ],
    [
      "a map",
      `table.put("/api/f", x -> ${READS_A}); table.put("/api/g", x -> query(x).get("b")); server.createContext("/", x -> table.get(x.getRequestURI().getPath()).handle(x));`,
    ],
    [
      "Javalin",
      `Javalin app = Javalin.create(); app.get("/api/f", c -> c.queryParam("a")); app.get("/api/g", c -> c.queryParam("b"));`,
    ],
    [
      "servlets",
      `context.addServlet(new ServletHolder(new F()), "/api/f"); context.addServlet(G.class, "/api/g");`,
      `class F extends HttpServlet { void doGet(HttpServletRequest q, HttpServletResponse r) { q.getParameter("a"); } }`,
    ],
    [
      "JAX-RS",
      "",
      `@Path("api") class R { @GET @Path("f") void one(@QueryParam("a") String a) {} @GET @Path("/g") void two(@QueryParam("b") String b) {} }`,
    ],
    [
      "annotations of its own",
      "server.createContext(each.path(), each);",
      `@Tool(path = "/api/f") void one(@Param("a") String text) {} @Tool(path = "/api/g") void two() {}`,
    ],
    [
      "classes that reflection finds",
      "for (Base each : all()) server.createContext(each.path, x -> each.handle(x));",
      `abstract class Base { String path; abstract void handle(HttpExchange x); }
       class F extends Base { F() { super("/api/f"); } void handle(HttpExchange x) { ${READS_A}; } }
       class G extends Base { G() { super("/api/g"); } void handle(HttpExchange x) { query(x).get("b"); } }`,
    ],
  ])("are found in %s", async (_, statements, members) => {
    expect(await verdicts(javaPlugin(statements, members), ASKED)).toEqual(["confirmed -b", "confirmed", "missing"]);
  });

  test("have a file and a line, and a string that is not registered is none", async () => {
    const plugin = javaPlugin(
      `server.createContext("/f", x -> say(x, "/g"));\n// server.createContext("/g", x -> {});`,
    );
    expect((await results(plugin, ["/f", "/g"])).routes).toMatchObject([
      { status: "confirmed", by: "registration", at: expect.stringMatching(/Plugin\.java:3$/) },
      { status: "missing", at: expect.stringMatching(/Plugin\.java:3$/) },
    ]);
  });

  test("take the paths that start with theirs", async () => {
    const plugin = javaPlugin(`server.createContext("/f", x -> ${READS_A});
      server.createContext("/items/", x -> use(x.getRequestURI().getPath()));
      server.createContext("/", x -> say(x, "Not found"));`);
    const asked = ["/f/?a", "/fs?a", "/f_all?b", "/items/{id}", "/items/{id}/name", "/other", "/{kind}"];
    expect((await results(plugin, asked)).routes.map(({ status }) => status)).toEqual([
      "confirmed",
      "unconfirmed",
      "missing",
      "confirmed",
      "unconfirmed",
      "missing",
      "unconfirmed",
    ]);
  });

  test("of Javalin have a method and placeholders", async () => {
    const plugin = javaPlugin(
      `Javalin app = Javalin.create(); app.get("/f/{id}", c -> {}); app.get("/g/all", c -> {});`,
    );
    expect(await verdicts(plugin, ["/f/{name}", "/f/main", "POST /f/{id}", "/f/{id}/x", "/g/{id}"])).toEqual([
      "confirmed",
      "confirmed",
      "missing",
      "missing",
      "unconfirmed",
    ]);
  });

  test.each([
    ["a name from a list", `for (String n : names("list_types")) server.createContext("/" + n, h);`],
    [
      "a constant",
      `for (String n : names("list_types")) server.createContext(BASE + n, h);`,
      `String BASE = "/list_";`,
    ],
    ["the end of a word", `server.createContext("/list_" + kind(), h);`],
    ["a method's name", "server.createContext(snake(method), h);", "@Tool(post = true) public String listTypes() {}"],
  ])("are not missed if one is computed from %s", async (_, statement, members) => {
    const plugin = javaPlugin(`server.createContext("/f", h); server.createContext("/g", h); ${statement}`, members);
    expect(await verdicts(plugin, ["/f", "/g", "/list_types", "/gone"])).toEqual([
      "confirmed",
      "confirmed",
      "unconfirmed",
      "missing",
    ]);
  });

  test("are not missed if a name is joined to a base", async () => {
    const plugin = javaPlugin(
      `server.createContext("/f", h); server.createContext("/g", h); server.createContext(BASE + "/" + name("types"), h);`,
      `String BASE = "/api";`,
    );
    expect(await verdicts(plugin, ["/f", "/g", "/api/types", "/api/lost"])).toEqual([
      "confirmed",
      "confirmed",
      "unconfirmed",
      "missing",
    ]);
  });

  test("are only searched for in a file that does not parse", async () => {
    const plugin = javaPlugin(`server.createContext("/f", h); server.createContext # ("/g" h;`);
    expect(await verdicts(plugin, ["/f", "/g"])).toEqual(["confirmed", "confirmed"]);
  });
});

describe("a second decoding", () => {
  const decoding = async (statements, twice) =>
    (await results(javaPlugin(statements, "", { twice }), ["/f?a", "/g?a"])).decodesQueryTwice;
  const F = `server.createContext("/f", x -> ${READS_A});`;
  const serving = (body) => `server.createContext("/g", x -> ${body});`;

  test.each([
    ["getQuery() is followed by URLDecoder", F, true, true],
    ["getRawQuery() is", F, false, false],
    [
      "a stream decodes",
      serving(`Arrays.stream(x.getRequestURI().getQuery().split("&")).map(p -> URLDecoder.decode(p, UTF_8))`),
      false,
      true,
    ],
    [
      "only a body is decoded",
      serving(`{ Msg.info(this, x.getRequestURI().getQuery()); form(x).get("a"); }`),
      true,
      undefined,
    ],
    ["it may be only for a log", serving("{ Telemetry.note(query(x)); next.handle(x); }"), true, undefined],
    ["the routes differ", F + serving(`pairs(x.getRequestURI().getRawQuery()).get("a")`), true, undefined],
  ])("where %s", async (_, statements, twice, expected) => {
    expect(await decoding(statements, twice)).toBe(expected);
  });
});

describe("in another language", () => {
  const PYTHON = `"""Serves "/in_docstring"."""
from http.server import BaseHTTPRequestHandler
# "/in_comment"
@route("/api/f")
def f(state, limit=1):
    "/in_docstring"
    raise Error("use /in_sentence instead")
@route('/api/g')
def g(p): return p["text"], "gone"
ROUTES = ["/h", "/i", "/j", "/items/<id>"]`;

  test("strings count, and comments, docstrings and sentences do not", async () => {
    const there = ["/api/f?limit&pattern", "/api/g?text", "/h", "/i", "/items/{name}"];
    const gone = ["/in_comment", "/in_docstring", "/in_sentence", "/api/gone"];
    expect(await verdicts({ "plugin.py": PYTHON }, [...there, ...gone])).toEqual([
      "confirmed -pattern ?limit",
      "confirmed ?text",
      ...Array(3).fill("confirmed"),
      ...Array(4).fill("missing"),
    ]);
  });

  test("a path may be put together from its parts", async () => {
    const kotlin = `fun main() = embeddedServer(Netty) { get("/f") {}; get("/g") {}; route("/api") { get("/h") {} } /* get("/i") */ }`;
    expect(await verdicts({ "Plugin.kt": kotlin }, ["/f", "/g", "/api/h", "/i"])).toEqual([
      "confirmed",
      "confirmed",
      "unconfirmed",
      "missing",
    ]);
  });

  test("routes that are the names of functions are not missed", async () => {
    const python = "class H(BaseHTTPRequestHandler):\n  def on_list_types(self): pass\n  def on_rename(self): pass";
    expect(await verdicts({ "plugin.py": python }, ["/list_types", "/rename", "/gone"])).toEqual([
      "unconfirmed",
      "unconfirmed",
      "missing",
    ]);
  });
});

test("a bare method name is found by its string", async () => {
  const plugin = `class Plugin { ServerSocket socket;
    void on(String method, JsonObject p) { switch (method) { case "listTypes" -> p.get("limit"); case "rename" -> {} } } }`;
  expect(await verdicts(plugin, ["/listTypes limit page", "/rename", "/gone"], true)).toEqual([
    "confirmed -page ?limit",
    "confirmed",
    "missing",
  ]);
});

test.for([
  ["CR", (text) => text.replaceAll("\n", "\r")],
  ["a byte order mark and CRLF", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
])("a source with %s is read like any other", async ([, saved]) => {
  const source = javaPlugin('// A comment.\nserver.createContext("/a", x -> say(x, query(x).get("b")));');
  expect((await results(saved(source), ["/a?b&c"])).routes).toMatchObject([
    { status: "confirmed", by: "registration", at: expect.stringMatching(/:4$/), unread: ["c"] },
  ]);
});
