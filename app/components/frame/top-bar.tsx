import { Cpu, Folder } from "lucide-react";
import Image from "next/image";
import type { ReactNode } from "react";
import { currentSettings, currentWorkspace } from "@/app/server/current";
import { hasModel } from "@/lib/model/endpoint";
import { Link } from "../ui/button";
import { MainNav, ThemeToggle } from "./controls";
import type { Theme } from "./theme";

const FACT = "flex h-7 min-w-0 items-center gap-1.5 rounded-md px-2 text-xs text-muted hover:bg-subtle hover:text-ink";

export function TopBar({ theme }: { theme: Theme }): ReactNode {
  const { root } = currentWorkspace();
  const settings = currentSettings();
  const model = settings.ok && hasModel(settings.value) ? settings.value.llm_model : null;
  return (
    <header className="sticky top-0 z-40 flex h-11 shrink-0 items-center gap-4 border-b bg-surface px-4">
      <a
        href="#content"
        className="absolute -top-10 left-2 rounded-md bg-accent px-3 py-1.5 font-medium text-on-accent focus:top-1.5"
      >
        Skip to content
      </a>
      <span className="flex shrink-0 items-center gap-2 font-semibold tracking-tight">
        <Image src="/icon.svg" alt="" width={20} height={20} loading="eager" />
        papayu
      </span>
      <MainNav />
      <div className="ml-auto flex min-w-0 items-center gap-1">
        <Link href="/settings#workspace" title={`Workspace: ${root}`} className={FACT}>
          <Folder className="size-3.5 shrink-0" />
          <span className="sr-only">Workspace:</span>
          {/* A long path loses its start, because its end tells more. */}
          <span dir="rtl" className="truncate font-mono">
            <bdi dir="ltr">{root}</bdi>
          </span>
        </Link>
        <Link href="/settings#model" title={model ?? "Choose a model"} className={`${FACT} shrink-0`}>
          <Cpu className="size-3.5 shrink-0" />
          <span className="sr-only">Model:</span>
          <span className="max-w-48 truncate">{model ?? "No model (copy and paste)"}</span>
        </Link>
        <ThemeToggle initial={theme} />
      </div>
    </header>
  );
}
