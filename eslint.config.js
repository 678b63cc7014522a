import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import tseslint from "typescript-eslint";
import { importRules } from "./scripts/import-rules.mjs";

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
  hooks: ["core", "mcp"],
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

// Inside the core, a folder imports only from those before it.
const coreOrder = [
  "text",
  "scope",
  "budget",
  "kernel",
  "names",
  "template",
  "policy",
  "api",
  "plan",
  "schemas",
  "store",
  "records",
  "sealed",
  "storage",
  "confine",
  "isolation",
  "history",
  "retention",
  "encryption",
  "pins",
  "approvals",
  "hints",
  "shell",
  "kit",
];

const forbid = (message, ...selectors) => selectors.map((selector) => ({ selector, message }));

const structure = [
  {
    files: ["packages/*/src/**/*.ts"],
    ignores: tests,
    plugins: { imports: { rules: importRules } },
    rules: { "imports/no-cycle": "error" },
  },
  {
    files: ["packages/core/src/**/*.ts"],
    ignores: tests,
    rules: { "imports/folder-order": ["error", ...coreOrder] },
  },
  {
    files: ["packages/core/src/{kernel,budget,scope,text}/**/*.ts"],
    ignores: tests,
    rules: {
      "no-restricted-syntax": [
        "error",
        ...forbid(
          "The kernel and all that it imports are pure: no waiting, I/O, clock or randomness.",
          ":function[async=true]",
          "AwaitExpression",
          "ImportExpression",
          "Identifier[name=/^(Promise|Date|performance|crypto|random|process|globalThis|fetch|console|setTimeout)$/]",
          "ImportDeclaration[source.value=/files|random/]",
        ),
      ],
    },
  },
  {
    files: ["packages/{langchain,ai-sdk,mastra,mcp,reply}/src/**/*.ts"],
    ignores: [...tests, "**/internals.ts"],
    rules: {
      "no-restricted-syntax": [
        "error",
        ...forbid(
          "An integration tests no verdict or mode. Ask the kit.",
          "Identifier[name='verdict']",
          "MemberExpression[object.name='guard'][property.name='mode']",
          "MemberExpression[object.property.name='guard'][property.name='mode']",
        ),
        ...forbid(
          "A framework's private API is touched only in internals.ts.",
          "MemberExpression[computed=false] > Identifier.property[name=/^(_(?!meta$)|lc_kwargs$)/]",
          "Literal[value=/^__?[a-z]+[A-Z_]/]",
          "ImportDeclaration[source.value=/singletons/]",
        ),
      ],
    },
  },
];

export default defineConfig(
  { ignores: ["**/dist/", "**/.turbo/", "**/.examples/", ".stryker/", ".tools/"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ["**/*.{ts,tsx}"],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: {
      parserOptions: {
        project: ["tsconfig.json", "apps/*/src/page/tsconfig.json"],
        tsconfigRootDir: import.meta.dirname,
      },
    },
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
  structure,
);
