import path from "node:path";
import * as z from "zod";
import { type Result, refuse, succeed } from "../protocol/result";
import { readStoredJson, storedFormat, writeStoredJson } from "../system/stored-json";
import { homeFolder } from "./home";

/** Things that the user saves under a name, in one file of the home folder. */
export interface NamedList<Item> {
  read(home: string): Result<Item[]>;
  /** Adds an item, or puts it in place of the one that was called `formerName`. */
  save(item: Item, formerName: string | null, home: string): Result<void>;
  remove(name: string, home?: string): Result<void>;
}

/** The list `<noun>s` in `<noun>s.json`. Names that differ only in letter case are one, and `builtIn` ones are taken. */
export function namedList<Item extends { name: string }>(
  noun: string,
  schema: () => z.ZodType<Item>,
  builtIn: Item[] = [],
): NamedList<Item> {
  const key = `${noun}s`;
  const format = storedFormat({ upgrades: [], schema: () => z.object({ [key]: z.array(schema()) }) });
  const read = (home: string): Result<Item[]> => {
    const file = readStoredJson(path.join(home, `${key}.json`), format);
    return file.ok ? succeed(file.value?.[key] ?? []) : file;
  };
  const replace = (item: Item | null, formerName: string | null, home: string): Result<void> => {
    const saved = read(home);
    if (!saved.ok) return saved;
    const items = saved.value.filter(({ name }) => name !== formerName);
    if (item && [...builtIn, ...items].some(({ name }) => name.toLowerCase() === item.name.toLowerCase())) {
      return refuse("ERR_BAD_SETTING", `A ${noun} is called "${item.name}" already. Choose another name.`);
    }
    const at = saved.value.findIndex(({ name }) => name === formerName);
    if (item) items.splice(at < 0 ? items.length : at, 0, item);
    return writeStoredJson(path.join(home, `${key}.json`), format, { [key]: items });
  };
  return { read, save: replace, remove: (name, home = homeFolder()) => replace(null, name, home) };
}
