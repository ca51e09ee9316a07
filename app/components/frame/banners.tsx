import { revalidatePath } from "next/cache";
import type { ReactNode } from "react";
import { currentSettings } from "@/app/server/current";
import { served } from "@/lib/server/served-workspace";
import { Button, LinkButton, TextLink } from "../ui/button";
import { Callout, ProblemCallout } from "../ui/notices";

async function dismissRecoveries(): Promise<void> {
  "use server";
  served().recoveries = [];
  revalidatePath("/", "layout");
}

/** What the user must know on every page: settings that can't be read, and what was put right after a crash. */
export function Banners(): ReactNode {
  const settings = currentSettings();
  const { recoveries } = served();
  if (settings.ok && recoveries.length === 0) return null;
  const openSettings = (
    <LinkButton href="/settings" size="sm">
      Open Settings
    </LinkButton>
  );
  const dismiss = (
    <form action={dismissRecoveries}>
      <Button type="submit" size="sm">
        Dismiss
      </Button>
    </form>
  );
  return (
    <div className="space-y-2 px-5 pt-4">
      {!settings.ok && <ProblemCallout problem={settings} actions={openSettings} />}
      {recoveries.length > 0 && (
        <Callout tone="warning" title="A change was interrupted" actions={dismiss}>
          {recoveries.map(({ id, message }) => (
            <p key={id + message}>
              {message} {id !== "" && <TextLink href={`/traces/${encodeURIComponent(id)}`}>See its trace</TextLink>}
            </p>
          ))}
        </Callout>
      )}
    </div>
  );
}
