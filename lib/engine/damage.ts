import { type Change, finalPathOf, newTextOf, oldEntryOf } from "./change";
import type { Snapshots } from "./snapshot";
import { viewOf } from "./text/file-text";
import { surplusOf } from "./text/similarity";

/** What each kind of damage means. */
export const DAMAGE_KINDS = {
  syntax: "The file parsed before the change, or is new, and does not parse after it.",
  duplicate: "The change adds a second definition of a name to one scope.",
  undefined: "The change leaves a name that nothing in the file defines or imports.",
  garbled: "The change writes U+FFFD, the mark of a character lost in decoding, over real text.",
  ambiguous: "The text matched in several places, and the agent took one of them without a word.",
  unchecked: "The file is too large to judge, or its parser failed, so the change may have broken it unnoticed.",
} as const;

export type DamageKind = keyof typeof DAMAGE_KINDS;

/** Harm done by a change that did apply. `line` counts from 1, in the file as the change leaves it. */
export interface Damage {
  kind: DamageKind;
  path: string;
  line: number;
  message: string;
}

/**
 * Judges a file's final text; `before` is null for a new file, and `oldPath` is where a moved one was. It needs
 * parsers, so the engine is handed one.
 */
export type DamageFinder = (path: string, before: string | null, after: string, oldPath?: string) => Damage[];

/** What stops a write that nobody has looked at. The other kinds may be meant, so only `strict` stops for those. */
export function refusedDamage(damage: Damage[], { strict = false }: { strict?: boolean } = {}): Damage[] {
  return strict ? damage : syntaxBreaks(damage);
}

export function syntaxBreaks(damage: Damage[]): Damage[] {
  return damage.filter(({ kind }) => kind === "syntax");
}

/** An agent whose shell misread a file writes back what it saw. It needs no parser, and works on part of a file too. */
export function findGarbled(path: string, before: string | null, after: string): Damage[] {
  if (before === null || !after.includes("\uFFFD")) return [];
  const lettersIn = (text: string): string[] => text.match(/[^\0-\x7F\uFEFF]/gu) ?? [];
  const [oldLetters, newLetters] = [lettersIn(before), lettersIn(after)];
  const fewer = new Set(surplusOf(oldLetters, newLetters));
  const lost = oldLetters.find((letter) => fewer.has(letter));
  if (lost === undefined || !surplusOf(newLetters, oldLetters).includes("\uFFFD")) return [];
  const [oldLines, lines] = [new Set(viewOf(before).split("\n")), viewOf(after).split("\n")];
  const line = lines.findIndex((each) => each.includes("\uFFFD") && !oldLines.has(each)) + 1 || 1;
  const message = `${path} now has U+FFFD at line ${line}, where it had real text such as "${lost}".`;
  return [{ kind: "garbled", path, line, message }];
}

/** The same changes, each with a warning for the damage that it does, and all of that damage. */
export function markDamage(
  changes: Change[],
  snapshots: Snapshots,
  findDamage: DamageFinder,
): { changes: Change[]; damage: Damage[] } {
  const damage: Damage[] = [];
  const marked = changes.map((change) => {
    const entry = oldEntryOf(change, changes, snapshots);
    const before = entry?.type === "text" ? entry.text : null;
    // A file that only moves may still not parse under its new name.
    const text = newTextOf(change) ?? (change.op === "move" ? before : null);
    if (text === null) return change;
    const found = findDamage(finalPathOf(change), before, text, change.path);
    damage.push(...found);
    return { ...change, warnings: [...new Set([...change.warnings, ...found.map(({ message }) => message)])] };
  });
  return { changes: marked, damage };
}

/** Whether a failure is damage that stopped a change. Its lines are then those of the changed text. */
export function isDamageFailure({ code, cause }: { code: string; cause: string | null }): boolean {
  // `garbled` is also the cause of a miss.
  return code === "ERR_EDIT_SUSPICIOUS" && Object.hasOwn(DAMAGE_KINDS, cause ?? "");
}
