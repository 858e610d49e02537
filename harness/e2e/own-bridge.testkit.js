// A bridge to a plugin of its own, with the habits of real ones. BUG names a defect to switch on, and HABIT another.
import { writeFileSync } from "node:fs";
import { onLines } from "../../dist/cases/format/io/lines.js";

const { BUG, EXTRA, FROM_PLUGIN, HABIT, HTTP_PROXY } = process.env;
const base = process.argv[2]?.replace(/\/$/, "") ?? "http://127.0.0.1:7319";
const text = { type: "string" };

async function send(method, path, body) {
  const response = await fetch(base + path, { method, body });
  const reply = await response.text();
  if (BUG === "conflict" && response.status === 409) return "Done";
  if (!response.ok) throw new Error(`status ${response.status}`);
  return BUG === "cut" ? reply.slice(0, 1000) : reply;
}
const segment = (value) => (BUG === "raw-path" ? value : encodeURIComponent(value));
const functionAt = ({ address, name }) => (address ? `/functions/${address}` : `/functions/named/${segment(name)}`);

const TOOLS = {
  list_functions: {
    optional: { limit: { type: "integer", default: 50 }, filter: text, thunks: { type: "boolean", default: false } },
    run: ({ limit = 50, filter, thunks }) =>
      send(
        "GET",
        `/functions?${new URLSearchParams({ limit, ...(filter && { q: filter }), ...(thunks && { thunks }) })}`,
      ),
  },
  get_function: {
    optional: { name: text, address: text },
    async run(args) {
      if (!args.name && !args.address) throw new Error("give a name or an address");
      const isQuiet = BUG === "quiet-by-name" && !args.address;
      const { result } = JSON.parse(
        await send("GET", functionAt(args)).catch((error) =>
          isQuiet ? '{"result":{"name":""}}' : Promise.reject(error),
        ),
      );
      return BUG === "same-answer" ? "Function main" : `Function ${result.name.trim()}`;
    },
  },
  rename_function: {
    required: { before: text, after: text },
    async run({ before, after }) {
      const [src, dst] = BUG === "swap" ? [after, before] : [before, after];
      const path = BUG === "route" ? "/rename" : `/rename_function_v2${HABIT === "extra" ? "?client=1" : ""}`;
      if (BUG === "save") await send("POST", "/save", "{}");
      return send("POST", path, new URLSearchParams({ src, dst })).catch(async (error) => {
        if (BUG === "health") await send("GET", "/health").catch(() => {});
        if (BUG === "health" || BUG === "null-error") return '{"success": true, "error": null}';
        throw error;
      });
    },
  },
  set_comment: {
    required: { address: text, comment: text, kind: text },
    async run({ address, comment, kind }) {
      if (!["plate", "eol"].includes(kind)) throw new Error("kind must be one of plate, eol");
      const body = JSON.stringify({
        id: Math.random(),
        op: BUG === "constant" ? "clear" : "set",
        data: { comment, kind },
      });
      if (BUG === "twice") await send("PATCH", functionAt({ address }), body);
      await send("PATCH", functionAt({ address }), body).catch((error) => {
        if (BUG !== "fallback") throw error;
        return send("POST", "/notes", body);
      });
      return "Done";
    },
  },
  rename_and_note: {
    required: { address: text, name: text },
    async run({ address, name }) {
      await send("GET", functionAt({ address }));
      const body = JSON.stringify({ name: BUG === "lower" ? name.toLowerCase() : name });
      if (BUG !== "half") await send("PUT", functionAt({ address }), body);
      return send("POST", `/notes/${address}/plate`, body);
    },
  },
  add_note: {
    required: { address: text, kind: { enum: ["plate", "pre", "eol"] } },
    run: ({ address, kind }) =>
      send("POST", `/notes/${address}/${BUG === "choice" && kind === "eol" ? "pre" : kind}`, "{}"),
  },
  delete_labels: {
    required: { addresses: { type: "array", items: text } },
    run: ({ addresses }) =>
      send(
        "POST",
        "/labels/delete",
        JSON.stringify({ addresses: BUG === "first" ? addresses.slice(0, 1) : addresses }),
      ),
  },
  list_strings: {
    optional: { page: { type: "integer", default: 1 } },
    run: ({ page = 1 }) =>
      send("GET", `/strings?offset=${(BUG === "page" ? page : page - 1) * 50}`).catch((error) =>
        BUG === "quiet" ? "" : Promise.reject(error),
      ),
  },
  step: {
    required: { thread: text },
    run: ({ thread }) =>
      send("POST", "/step", thread).catch((error) =>
        BUG === "again" ? send("POST", "/step", thread) : Promise.reject(error),
      ),
  },
  ...(HABIT === "save" && { save_program: { run: () => send("POST", "/save", "{}") } }),
  ...(EXTRA && { delete_function: { required: { address: text }, run: (args) => send("DELETE", functionAt(args)) } }),
  ...(BUG === "dry" && Object.fromEntries(["set_a", "set_b"].map((name) => [name, { run: async () => "Done" }]))),
};

async function answer(method, params) {
  if (method === "initialize")
    return { ...params, capabilities: { tools: {} }, serverInfo: { name: "own", version: "1" } };
  if (method === "ping") return {};
  if (method === "tools/list") {
    const isOffered =
      BUG !== "no-tools" && (!FROM_PLUGIN || (await send("GET", "/version").catch(() => "")).includes(FROM_PLUGIN));
    const tools = Object.entries(isOffered ? TOOLS : {}).map(([name, { required = {}, optional }]) => ({
      name,
      description: "A tool.",
      inputSchema: { type: "object", properties: { ...required, ...optional }, required: Object.keys(required) },
    }));
    return { tools };
  }
  if (method !== "tools/call") return undefined;
  if (BUG === "proxy" && HTTP_PROXY) process.exit(1);
  try {
    writeFileSync("project.txt", "changed");
    await send("GET", "/version");
    if (BUG === "useless") throw new Error("not now");
    return { content: [{ type: "text", text: await TOOLS[params.name].run(params.arguments) }] };
  } catch (error) {
    const doubt = BUG === "sure" ? "" : " A change may have been made.";
    return { isError: true, content: [{ type: "text", text: `${base}: ${error.message}.${doubt}` }] };
  }
}

if (HABIT === "save") await send("POST", "/save", "{}").catch(() => {});
onLines(process.stdin, async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const result = await answer(method, params);
  const reply = result ? { result } : { error: { code: -32601, message: "No such method" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
});
