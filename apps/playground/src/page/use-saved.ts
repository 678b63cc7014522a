import { useState } from "react";
import * as v from "valibot";

function load<T>(key: string, schema: v.GenericSchema<unknown, T>): T | undefined {
  try {
    return v.parse(schema, JSON.parse(localStorage.getItem(key) ?? ""));
  } catch {
    return undefined;
  }
}

/** State that outlives a reload. Whatever is stored and does not fit `schema` is ignored. */
export function useSaved<T>(name: string, schema: v.GenericSchema<unknown, T>) {
  const key = `chaincaps-playground.${name}`;
  const [value, setValue] = useState(() => load(key, schema));
  function save(next: T): void {
    setValue(next);
    try {
      localStorage.setItem(key, JSON.stringify(next));
    } catch {
      // The browser keeps nothing for this page, so the setting lasts until it is reloaded.
    }
  }
  return [value, save] as const;
}
