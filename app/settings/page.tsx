import type { Metadata } from "next";
import { Fragment, type ReactNode, Suspense } from "react";
import { Callout } from "@/app/components/ui/callout";
import { Page, PageHeader } from "@/app/components/ui/page-layout";
import { Panel } from "@/app/components/ui/panel";
import { Spinner } from "@/app/components/ui/progress";
import { currentWorkspace } from "@/app/server/current";
import { readMemory } from "@/lib/research/memory";
import { listNamedModels } from "@/lib/settings/named-models";
import { listPrompts } from "@/lib/settings/named-prompts";
import type { SettingName } from "@/lib/settings/setting-table";
import { describeSettings, type SettingView } from "@/lib/settings/settings";
import { chosenCheck, suggestChecks } from "@/lib/workspace/check/check-choice";
import type { Workspace } from "@/lib/workspace/workspace";
import { CheckForm } from "./check-form";
import { DiskFigures } from "./disk-figures";
import { FolderForm } from "./folder-form";
import { MemoryForm } from "./memory-form";
import { ModelForm } from "./model-form";
import { NamedModels } from "./named/named-models";
import { NamedPrompts } from "./named/named-prompts";
import { NotesList } from "./notes-list";
import { PruneForm } from "./prune-form";
import { RefusalCallout } from "./save-form";
import { SettingsForm } from "./settings-form";
import type { SettingsProps } from "./use-edited-settings";

export const metadata: Metadata = { title: "Settings" };

/** By the id that other pages link to: a title, and what the section is for. */
const SECTIONS = {
  workspace: ["Workspace", "The folder that sessions read and write."],
  model: ["Model", "Until a server and a model are set, sessions work by copy and paste."],
  "named-models": ["Named models", "More models for experiments to ask, each with its own server and key."],
  prompts: ["Prompts", "The rules that a model is given. Try a new wording in an experiment before you use it."],
  edits: ["Edits", "How changes are asked for and written."],
  context: ["Context", "How much of the workspace goes into a prompt."],
  check: ["Check", "Runs after each write. If it fails, the change is rolled back."],
  research: ["Research", "Turn it on and enter a key. Tavily is sent the query and nothing else."],
  notes: ["Notes", "Kept answers. Those that share words with a request go into its prompt."],
  memory: ["Memory", "Facts for every prompt, kept in .papa-yu/project.json. None of its commands is ever run."],
  storage: ["Storage", "What is kept for this workspace."],
} as const;

type SectionId = keyof typeof SECTIONS;

export default function SettingsPage(): ReactNode {
  const workspace = currentWorkspace();
  const described = describeSettings();
  const contents = sectionContents(workspace, described.ok ? described.value : null);
  const ids = (Object.keys(SECTIONS) as SectionId[]).filter((id) => contents[id]);
  return (
    <Page>
      <div className="mx-auto flex w-full max-w-6xl items-start gap-5">
        <nav aria-label="Sections" className="sticky top-15 flex w-30 shrink-0 flex-col gap-0.5">
          {ids.map((id) => (
            <a key={id} href={`#${id}`} className="rounded-md px-2 py-1 text-muted hover:bg-subtle hover:text-ink">
              {SECTIONS[id][0]}
            </a>
          ))}
        </nav>
        <div className="flex min-w-0 flex-1 flex-col gap-4">
          <PageHeader
            title="Settings"
            description="Keys and preferences are saved outside the workspace. A PAPAYU_ variable wins over this page."
          />
          {/* What was typed for one folder must not be saved to the next. */}
          <Fragment key={workspace.id}>
            {ids.map((id) => (
              <Panel
                key={id}
                id={id}
                aria-label={SECTIONS[id][0]}
                title={SECTIONS[id][0]}
                description={SECTIONS[id][1]}
                className="scroll-mt-15 target:border-accent"
              >
                <div className="divide-y *:py-3 *:first:pt-0 *:last:pb-0">{contents[id]}</div>
              </Panel>
            ))}
          </Fragment>
        </div>
      </div>
    </Page>
  );
}

