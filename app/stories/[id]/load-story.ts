import { cache } from "react";
import { decodeSegment } from "@/app/components/links";
import { indexedWorkspace } from "@/app/server/indexed-workspace";
import { loadStory } from "@/lib/reports/sessions";

/** Told once for a request, though its title, its layout and its page all ask. */
export const storyOf = cache((segment: string) => loadStory(indexedWorkspace(), decodeSegment(segment)));
