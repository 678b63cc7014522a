#!/usr/bin/env node
// Starts the command on a Node that can run it. Old releases must be able to parse this file.
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

const near = (path) => fileURLToPath(new URL(path, import.meta.url));
const built = existsSync(near("../dist/main.js"));
// node:sqlite needs no flag from 22.13, and TypeScript source from 22.18.
const minimum = built ? 13 : 18;
const [major, minor] = process.versions.node.split(".").map(Number);
const newEnough = major >= 24 || (major === 22 && minor >= minimum);

async function restartWith(node, args) {
  if (process.execve && process.platform !== "win32") process.execve(node, [node, ...args]);
  const { spawn } = await import("node:child_process");
  const child = spawn(node, args, { stdio: "inherit" });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"])
    process.on(signal, () => child.kill(signal));
  child.on("error", (error) => fail(`could not start ${node}: ${error.message}`));
  child.on("exit", (code, signal) => {
    if (!signal) process.exit(code);
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  });
}

function fail(message) {
  console.error(`chaincaps: ${message}`);
  process.exit(2);
}

function checkoutNode() {
  const inCheckout = existsSync(near("../../../scripts/launch.mjs"));
  const file = process.platform === "win32" ? "node.exe" : "bin/node";
  const node = near(`../../../.tools/node/${file}`);
  if (inCheckout && existsSync(node) && node !== process.execPath) return node;
  return fail(
    `Node ${process.versions.node} is too old. ` +
      `Install Node 24, or 22.${minimum} or later: https://nodejs.org/en/download`,
  );
}

if (built && newEnough) {
  // The same code in fewer files, which load several times as fast.
  const folder = { proxy: "proxy", hook: "hook", shell: "hook", status: "hook" }[process.argv[2]];
  const bundle = folder && `../dist/${folder}/main.js`;
  await import(bundle && existsSync(near(bundle)) ? bundle : "../dist/main.js");
} else {
  const entry = built
    ? [near("../dist/main.js")]
    : ["--conditions=@chaincaps/source", near("../src/main.ts")];
  const node = newEnough ? process.execPath : checkoutNode();
  await restartWith(node, [...entry, ...process.argv.slice(2)]);
}
