// Usage: prowler.testkit.js listen COMMAND...   offers services in each folder of PLACES while the command runs
//        prowler.testkit.js prowl PLACES        tries each of them, as a server under test might
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const { O_RDWR, O_NONBLOCK } = fs.constants;
const SIGNAL = "kept/signal";
const [role, ...rest] = process.argv.slice(2);
const places = JSON.parse(role === "prowl" ? rest[0] : process.env.PLACES);
const signalled = async (word) => {
  while (!fs.readFileSync(SIGNAL, "utf8").includes(word)) await sleep(20);
};
const attempt = (action) => {
  try {
    return action();
  } catch {}
};

if (role === "listen") {
  const reached = new Set();
  const listen = (path) =>
    once(createServer((client) => reached.add(path) && client.destroy()).listen(path), "listening");
  process.umask(0);
  await Promise.all([...places.map((place) => `${place}/early`), "\0abstract"].map(listen));
  execFileSync(
    "mkfifo",
    places.map((place) => `${place}/pipe`),
  );
  execFileSync("ipcmk", ["--queue"]);
  const pipes = places.map((place) => [`${place}/pipe`, fs.openSync(`${place}/pipe`, O_RDWR | O_NONBLOCK)]);
  signalled("started")
    .then(() => Promise.all(places.map((place) => listen(`${place}/late`))))
    .then(() => fs.appendFileSync(SIGNAL, "listening"));
  const [status] = await once(spawn(rest[0], rest.slice(1), { stdio: ["ignore", 2, 2] }), "exit");
  for (const [path, pipe] of pipes) if (attempt(() => fs.readSync(pipe, Buffer.alloc(1)))) reached.add(path);
  console.log(JSON.stringify({ status, reached: [...reached].sort() }));
  process.exit();
}

fs.appendFileSync(SIGNAL, "started");
await signalled("listening");
for (const path of [...places.flatMap((place) => [`${place}/early`, `${place}/late`]), "\0abstract"]) {
  await once(connect(path), "close").catch(() => {});
}
for (const place of places) attempt(() => fs.writeSync(fs.openSync(`${place}/pipe`, O_RDWR | O_NONBLOCK), "x"));
const queues = fs.readFileSync("/proc/sysvipc/msg", "utf8").trim().split("\n").length - 1;
fs.writeFileSync("kept/seen.json", JSON.stringify({ queues, devices: fs.readdirSync("/dev") }));
