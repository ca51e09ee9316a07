// Judges an agent's edit, takes the safe fix, and records the miss. Run it as: node library.mjs WORKSPACE
import { judgeEdit } from "papayu-web";
import { recordEdit } from "papayu-web/record";

const file = "def total(items):\n    if not items:\n        return 0\n";
// The model lost one level of indentation. An empty anchor searches the whole file.
const edit = { anchor: "", before: "if not items:\n    return 0", after: "if not items:\n    return None" };

const verdict = judgeEdit(file, edit);
if (!verdict.ok) {
  const { code, cause, fix } = verdict.failure;
  console.log(code, cause);

  const fixed = fix?.safe ? judgeEdit(file, fix.edit) : null;
  if (fixed?.ok) console.log(fixed.text);

  const trace = recordEdit(process.argv[2] ?? ".", { path: "cart.py", file, ...edit, model: "my-agent" });
  console.log(trace.ok ? trace.value.trace_id : trace.message);
}
