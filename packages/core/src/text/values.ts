export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isList(value: unknown): value is readonly unknown[] {
  return Array.isArray(value);
}

/** One value, a list or nothing, as a list. */
export function listOf<T>(value: T | readonly T[] | null | undefined): readonly T[] {
  if (value === undefined || value === null) return [];
  return isList(value) ? value : [value];
}

/** `list.flatMap`, which V8 does not inline. On short lists this is several times as fast. */
export function flatMap<T, U>(list: readonly T[], each: (item: T) => readonly U[]): U[] {
  const all: U[] = [];
  for (const item of list) for (const one of each(item)) all.push(one);
  return all;
}

/** The object or array that `text` is the JSON of, if it is. */
export function parseStructure(text: string): object | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    return JSON.parse(text) as object;
  } catch {
    return undefined;
  }
}

/** Whether parsed data has more levels than `most`. It does not recurse, so any depth is safe. */
export function nestsDeeperThan(most: number, value: unknown): boolean {
  const isNest = (one: unknown) => typeof one === "object" && one !== null;
  let level = [value].filter(isNest);
  for (let depth = 0; depth < most && level.length > 0; depth++)
    level = level.flatMap((nest): unknown[] => Object.values(nest)).filter(isNest);
  return level.length > 0;
}

/** The value under `key`, made and kept at first use. */
export function memo<K, V>(
  map: { get(key: K): V | undefined; set(key: K, value: V): unknown },
  key: K,
  make: () => V,
): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = make()));
  return value;
}

/** Like {@link memo}, but forgets the oldest entry once there are `size`. */
export function boundedMemo<K, V>(map: Map<K, V>, size: number, key: K, make: () => V): V {
  if (map.size >= size && !map.has(key)) map.delete(map.keys().next().value as K);
  return memo(map, key, make);
}
