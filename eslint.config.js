import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import tseslint from "typescript-eslint";

const tests = ["**/*.test.{ts,tsx}", "**/*.test-helpers.ts"];

// Imports point toward the core: each published package lists the workspaces it may use.
const mayImport = {
  core: [],
  packs: ["core"],
  reply: ["core"],
  audit: ["core"],
  report: ["core", "audit"],
  "store-sqlite": ["core"],
  "store-redis": ["core"],
  "store-postgres": ["core"],
  analysis: ["core", "packs"],
  mcp: ["core"],
  langchain: ["core", "reply"],
  "ai-sdk": ["core", "reply"],
  mastra: ["core", "reply"],
};

const layers = Object.entries(mayImport).map(([name, allowed]) => ({
  files: [`packages/${name}/src/**/*.ts`],
  ignores: tests,
  rules: {
    "no-restricted-imports": [
      "error",
      {
        patterns: [
          {
            regex: `^@chaincaps/(?!(${[name, ...allowed].join("|")})(/|$))`,
            message: "Imports point toward the core, never out of it.",
          },
          { regex: "^(\\.\\./)+[^./][^/]*/src/", message: "Import a workspace by its name." },
          ...(name === "core" ? [{ regex: "^node:", message: "The core uses web APIs." }] : []),
        ],
      },
    ],
  },
}));

export default defineConfig(
  { ignores: ["**/dist/", "**/.turbo/", "**/.examples/", ".tools/"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ["**/*.{ts,tsx}"],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": "off",
      "@typescript-eslint/no-unused-vars": [
        "error",
        { argsIgnorePattern: "^_", ignoreRestSiblings: true },
      ],
    },
  },
  { files: [...tests, "**/vite*.ts"], extends: [tseslint.configs.disableTypeChecked] },
  layers,
);
