import { expect, test } from "vitest";
import { planReply } from "../../run/testing/replies";
import { dropFile } from "../moves/decide";
import { converse } from "../testing/conversation";
import { scratchHost } from "../testing/scratch";
import { gatherContext } from "./gather-context";

const filler = (from: number, count: number) =>
  Array.from({ length: count }, (_, n) => `def helper_${from + n}(value):\n    return value * ${from + n}\n\n`).join(
    "",
  );

const SHOP = {
  "shop/billing.py": `${filler(0, 300)}def apply_discount(cart):\n    return cart.total - cart.coupon\n\n${filler(300, 300)}`,
  "shop/checkout.py": "def checkout(cart):\n    return apply_discount(cart)\n",
  "shop/shipping.go": "func (p *Parcel) EstimateDelivery() int {\n\treturn p.weekends\n}\n",
  "shop/склад.js": "// Остатки товаров на складе\n",
  "shop/ko.js": "// 计算订单的运费\n",
  "tests/test_billing.py": "assert apply_discount(cart) == apply_discount(coupon)\n",
  "shop/parcel_test.go": "EstimateDelivery(weekends)\nEstimateDelivery(weekends)\n",
  "node_modules/a.py": "def apply_discount(): coupon\n",
  "secrets/a.py": "def apply_discount(): coupon\n",
  "local.py": "def apply_discount(): coupon\n",
  ".gitignore": "local.py\n",
};

async function gather(goal: string, files: Record<string, string> = SHOP, settings = {}) {
  const { context } = await gatherContext(scratchHost(files, settings), {
    goal,
    picks: [],
    earlier: [],
    research: null,
  });
  return { context, found: context.files.filter(({ origin }) => origin === "found").map(({ path }) => path) };
}

test.each([
  ["apply_discount() is wrong", "shop/billing.py"],
  ["the estimated deliveries ignore a weekend", "shop/shipping.go"],
  ["shipping is too slow", "shop/shipping.go"],
  ["неверные остатки товаров", "shop/склад.js"],
  ["订单运费不对", "shop/ko.js"],
  ['File "/venv/site-packages/shop/checkout.py", line 2\nTypeError: apply', "shop/checkout.py"],
])("%j is about %s, and never about an ignored or protected file", async (goal, best) => {
  const { context, found } = await gather(goal);
  expect(found[0]).toBe(best);
  expect([...found, ...(context.map?.paths ?? [])].join()).not.toMatch(/node_modules|secrets|local/);
});

test("the setting says how many files are picked, and half as many go with a named one", async () => {
  const files = Object.fromEntries([..."abcdefgh"].map((name) => [`${name}.js`, "tax"]));
  const counts = [];
  for (const [goal, context_auto_files] of [
    ["tax", 6],
    ["tax in a.js", 6],
    ["tax", 0],
    ["unrelated", 6],
  ] as const) {
    counts.push((await gather(goal, files, { context_auto_files })).found.length);
  }
  expect(counts).toEqual([6, 3, 0, 0]);
});

test("a report's stack trace gives picks with its lines, halves nothing, and sends no ignored file", async () => {
  const files = { ...SHOP, ...Object.fromEntries([..."abcdefgh"].map((name) => [`tax/${name}.py`, "wrong tax"])) };
  const frames = ["local.py", "shop/billing.py"].map((path) => `  File "/srv/app/${path}", line 1500, in run`);
  const report = ["wrong tax", "Run test_billing.py:", "Traceback:", '  File "local.py", line 1', ...frames].join("\n");
  const { context, found } = await gather(report, files, { context_auto_files: 6 });
  expect(found).toHaveLength(6);
  expect(context.files.filter(({ origin }) => origin === "named")).toMatchObject([{ path: "tests/test_billing.py" }]);
  const passages = context.files.find(({ path }) => path === "shop/billing.py")?.passages;
  expect(passages?.some(({ start, end }) => start <= 1500 && 1500 <= end)).toBe(true);

  const unpicked = await gather(report, files, { context_auto_files: 0 });
  expect(unpicked.context.files.map(({ path }) => path)).toEqual(["tests/test_billing.py", "shop/billing.py"]);
});

test("the map has what matters to the request, with its symbols, however deep it lies", async () => {
  const notes = Array.from({ length: 600 }, (_, n) => [`changelog/${n}.bugfix.rst`, "Fixed."]);
  const deep = { "a/b/c/d/ledger.ts": "export class Ledger {\n  close() {\n  }\n}\nexport const LIMIT = 1;\n" };
  const { context } = await gather("the ledger is off", { ...Object.fromEntries(notes), ...SHOP, ...deep });
  expect(context.map).toMatchObject({ truncated: true, symbols: { "a/b/c/d/ledger.ts": ["Ledger", "LIMIT"] } });
  expect(context.map?.paths).toEqual(expect.arrayContaining(["a/b/c/d/ledger.ts", "shop/checkout.py"]));
});

test("a folder that an outer repository ignores says why nothing is sent", async () => {
  const { context } = await gather("tax", { "a.js": "tax", "../.git/HEAD": "", "../.gitignore": "*\n" });
  expect(context).toMatchObject({ files: [], withheld: [{ reason: expect.stringContaining("ignores all of it") }] });
});

test("a large pick goes as an outline and passages, and APPLY gets the files of the plan but not a dropped one", async () => {
  const chat = await converse(SHOP);
  chat.model.reply(
    planReply("Change billing.py and shop/shipping.go, and read local.py."),
    planReply("NO_CHANGES: none"),
  );
  await chat.say("apply_discount subtracts the coupon twice");
  for (const text of ["cart.total - cart.coupon", "OUTLINE", "FILE[shop/checkout.py]"])
    expect(chat.prompt()).toContain(text);
  for (const text of ["return value * 500", "p.weekends"]) expect(chat.prompt()).not.toContain(text);

  expect(dropFile(chat.host, chat.id(), chat.runId(), "local.py")).toMatchObject({ code: "ERR_BAD_INPUT" });
  await chat.settle(dropFile(chat.host, chat.id(), chat.runId(), "shop/checkout.py"));
  await chat.say("ok");
  for (const text of ["return value * 500", "p.weekends", "NOT_SENT[local.py]"]) expect(chat.prompt()).toContain(text);
  expect(chat.prompt()).not.toContain("FILE[shop/checkout.py]");
});

test("a brief revision picks nothing new, and a later stack trace brings its lines", async () => {
  const chat = await converse({ ...SHOP, "shop/shorter.py": "def keep_shorter(): pass\n" });
  chat.model.reply(planReply("One."), planReply("Two."), planReply("Three."));
  await chat.say("apply_discount subtracts the coupon twice");
  await chat.say("keep it shorter");
  for (const text of ["FILE[shop/shorter.py]", "return value * 500"]) expect(chat.prompt()).not.toContain(text);
  await chat.say('Traceback:\n  File "shop/billing.py", line 1505, in helper_500\n  File "local.py", line 1');
  expect(chat.prompt()).toContain("return value * 500");
  expect(chat.prompt()).not.toContain("FILE[local.py]");
});

test("APPLY completes a large pick that its plan names, and goes on from the plan's prompt", async () => {
  const chat = await converse(SHOP);
  chat.model.reply(planReply("Change billing.py."), planReply("NO_CHANGES: none"));
  await chat.say("apply_discount subtracts the coupon twice");
  await chat.say("ok");
  expect(chat.prompt(1).startsWith(chat.prompt(0))).toBe(true);
  expect(chat.prompt(1)).toContain("return value * 500");
});
