import * as z from "zod";

const text = z.string().nullish();
const folders = z.array(z.string()).nullish();

/** The keys of project memory, in a reply's `memory_patch` and in the stored file. */
export const projectMemorySchema = z.object({
  default_test_command: text,
  default_lint_command: text,
  default_format_command: text,
  package_manager: text,
  build_command: text,
  ci_notes: text,
  src_roots: folders,
  test_roots: folders,
});