/** `all` is null while the settings file can't be read. The layout says why, and the workspace's own parts remain. */
function sectionContents(
  workspace: Workspace,
  all: Record<SettingName, SettingView> | null,
): Record<SectionId, ReactNode> {
  const workspaceId = workspace.id;
  const pick = (...names: SettingName[]): SettingsProps => ({
    workspaceId,
    views: all ? names.map((name) => all[name]) : [],
  });
  const form = (label: string, ...names: SettingName[]): ReactNode =>
    all && names.length > 0 && <SettingsForm label={label} {...pick(...names)} />;
  // These are meant for the environment, and matter here only once they are set.
  const ifSet = (name: SettingName): SettingName[] => (all?.[name].source === "default" ? [] : [name]);
  const memory = readMemory(workspace);
  const [models, prompts] = [listNamedModels(), listPrompts()];

  return {
    workspace: (
      <>
        <FolderForm root={workspace.root} />
        {form("Access", ...ifSet("allowed_hosts"))}
      </>
    ),
    model: all && (
      <ModelForm
        {...pick(
          "llm_api_url",
          "llm_api",
          "llm_api_key",
          "llm_model",
          "llm_effort",
          "llm_temperature",
          "llm_max_tokens",
          "llm_timeout_sec",
          "llm_strict_json",
        )}
      />
    ),
    "named-models": models.ok ? <NamedModels models={models.value} /> : <RefusalCallout result={models} />,
    prompts:
      all &&
      (prompts.ok ? <NamedPrompts prompts={prompts.value} chosen={all.prompt} /> : <RefusalCallout result={prompts} />),
    edits: form(
      "Edits",
      "protocol_default",
      ...ifSet("protocol_version"),
      "normalize_eol",
      "local_repair",
      "protocol_fallback_to_v1",
    ),
    context: form(
      "Context",
      "context_auto_files",
      "context_max_files",
      "context_max_file_chars",
      "context_max_total_chars",
      "context_max_rounds",
    ),
    check: all && (
      <CheckForm
        workspaceId={workspaceId}
        views={[checkView(workspace, all.check_command), all.check_timeout_sec]}
        suggestions={all.check_command.source === "environment" ? [] : suggestChecks(workspace)}
      />
    ),
    research: all && (
      <div className="space-y-3">
        {all.online_research.value === true && !all.tavily_api_key.is_set && (
          <Callout tone="warning">
            Research is on but has no key, so no search is made. Enter a Tavily key below.
          </Callout>
        )}
        {form(
          "Research",
          "online_research",
          "tavily_api_key",
          "online_auto_use_as_context",
          "online_model",
          "online_max_sources",
          "online_timeout_sec",
          "online_context_max_chars",
          ...ifSet("tavily_api_url"),
        )}
      </div>
    ),
    notes: (
      <>
        <div>
          <NotesList workspace={workspace} />
        </div>
        {form(
          "Limits of notes",
          "notes_max_items",
          "notes_max_chars_per_note",
          "notes_max_total_chars",
          "notes_ttl_days",
        )}
      </>
    ),
    memory: (
      <>
        <div>
          {memory.ok ? (
            <MemoryForm workspaceId={workspaceId} memory={memory.value} />
          ) : (
            <RefusalCallout result={memory} />
          )}
        </div>
        {form("Memory updates", "memory_autopatch")}
      </>
    ),
    storage: (
      <>
        <div className="space-y-3">
          <Suspense fallback={<Spinner label="Measuring disk use" />}>
            <DiskFigures workspace={workspace} />
          </Suspense>
          <PruneForm workspaceId={workspaceId} />
        </div>
        {form("Traces", "trace", "trace_raw", "labels")}
      </>
    ),
  };
}

/** The check as a setting, though it is saved for this workspace alone. */
function checkView(workspace: Workspace, view: SettingView): SettingView {
  if (view.source === "environment") return view;
  const value = chosenCheck(workspace, { check_command: null });
  return { ...view, value, description: "A shell command, run in this workspace and saved for it alone." };
}
