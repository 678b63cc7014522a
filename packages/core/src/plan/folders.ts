import { andBeneath, showsFolder, touchesEntries } from "../names/directory.ts";
import { literalPrefix } from "../scope/glob.ts";
import type { Region } from "../scope/region.ts";
import { namesOf, type Place } from "../scope/target.ts";

import type { Rulebook } from "./rulebook.ts";

/** Whether one path names a folder: by the disk, or else by its spelling or the rules beneath it. */
export function isFolder({ region, found, written }: Place, rules: Rulebook): boolean {
  if (region.kind !== "file" || !region.isSingle) return false;
  if (found !== undefined) return found === "directory";
  return /[\\/]$/.test(written) || rules.hasRuleBeneath(region);
}

function isTree({ region, found }: Place): boolean {
  return region.kind === "file" && found !== "file" && region.path.at(-1) === null;
}

/** Whether what a read brings, put at `root` or in it under its own name, touches an exception. */
function arrives(
  taken: Region,
  read: Place,
  root: Region,
  { files }: Rulebook,
  into: boolean,
): boolean {
  const name = literalPrefix(read.region.path).slice(-1);
  const places = into ? [root.path, [...root.path, ...name]] : [root.path];
  return places.some((place) => {
    if (!isTree(read)) return taken.touches(root.withPath(place));
    if (files && read.found === "directory") return touchesEntries(taken, read, place, files);
    return taken.touches(root.withPath([...place, null]));
  });
}

/**
 * A write to one path. It needs all beneath that path if a folder is put there. Exceptions are
 * tested against what is there and what arrives, so that one for any folder does not bar every move.
 */
export function pathWrite(write: Place, reads: readonly Place[], rules: Rulebook): Place {
  const { files } = rules;
  const { found } = write;
  const brought = found === "file" ? [] : reads.filter(({ region }) => region.kind === "file");
  const touches = (taken: Region) =>
    namesOf(write).some(
      (root) =>
        taken.touches(root) ||
        (found === undefined && showsFolder(taken, root)) ||
        (found === "directory" &&
          files !== undefined &&
          touchesEntries(taken, write, root.path, files)) ||
        brought.some((read) => arrives(taken, read, root, rules, found === "directory")),
    );
  return { ...(brought.some(isTree) ? andBeneath(write) : write), touches };
}
