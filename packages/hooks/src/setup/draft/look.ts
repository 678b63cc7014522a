// A look around the project, for what its draft should name.
import { type Dirent, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { trackedFiles } from "../../shell/git.ts";
import { type Ecosystem, ecosystems } from "./known.ts";

const DEPTH = 4;
const LARGEST_KEY = 65_536;
const notOwn = /^(\.git|node_modules|\.?venv|\.tox|site-packages|target|vendor|dist|build)$/;
const secretFolder = /^\.?(secrets?|credentials)$/i;
const privateFolder = /^\.?(private|confidential|personal)$/i;
const mayHoldKey =
  /\.(pem|key)$|^id_\w+$|^\.(npmrc|yarnrc\.yml)$|(credentials|service.?account|secret).*\.json$/i;
const key =
  /PRIVATE KEY-----|(_authToken|_password|npmAuthToken)\s*[=:]\s*"?[^\s"$]|"client_secret"/;

/** Paths are relative to the project. */
export interface Findings {
  readonly ecosystems: readonly Ecosystem[];
  readonly secretFiles: readonly string[];
  readonly secretFolders: readonly string[];
  readonly privateFolders: readonly string[];
  /** Those that its scripts name. */
  readonly ports: readonly number[];
}

function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    // What the user cannot read, the agent cannot either.
    return undefined;
  }
}

function entriesOf(project: string, folder = "", depth = 1): { path: string; entry: Dirent }[] {
  const entries = orNothing(() => readdirSync(join(project, folder), { withFileTypes: true }));
  return (entries ?? []).flatMap((entry) => {
    const path = folder + entry.name;
    const goesOn = entry.isDirectory() && depth < DEPTH && !notOwn.test(entry.name);
    return [{ path, entry }, ...(goesOn ? entriesOf(project, `${path}/`, depth + 1) : [])];
  });
}

export function lookAt(project: string): Findings {
  const [all, tracked] = [entriesOf(project), trackedFiles(project)];
  const files = all.filter(({ entry }) => entry.isFile());
  const textOf = (path: string) =>
    orNothing(() =>
      statSync(join(project, path)).size > LARGEST_KEY
        ? ""
        : readFileSync(join(project, path), "latin1"),
    ) ?? "";
  // Further down, a tracked folder of such a name is code, and a tracked key is a test's.
  const isMeant = (path: string) =>
    !path.includes("/") || !tracked.some((file) => `${file}/`.startsWith(`${path}/`));
  const folders = (name: RegExp) =>
    all
      .filter(({ entry }) => !entry.isFile() && name.test(entry.name))
      .map(({ path }) => path)
      .filter(isMeant);
  const scripts = files.filter(({ entry }) => entry.name === "package.json");
  const ports = scripts.flatMap(({ path }) => [
    ...textOf(path).matchAll(/(?:--port[ =]|PORT=)(\d{4})\b/g),
  ]);
  return {
    ecosystems: ecosystems.filter(({ marks }) =>
      files.some(({ entry }) => marks.includes(entry.name)),
    ),
    secretFiles: files
      .filter(({ path, entry }) => mayHoldKey.test(entry.name) && key.test(textOf(path)))
      .map(({ path }) => path)
      .filter(isMeant),
    secretFolders: folders(secretFolder),
    privateFolders: folders(privateFolder),
    ports: ports.map(([, port]) => Number(port)),
  };
}
