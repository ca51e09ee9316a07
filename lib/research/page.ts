import * as z from "zod";

/** A search result, with the text that the search engine read there. None of it can be trusted. */
export const pageSchema = z.object({ url: z.string(), title: z.string(), text: z.string() });

export type Page = z.infer<typeof pageSchema>;

/** Whether a page may show this as a link; `javascript:` and the like may not. */
export function isWebUrl(url: string): boolean {
  return /^https?:\/\/[^\s<>"]+$/i.test(url) && URL.canParse(url);
}
