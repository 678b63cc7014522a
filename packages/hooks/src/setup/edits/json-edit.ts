import { ChainCapsError } from "@chaincaps/core";
import { type Edit, type Setting, splitBom } from "./edit.ts";
import { setHooks } from "./hook-entries.ts";
import { firstLaxLine, JsonDocument } from "./json-document.ts";

export interface Wanted {
  readonly events: readonly string[];
  readonly handler: object;
  readonly settings: readonly Setting[];
  /** Whether the host reads a file that starts with a byte-order mark. */
  readonly readsBom: boolean;
}

const keyOf = (one: Setting) => JSON.stringify([one.path, "item" in one && one.item]);

function isSet(document: JsonDocument, setting: Setting): boolean {
  return "item" in setting
    ? document.listAt(setting.path).includes(setting.item)
    : document.get(setting.path) === setting.value;
}

function add(document: JsonDocument, setting: Setting): Setting {
  if ("item" in setting) {
    document.append(setting.path, setting.item);
    return setting;
  }
  const was = document.get(setting.path);
  document.set(setting.path, setting.value);
  return { ...setting, was };
}

function takeBack(document: JsonDocument, setting: Setting): void {
  const { path } = setting;
  if ("item" in setting) document.remove([...path, document.listAt(path).indexOf(setting.item)]);
  else if (setting.was === undefined) document.remove(path);
  else document.set(path, setting.was);
}

/** Hooks in such a file would never run. Mending it would put the user's other settings into force. */
function requireReadable(text: string, file: string, { readsBom }: Wanted): void {
  const [bom, body] = splitBom(text);
  const line = firstLaxLine(body);
  const fault =
    line === undefined
      ? bom && !readsBom && `${file} starts with a byte-order mark`
      : `${file}:${line} has a comment, or follows a comma too many`;
  if (!fault) return;
  const message = `${fault}, so the host ignores the whole file. Remove that, and run this again.`;
  throw new ChainCapsError("invalid-input", message);
}

/** Without `wanted`, takes our entries out. */
export function jsonEdit(file: string, wanted?: Wanted): Edit {
  return (text, before) => {
    const document = new JsonDocument(text, file);
    if (wanted) requireReadable(document.text, file, wanted);
    const { events = [], settings = [] } = wanted ?? {};
    const keys = new Set(settings.map(keyOf));
    const owned: Setting[] = [];
    for (const setting of before.filter((one) => isSet(document, one))) {
      if (keys.has(keyOf(setting))) owned.push(setting);
      else takeBack(document, setting);
    }
    setHooks(document, events, wanted?.handler);
    for (const setting of settings)
      if (!isSet(document, setting)) owned.push(add(document, setting));
    return { text: document.text, owned };
  };
}
