#!/usr/bin/env node
// The command of an install from git, in which the workspaces are bundled dependencies.
await import(new URL("bin/chaincaps.js", import.meta.resolve("@chaincaps/cli/package.json")).href);
