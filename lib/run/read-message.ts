import type { Mode } from "./run-state";

export type Intent =
  | { type: "request"; mode: Mode; goal: string }
  /** The user approves the plan that is waiting. */
  | { type: "approve" }
  | { type: "research"; query: string };

const CONFIRMATIONS = new Set(["ok", "ок", "apply", "yes", "go", "да", "применяй", "применить", "делай", "вперед"]);
const CREATING_WORDS = new Set(["create", "создай", "сгенерируй"]);

/** Letter case and closing punctuation don't count, and Russian is often typed with е for ё. */
function plainWord(text: string): string {
  const characters = [...text.normalize("NFC").toLowerCase().replaceAll("ё", "е")];
  return characters.slice(0, characters.findLastIndex((character) => !/[\p{P}\s]/u.test(character)) + 1).join("");
}

export function isConfirmation(message: string): boolean {
  return CONFIRMATIONS.has(plainWord(message.trim()));
}

/** What a message asks for. The first rule that fits wins. */
export function readMessage(message: string, planIsWaiting: boolean): Intent {
  const text = message.trim();
  const prefix = /^(plan|apply|online):/i.exec(text);
  if (prefix) {
    const word = prefix[1]?.toLowerCase();
    const goal = text.slice(prefix[0].length).trim();
    if (word === "online") return { type: "research", query: goal };
    if (word === "apply" && goal === "" && planIsWaiting) return { type: "approve" };
    return { type: "request", mode: word === "apply" ? "apply" : "plan", goal };
  }
  if (planIsWaiting && isConfirmation(text)) return { type: "approve" };
  const [firstWord = ""] = text.split(/\s/, 1);
  return { type: "request", mode: CREATING_WORDS.has(plainWord(firstWord)) ? "apply" : "plan", goal: text };
}
