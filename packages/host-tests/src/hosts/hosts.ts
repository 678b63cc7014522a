import { claudeCode } from "./claude-code.ts";
import { codex } from "./codex.ts";
import type { Host } from "./host.ts";

export const hosts: readonly Host[] = [claudeCode, codex];
