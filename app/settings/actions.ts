"use server";

import os from "node:os";
import { revalidatePath } from "next/cache";
import * as z from "zod";
import { currentSettings, shownWorkspace, switchWorkspace } from "@/app/server/current";
import { type Result, refuse, succeed } from "@/lib/protocol/result";
import { applyMemoryPatch, type Memory } from "@/lib/research/memory";
import { deleteNote, type NoteEdit, updateNote } from "@/lib/research/notes";
import { pruneWorkspace, type WithSessions } from "@/lib/session/store/prune-sessions";
import { MODELS, saveNamedModel, type TypedModel } from "@/lib/settings/named-models";
import { type NamedPrompt, PROMPTS, savePrompt } from "@/lib/settings/named-prompts";
import { type SettingName, variableOf } from "@/lib/settings/setting-table";
import { type SettingsPatch, saveSettings } from "@/lib/settings/settings";
import type { Pruned } from "@/lib/traces/prune";
import { chooseCheck } from "@/lib/workspace/check/check-choice";
import type { Workspace } from "@/lib/workspace/workspace";
import { FORMS } from "./field-labels";

const noteEditSchema = z
  .object({ topic: z.string(), tags: z.array(z.string()), content_md: z.string(), pinned: z.boolean() })
  .partial();

export async function openFolder(typed: string): Promise<Result<void>> {
  // File managers copy a path in quotes, and no shell is here to expand `~`.
  const unquoted = typed.trim().replace(/^(["'])(.*)\1$/, "$2");
  const folder = unquoted.replace(/^~(?=$|[/\\])/, () => os.homedir());
  if (folder === "") return refuse("ERR_BAD_INPUT", "Enter the folder's path.");
  const opened = await switchWorkspace(folder);
  return refreshed(opened.ok ? succeed(undefined) : opened);
}

/** The check command belongs to the workspace; every other setting is the user's own. */
export async function saveTypedSettings(workspaceId: string, typed: SettingsPatch): Promise<Result<void>> {
  const { check_command, ...patch } = typed;
  if (check_command === undefined) return refreshed(saveNamingFields(patch));
  return change(workspaceId, (workspace) => {
    const saved = saveNamingFields(patch);
    return saved.ok ? chooseCheck(workspace, String(check_command)) : saved;
  });
}

export async function keepModel(typed: TypedModel, formerName: string | null): Promise<Result<void>> {
  return refreshed(saveNamedModel(typed, formerName));
}

export async function keepPrompt({ name, text }: NamedPrompt, formerName: string | null): Promise<Result<void>> {
  return refreshed(savePrompt({ name: String(name), text: String(text) }, formerName));
}

export async function removeNamed(kind: "model" | "prompt", name: string): Promise<Result<void>> {
  return refreshed((kind === "model" ? MODELS : PROMPTS).remove(name));
}

export async function editNote(workspaceId: string, id: string, edit: NoteEdit): Promise<Result<void>> {
  const settings = currentSettings();
  if (!settings.ok) return settings;
  const parsed = noteEditSchema.safeParse(edit).data;
  if (!parsed) return refuse("ERR_BAD_INPUT", "That is no change to a note.");
  return change(workspaceId, (workspace) => updateNote(workspace, settings.value, id, parsed));
}

export async function removeNote(workspaceId: string, id: string): Promise<Result<void>> {
  return change(workspaceId, (workspace) => deleteNote(workspace, id));
}

export async function saveMemory(workspaceId: string, project: Memory): Promise<Result<void>> {
  return change(workspaceId, (workspace) => applyMemoryPatch(workspace, { project }));
}

export async function findPrunable(workspaceId: string, days: number): Promise<Result<WithSessions<Pruned>>> {
  const workspace = shownWorkspace(workspaceId);
  return workspace.ok ? pruneWorkspace(workspace.value, days, true) : workspace;
}

export async function pruneNow(workspaceId: string, days: number): Promise<Result<WithSessions<Pruned>>> {
  return change(workspaceId, (workspace) => pruneWorkspace(workspace, days));
}

/** A bad value is refused under its variable's name, which the page does not show. */
function saveNamingFields(patch: SettingsPatch): Result<void> {
  const saved = saveSettings(patch);
  if (saved.ok) return saved;
  const labels = Object.values(FORMS).flatMap(Object.entries);
  const [name, label] = labels.find(([each]) => saved.message.startsWith(`${variableOf(each as SettingName)} `)) ?? [];
  return name ? refuse(saved.code, saved.message.replace(/\w+/, `“${label}”`)) : saved;
}

async function change<T>(
  workspaceId: string,
  write: (workspace: Workspace) => Result<T> | Promise<Result<T>>,
): Promise<Result<T>> {
  const workspace = shownWorkspace(workspaceId);
  return workspace.ok ? refreshed(await write(workspace.value)) : workspace;
}

/** The top bar shows the folder and the model, so the layout is drawn again too. */
function refreshed<T>(result: Result<T>): Result<T> {
  if (result.ok) revalidatePath("/", "layout");
  return result;
}
