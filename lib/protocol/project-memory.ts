import * as z from "zod";

type TextKey =
  | "default_test_command"
  | "default_lint_command"
  | "default_format_command"
  | "package_manager"
  | "build_command"
  | "ci_notes";

/** The keys of project memory, for a reply's `memory_patch` and for the stored file, which allow different blanks. */
export function projectMemorySchema<Text extends z.ZodType, Folders extends z.ZodType>(
  text: Text,
  folders: Folders,
): z.ZodObject<Record<TextKey, Text> & Record<"src_roots" | "test_roots", Folders>> {
  return z.object({
    default_test_command: text,
    default_lint_command: text,
    default_format_command: text,
    package_manager: text,
    build_command: text,
    ci_notes: text,
    src_roots: folders,
    test_roots: folders,
  });
}
