import { type Region, URL_HEAD } from "../scope/region.ts";
import { memo } from "../text/values.ts";

/** A URL that leaves its scheme open shares its key with every URL that it stands for. */
function keyOf(region: Region): string {
  if (region.kind !== "url") return region.text;
  return JSON.stringify([region.path[0], region.path.slice(URL_HEAD)]);
}

/** Single destinations, such as those that the user has named. */
export class Destinations {
  readonly #byKey = new Map<string, Region[]>();

  add(region: Region): void {
    memo(this.#byKey, keyOf(region), () => []).push(region);
  }

  has(region: Region): boolean {
    return this.#byKey.get(keyOf(region))?.some((one) => one.containsWithQuery(region)) ?? false;
  }

  all(): Region[] {
    return [...this.#byKey.values()].flat();
  }
}
