/** The page of the golden at this path in the workspace. */
export function goldenHref(path: string): string {
  return `/goldens/file?${new URLSearchParams({ path })}`;
}

/** `v3/001_name`: a golden's path, less what they all share. */
export function goldenLabel(path: string): string {
  return path.replace(/^docs\/golden_traces\/|\.json$/g, "");
}
