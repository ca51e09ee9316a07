import type { Metadata } from "next";
import { type ReactNode, Suspense } from "react";
import { formatBytes, plural } from "@/app/components/ui/format";
import { Callout, ProblemCallout, Spinner } from "@/app/components/ui/notices";
import { Page, PageHeader, Panel } from "@/app/components/ui/page-layout";
import { currentWorkspace } from "@/app/server/current";
import type { Result } from "@/lib/protocol/result";
import { readMemory } from "@/lib/research/memory";
import { daysLeft, type Note, readNotes } from "@/lib/research/notes";
import { listNamedModels } from "@/lib/settings/named-models";
import { listPrompts, type NamedPrompt } from "@/lib/settings/named-prompts";
import { describeSettings, type SettingView } from "@/lib/settings/settings";
import { diskUse } from "@/lib/traces/disk-use";
import { chosenCheck, suggestChecks } from "@/lib/workspace/check/check-choice";
import type { Workspace } from "@/lib/workspace/workspace";
import type { FORMS } from "./field-labels";
import { ModelForm } from "./model-form";
import { ModelItem } from "./named-models";
import { PromptItem } from "./named-prompts";
import { NoteItem } from "./note-item";
import { SettingsForm, type SettingsProps } from "./settings-form";
import { FolderForm, MemoryForm, PruneForm } from "./workspace-forms";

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
          {ids.map((id) => (
            <Panel
              // What was typed for one folder must not be saved to the next.
              key={`${workspace.id} ${id}`}
              id={id}
              aria-label={SECTIONS[id][0]}
              title={SECTIONS[id][0]}
              description={SECTIONS[id][1]}
              className="scroll-mt-15 target:border-accent"
            >
              <div className="divide-y *:py-3 *:first:pt-0 *:last:pb-0">{contents[id]}</div>
            </Panel>
          ))}
        </div>
      </div>
    </Page>
  );
}

/** `views` is null while the settings file can't be read. The layout says why, and the workspace's own parts remain. */
function sectionContents(workspace: Workspace, views: SettingsProps["views"] | null): Record<SectionId, ReactNode> {
  const workspaceId = workspace.id;
  const form = (name: keyof typeof FORMS): ReactNode =>
    views && <SettingsForm form={name} workspaceId={workspaceId} views={views} />;
  const shown = <Value,>(read: Result<Value>, draw: (value: Value) => ReactNode): ReactNode =>
    read.ok ? (
      draw(read.value)
    ) : (
      <div>
        <ProblemCallout problem={read} />
      </div>
    );

  return {
    workspace: (
      <>
        <FolderForm root={workspace.root} />
        {views?.allowed_hosts.source !== "default" && form("Access")}
      </>
    ),
    model: views && <ModelForm workspaceId={workspaceId} views={views} />,
    "named-models": shown(listNamedModels(), (models) =>
      [...models, null].map((model) => <ModelItem key={model?.name ?? ""} model={model} />),
    ),
    prompts: views && shown(listPrompts(), (prompts) => promptList(workspaceId, prompts, views.prompt)),
    edits: form("Edits"),
    context: form("Context"),
    check: views && checkForm(workspace, views),
    research: views && (
      <div className="space-y-3">
        {views.online_research.value === true && !views.tavily_api_key.is_set && (
          <Callout tone="warning">
            Research is on but has no key, so no search is made. Enter a Tavily key below.
          </Callout>
        )}
        {form("Research")}
      </div>
    ),
    notes: (
      <>
        {shown(readNotes(workspace), (notes) => noteList(workspaceId, notes))}
        {form("Limits of notes")}
      </>
    ),
    memory: (
      <>
        {shown(readMemory(workspace), (memory) => (
          <MemoryForm workspaceId={workspaceId} memory={memory} />
        ))}
        {form("Memory updates")}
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
        {form("Traces")}
      </>
    ),
  };
}

/** The check shows as a setting, though it is saved for this workspace alone. */
function checkForm(workspace: Workspace, views: SettingsProps["views"]): ReactNode {
  const isFixed = views.check_command.source === "environment";
  const check_command = { ...views.check_command, value: chosenCheck(workspace, { check_command: null }) };
  const own = isFixed ? { views } : { views: { ...views, check_command }, checks: suggestChecks(workspace) };
  return <SettingsForm form="Check" workspaceId={workspace.id} {...own} />;
}

function promptList(workspaceId: string, prompts: NamedPrompt[], chosen: SettingView): ReactNode {
  return (
    <>
      {!prompts.some(({ name }) => name === chosen.value) && (
        <div>
          <Callout tone="warning">
            Sessions are set to a prompt that is not saved, so they can't start. Choose one.
          </Callout>
        </div>
      )}
      {prompts.map((prompt) => (
        <PromptItem key={prompt.name} workspaceId={workspaceId} prompt={prompt} chosen={chosen} />
      ))}
    </>
  );
}

async function DiskFigures({ workspace }: { workspace: Workspace }): Promise<ReactNode> {
  const { traces, objects, undo, sessions, otherBytes } = await diskUse(workspace);
  const inside = workspace.dataFolder;
  const outside = workspace.stateFolder;
  const figures = [
    { name: "Traces", bytes: traces.bytes, detail: plural(traces.count, "file"), folder: inside },
    { name: "Snapshots and prompts", bytes: objects.bytes, detail: plural(objects.count, "object"), folder: inside },
    { name: "Undo history", bytes: undo.bytes, detail: plural(undo.count, "change"), folder: outside },
    { name: "Sessions", bytes: sessions.bytes, detail: plural(sessions.count, "session"), folder: outside },
    { name: "Indexes and the rest", bytes: otherBytes, detail: "not pruned", folder: outside },
  ];
  return (
    <dl className="grid grid-cols-5 gap-4">
      {figures.map(({ name, bytes, detail, folder }) => (
        <div key={name} title={`In ${folder}`}>
          <dt className="text-xs text-muted">{name}</dt>
          <dd className="text-base font-semibold tabular-nums">{formatBytes(bytes)}</dd>
          <dd className="text-xs text-muted">{detail}</dd>
        </div>
      ))}
    </dl>
  );
}

/** The newest first. */
function noteList(workspaceId: string, notes: Note[]): ReactNode {
  if (notes.length === 0) {
    return (
      <p className="text-muted">
        No notes yet. Start a message with <code className="font-mono text-xs text-ink">online:</code> in a session,
        then choose “Keep as a note” under the answer.
      </p>
    );
  }
  return notes
    .toSorted((a, b) => b.created_at - a.created_at)
    .map((note) => <NoteItem key={note.id} workspaceId={workspaceId} note={note} daysLeft={daysLeft(note)} />);
}
