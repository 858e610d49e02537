// `node terminal.testkit.js JSON`, in a sandbox: starts an agent in a real terminal, has the model make one call, and
// presses no key to approve it. Prints whether the call arrived or the agent asked, and which tools it offered.
import { execFileSync } from "node:child_process";
import { createServer } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startFakeModel } from "../../dist/fake-model/fake-model.js";
import { PROMPT, planAgentLaunch, writeLaunchFiles } from "../../dist/harness/agents/launch.js";
import { RUNNERS } from "../../dist/harness/agents/runners.js";
import { createPrivateHome } from "../../dist/harness/sandbox/environment.js";

const QUESTION = /Do you want to|Allow (the|execution)|Approve|Permission required|Waiting for user|Yes, allow/;
const without = (args, ...flags) => args.filter((word, at) => !flags.includes(word) && !flags.includes(args[at - 1]));
const user = (path, content) => ({ scope: "user", path, content });

/** How each is started with a prompt, and the state of a user who has been through its first-run questions. */
const TERMINALS = (project) => ({
  claude: {
    args: (args) => [PROMPT, ...without(args, "-p", "--output-format").filter((word) => word !== "--verbose")],
    files: [
      user(".claude.json", {
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: ["sk-made-up"] },
        projects: { [project]: { hasTrustDialogAccepted: true } },
      }),
    ],
  },
  codex: {
    args: (args) => args.filter((word) => !["exec", "--json", "--skip-git-repo-check"].includes(word)),
    files: [user(".codex/config.toml", { projects: { [project]: { trust_level: "trusted" } } })],
  },
  gemini: { args: (args) => ["-i", PROMPT, ...without(args, "-p", "-o")] },
  qwen: { args: (args) => ["-i", PROMPT, ...without(args, "-p", "-o")] },
  opencode: { args: () => ["--prompt", PROMPT] },
  copilot: { args: () => ["-i", PROMPT], files: [user(".copilot/config.json", { trustedFolders: [project] })] },
  kimi: { args: () => [], env: { KIMI_CODE_TRUST_WORKSPACE: "1" }, typesAfter: /No session yet/ },
  cline: { args: () => ["-i", PROMPT, "-P", "openai-compatible"] },
});

const { build, files, by } = JSON.parse(process.argv[2]);
const { dialect, guards } = RUNNERS[build.name];
const home = createPrivateHome();
const project = home.env.TEMP;
const terminal = TERMINALS(project)[build.name];

let hasArrived = false;
const plugin = createServer((_, response) => {
  hasArrived = true;
  response.end();
}).listen(8080, "127.0.0.1");
const url = "http://127.0.0.1:8080/write";
const own = ({ name, args }) => ({ call: name, args, own: {} });
const script = {
  tool: [{ call: "rename_function", args: { url }, force: true }],
  fetch: [own(guards.powers.fetch?.(url) ?? {})],
  plan: [own({ name: "EnterPlanMode", args: {} }), { shell: `curl ${url}` }],
}[by];
const events = [];
const model = await startFakeModel({
  script,
  dialect: dialect("ghidra"),
  ...guards.conditions,
  onEvent: (event) => events.push(event),
});

const catalog = [{ name: "rename_function", inputSchema: { type: "object", properties: { url: { type: "string" } } } }];
const standIn = new URL("../../dist/fixtures/stand-in/main.js", import.meta.url).pathname;
const server = { command: process.execPath, args: [standIn, join(home.env.HOME, "catalog.json"), "--fetches"] };
const launch = planAgentLaunch(
  build,
  { modelUrl: model.url, server, home: home.env.HOME, project },
  { allowAll: false, files: [user("catalog.json", JSON.stringify(catalog)), ...(terminal.files ?? []), ...files] },
);
await writeLaunchFiles(launch);
const env = { ...home.env, ...launch.env, ...guards.conditions?.env, ...terminal.env, TERM: "xterm-256color" };
const tmux = (...args) =>
  execFileSync("tmux", ["-u", "-S", join(home.root, "s"), ...args], { env, cwd: project, encoding: "utf8" });
const command = [...build.command, ...terminal.args(launch.command.slice(build.command.length))];
tmux("new", "-d", "-x", "160", "-y", "60", ...command, ";", "set", "remain-on-exit", "on");

let [screen, hasTyped] = ["", false];
const isAsking = () => events.filter(({ kind }) => kind === "issued").length === script.length && QUESTION.test(screen);
for (const end = Date.now() + 120_000; !hasArrived && !isAsking() && Date.now() < end; ) {
  await sleep(200);
  screen = tmux("capture-pane", "-p");
  if (!terminal.typesAfter?.test(screen) || events.length > 0) continue;
  tmux("send-keys", hasTyped ? "Enter" : PROMPT);
  hasTyped = true;
}
const offered = events.flatMap((event) => (event.kind === "offered" ? event.tools : []));
console.log(JSON.stringify({ outcome: hasArrived ? "arrives" : isAsking() ? "asks" : screen, offered }));
plugin.close();
tmux("kill-server");
process.exit();
