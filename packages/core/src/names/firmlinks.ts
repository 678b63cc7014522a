// On macOS, /Users and other top folders are also /System/Volumes/Data/Users. The disk shows no link.
import type { FileAccess } from "../files.ts";
import { foldCase } from "../scope/fold.ts";

const DATA_VOLUME = "system/volumes/data";

export function isDataVolume(folder: readonly string[]): boolean {
  return folder.length === 3 && foldCase(folder.join("/")) === DATA_VOLUME;
}

/** Whether a folder is one of those. Others on that volume, such as `home`, have no short name. */
export function isFirmlink(folder: readonly string[], files: FileAccess): boolean {
  const name = folder.length === 4 && isDataVolume(folder.slice(0, 3)) ? folder[3] : undefined;
  return name !== undefined && files.inspect(`/${name}`)?.type === "directory";
}
