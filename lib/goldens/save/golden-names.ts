import { countBytes } from "../../protocol/unicode";
import { namesIn } from "../../system/list-folder";

const MAX_NAME_CHARS = 60;
/** File systems count bytes, and allow 255. */
const MAX_NAME_BYTES = 200;
const NUMBER = /^(\d{1,9})_/;

/** Words in any script, lower-cased and joined by `_`, as many as fit. Empty if the text has none. */
export function nameOfText(text: string): string {
  const words =
    text
      .slice(0, 1000)
      .normalize("NFC")
      .toLowerCase()
      .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}-]*/gu) ?? [];
  const fits = (name: string): boolean => [...name].length <= MAX_NAME_CHARS && countBytes(name) <= MAX_NAME_BYTES;
  // Some scripts put no spaces between words, so even the first may be too long.
  let name = [...(words[0] ?? "")].slice(0, MAX_NAME_BYTES / 4).join("");
  for (const word of words.slice(1)) {
    if (!fits(`${name}_${word}`)) break;
    name += `_${word}`;
  }
  return name;
}

/** `NNN_name.json`, with the number after the highest in the folder. */
export function nextFileName(folder: string, name: string): string {
  const highest = namesIn(folder).reduce((most, file) => Math.max(most, Number(NUMBER.exec(file)?.[1] ?? 0)), 0);
  return `${String(highest + 1).padStart(3, "0")}_${name}.json`;
}

/** The file's name with another name after its number. */
export function renamedFileName(fileName: string, name: string): string {
  return `${NUMBER.exec(fileName)?.[0] ?? ""}${name}.json`;
}
