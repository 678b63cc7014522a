import { Buffer } from "node:buffer";
import {
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { ChainCapsError } from "@chaincaps/core";
import { decodeText, readWhole } from "@chaincaps/core/engine";
import { ConfigDocument } from "./config-document.ts";
import { parseSyntax } from "./syntax.ts";

const utf16 = (text: string) => Buffer.from(text, "utf16le");
const encoders = [
  (text: string) => Buffer.from(text),
  utf16,
  (text: string) => utf16(text).swap16(),
].flatMap((encode) => [encode, (text: string) => encode(`\uFEFF${text}`)]);

/** Opens a config. `save` writes it back in its own encoding, and gives the path of the backup. */
export function openConfig(path: string) {
  if (statSync(path).isDirectory()) {
    throw new ChainCapsError(
      "invalid-input",
      `${path} is a directory. Give the config file itself.`,
    );
  }
  const bytes = readWhole(path);
  const original = decodeText(bytes);
  const document = new ConfigDocument(original, path);

  function save(text: string): string {
    // What a host could not read is never written.
    parseSyntax(text, document.format, path);
    const encode = encoders.find((candidate) => candidate(original).equals(bytes));
    if (!encode) throw new ChainCapsError("invalid-input", `${path} is not in UTF-8 or UTF-16.`);
    let backup = `${path}.chaincaps-backup`;
    for (let number = 2; existsSync(backup); number++)
      backup = `${path}.chaincaps-backup-${number}`;
    copyFileSync(path, backup, constants.COPYFILE_EXCL);

    replaceFile(path, encode(text));
    return backup;
  }
  return { document, original, save };
}

/** A host that reads at this moment sees the old file or the new one, and a link stays a link. */
export function replaceFile(path: string, content: string | Uint8Array): void {
  const target = realpathSync(path);
  const draft = `${target}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, content, { mode: 0o600, flag: "wx" });
    chmodSync(draft, statSync(target).mode);
    renameSync(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
}
