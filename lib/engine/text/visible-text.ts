import type { Piece } from "./compare-texts";

/** Plain text, a sign that stands for white space, or a character's code point. */
export interface Glyphs {
  kind: "text" | "sign" | "code_point";
  text: string;
}

const SIGNS = new Map([
  [" ", "·"],
  ["\t", "→"],
  ["\n", "↵"],
]);

/** These take no room, look like a space, or reorder the text around them. */
const UNSEEN = /[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/u;

/** Up to this many letters outside ASCII are likelier a slip, such as Cyrillic "с" for "c", than another word. */
const MAX_LOOKALIKES = 2;

/** A piece with nothing hidden. Where it differs, its white space shows, and so does what only looks like ASCII. */
export function glyphsOf({ text, differs }: Piece): Glyphs[] {
  const characters = [...text];
  const isShort = characters.filter((character) => character > "\x7f").length <= MAX_LOOKALIKES;
  const glyphs: Glyphs[] = [];
  const add = (kind: Glyphs["kind"], added: string): void => {
    const last = glyphs.at(-1);
    if (last?.kind === kind && kind !== "code_point") last.text += added;
    else glyphs.push({ kind, text: added });
  };

  for (const character of characters) {
    const sign = SIGNS.get(character);
    if (sign) {
      if (differs || character === "\t") add("sign", sign);
      else if (character === " ") add("text", character);
    } else if (UNSEEN.test(character)) {
      add("code_point", codePointOf(character));
    } else {
      add("text", character);
      const mayMislead = character > "\x7f" && (isShort || !/[\p{L}\p{N}]/u.test(character));
      if (differs && mayMislead) add("code_point", codePointOf(character));
    }
  }
  return glyphs;
}

export function codePointOf(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}
