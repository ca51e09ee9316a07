import * as z from "zod";
import { type Result, refuse, succeed } from "../protocol/result";
import { sha256 } from "../protocol/sha256";
import { DEFAULT_RULES } from "../run/prompts/rules";
import type { PromptMark } from "../run/run-state";
import { homeFolder } from "./home";
import { namedList } from "./named-list";
import { NAME } from "./setting-table";

/** The rules of a system prompt, under a name. */
export interface NamedPrompt {
  name: string;
  text: string;
}

export const DEFAULT_PROMPT: NamedPrompt = { name: "default", text: DEFAULT_RULES };
const MAX_PROMPT_CHARS = 100_000;

export const PROMPTS = namedList("prompt", () => z.object({ name: z.string(), text: z.string() }), [DEFAULT_PROMPT]);

/** The built-in prompt, and then the saved ones. */
export function listPrompts(home: string = homeFolder()): Result<NamedPrompt[]> {
  const saved = PROMPTS.read(home);
  return saved.ok ? succeed([DEFAULT_PROMPT, ...saved.value]) : saved;
}

export function promptNamed(name: string, home: string): Result<NamedPrompt> {
  if (name === DEFAULT_PROMPT.name) return succeed(DEFAULT_PROMPT);
  const prompts = listPrompts(home);
  if (!prompts.ok) return prompts;
  const prompt = prompts.value.find((saved) => saved.name === name);
  if (prompt) return succeed(prompt);
  const names = prompts.value.map((saved) => saved.name).join(", ");
  return refuse("ERR_BAD_SETTING", `No prompt is saved as "${name}". Choose one of: ${names}.`);
}

/** A text that explains no action, such as one line of advice, is followed by the built-in rules, which do. */
export function rulesOf({ text }: NamedPrompt): string {
  return /\{\{actions\}\}|"kind"/.test(text) ? text : `${text}\n\n${DEFAULT_RULES}`;
}

/** How a trace names a prompt. The digest tells two wordings of one name apart. */
export function markOf(prompt: NamedPrompt): PromptMark {
  return { name: prompt.name, digest: sha256(rulesOf(prompt)).slice(0, 8) };
}

/** A text as a prompt's rules, or why it can't be one. */
export function checkPrompt(name: string, typed: string): Result<NamedPrompt> {
  const text = typed.replaceAll("\r\n", "\n").trim();
  if (text.includes("\0"))
    return refuse("ERR_BAD_INPUT", `The prompt "${name}" holds NUL characters. Save it as UTF-8.`);
  if (text !== "" && text.length <= MAX_PROMPT_CHARS) return succeed({ name, text });
  return refuse("ERR_BAD_INPUT", `The prompt "${name}" must have from 1 to ${MAX_PROMPT_CHARS} characters.`);
}

/** Adds a prompt, or changes the one that was called `formerName`. */
export function savePrompt(typed: NamedPrompt, formerName: string | null, home = homeFolder()): Result<void> {
  const name = NAME.parse(typed.name.trim());
  if (name === undefined) return refuse("ERR_BAD_SETTING", `The name must be ${NAME.expected}.`);
  const prompt = checkPrompt(name, typed.text);
  return prompt.ok ? PROMPTS.save(prompt.value, formerName, home) : prompt;
}
