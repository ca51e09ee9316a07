import { type Change, finalPathOf, newTextOf } from "./change";
import { type Snapshots, snapshotAt } from "./snapshot";

/** What each kind of damage means. */
export const DAMAGE_KINDS = {
  syntax: "The file parsed before the change, or is new, and does not parse after it.",
  duplicate: "The change adds a second definition of a name to one scope.",
  ambiguous: "The text matched in several places, and the agent took one of them without a word.",
  unchecked: "The file's parser is missing or failed, so the change may have broken it unnoticed.",
} as const;

export type DamageKind = keyof typeof DAMAGE_KINDS;

/** Harm done by a change that did apply. `line` counts from 1, in the file as the change leaves it. */
export interface Damage {
  kind: DamageKind;
  path: string;
  line: number;
  message: string;
}

/** Judges a file's final text; `before` is null for a new file. It needs parsers, so the engine is handed one. */
export type DamageFinder = (path: string, before: string | null, after: string) => Damage[];

/** The same changes, each with a warning for the damage that it does, and all of that damage. */
export function markDamage(
  changes: Change[],
  snapshots: Snapshots,
  findDamage: DamageFinder,
): { changes: Change[]; damage: Damage[] } {
  const damage: Damage[] = [];
  const marked = changes.map((change) => {
    const text = newTextOf(change);
    if (text === undefined) return change;
    const entry = snapshotAt(snapshots, change.path)?.entry;
    const found = findDamage(finalPathOf(change), entry?.type === "text" ? entry.text : null, text);
    damage.push(...found);
    return { ...change, warnings: [...new Set([...change.warnings, ...found.map(({ message }) => message)])] };
  });
  return { changes: marked, damage };
}

/** Whether a failure is damage that stopped a change. Its lines are then those of the changed text. */
export function isDamageFailure({ cause }: { cause: string | null }): boolean {
  return cause === "syntax" || cause === "duplicate";
}

/** Traces of a later release may carry kinds that are not in the table; those have no explanation. */
export function explainDamage(kind: string): string | null {
  return Object.hasOwn(DAMAGE_KINDS, kind) ? DAMAGE_KINDS[kind as DamageKind] : null;
}
