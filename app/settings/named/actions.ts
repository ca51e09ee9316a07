"use server";

import { revalidatePath } from "next/cache";
import * as z from "zod";
import { type Result, refuse } from "@/lib/protocol/result";
import { MODELS, saveNamedModel, type TypedModel } from "@/lib/settings/named-models";
import { type NamedPrompt, PROMPTS, savePrompt } from "@/lib/settings/named-prompts";
import { saveSettings } from "@/lib/settings/settings";

const text = z.string();
const prices = { input_price: text, output_price: text };
const optional = z
  .object({ key: text, cache_read_price: text, cache_write_price: text, temperature: text, effort: text })
  .partial();
const modelSchema = optional.extend({ name: text, url: text, api: text, model: text, ...prices });
const promptSchema = z.object({ name: text, text });
const MALFORMED = refuse("ERR_BAD_INPUT", "The form is not as this page sent it. Reload the page.");

export async function keepModel(typed: TypedModel, formerName: string | null): Promise<Result<void>> {
  const model = modelSchema.safeParse(typed).data;
  return model ? redrawn(saveNamedModel(model, formerName)) : MALFORMED;
}

export async function dropModel(name: string): Promise<Result<void>> {
  return redrawn(MODELS.remove(name));
}

export async function keepPrompt(typed: NamedPrompt, formerName: string | null): Promise<Result<void>> {
  const prompt = promptSchema.safeParse(typed).data;
  return prompt ? redrawn(savePrompt(prompt, formerName)) : MALFORMED;
}

export async function dropPrompt(name: string): Promise<Result<void>> {
  return redrawn(PROMPTS.remove(name));
}

export async function choosePrompt(name: string): Promise<Result<void>> {
  return redrawn(saveSettings({ prompt: name }));
}

function redrawn(result: Result<void>): Result<void> {
  if (result.ok) revalidatePath("/settings");
  return result;
}
