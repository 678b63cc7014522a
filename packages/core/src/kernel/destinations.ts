import { type Region, URL_HEAD } from "../scope/region.ts";
import { memo } from "../text/values.ts";

function keyOf(region: Region): string {
  if (region.kind !== "url") return region.text;
  return JSON.stringify([region.path[0], region.path.slice(URL_HEAD)]);
}

/** Single destinations, such as those that the user has named. */
export class Destinations {
  #byKey: Map<string, Region[]> | undefined;

  add(region: Region): void {
    memo((this.#byKey ??= new Map<string, Region[]>()), keyOf(region), () => []).push(region);
  }

  has(region: Region): boolean {
    return this.#byKey?.get(keyOf(region))?.some((one) => one.containsWithQuery(region)) ?? false;
  }

  ofKind(kind: string): Region[] {
    return [...(this.#byKey?.values() ?? [])].flat().filter((region) => region.kind === kind);
  }
}
