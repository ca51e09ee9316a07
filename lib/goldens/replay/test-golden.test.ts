import fs from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ERROR_CODES } from "../../protocol/error-codes";
import { SCRIPTS } from "../../sample/scripts";
import { unwrap } from "../../workspace/testing/scratch";
import { digestOf } from "../catalogue";
import { parseGolden } from "../golden-format";
import { acceptedDocument } from "../save/golden-document";
import { mismatchOf, OWN_FOLDER, ownDocument, ownGoldenText, parseDocument } from "../testing/goldens";
import { testGolden } from "./test-golden";

const NAMES = fs.readdirSync(OWN_FOLDER).map((file) => file.slice(4, -".json".length));

describe("the project's own goldens", () => {
  test.each(NAMES)("%s passes", (name) => {
    expect(testGolden(name, parseDocument(ownGoldenText(name)))).toMatchObject({ mismatch: null, kind: "replay" });
  });

  test("cover every example and every ERR_EDIT_ code", () => {
    expect(NAMES).toEqual(expect.arrayContaining(SCRIPTS.map(({ name }) => name)));
    const covered = NAMES.flatMap((name) => ownDocument(name).replay.expect.error_codes);
    expect(Object.keys(ERROR_CODES).filter((code) => code.startsWith("ERR_EDIT_") && !covered.includes(code))).toEqual(
      [],
    );
  });
});

describe("a golden fails", () => {
  test("with a changed file", () => {
    const golden = ownDocument("clean_edit");
    golden.replay.files["src/retry.ts"].push("// one more line");
    expect(mismatchOf(golden)?.reason).toMatch(/after ERR_EDIT_BASE_MISMATCH the run needs another reply/);
  });

  test("with a changed file, even where the run fails as it did", () => {
    const golden = ownDocument("stale_hash");
    golden.replay.start.model_repair = false;
    const failing = JSON.parse(JSON.stringify(unwrap(acceptedDocument(unwrap(parseDocument(golden))))));
    expect(mismatchOf(failing)).toBeNull();
    failing.replay.files["config.json"].push("");
    expect(mismatchOf(failing)?.reason).toBe("The result differs: config.json has other bytes.");
  });

  test("with a changed reply, and shows both changes", () => {
    const mismatch = mismatchOf(ownGoldenText("clean_edit").replace('MAX_TRIES = 5;\\"', 'MAX_TRIES = 9;\\"'));
    expect(mismatch?.reason).toBe("The result differs: src/retry.ts has other bytes.");
    expect(mismatch?.comparison?.expected).toContain("+const MAX_TRIES = 5;");
    expect(mismatch?.comparison?.actual).toContain("+const MAX_TRIES = 9;");
  });

  test("with a changed reply that was only previewed, or rolled back", () => {
    expect(mismatchOf(ownGoldenText("rollback").replaceAll("120000", "130000"))?.reason).toMatch(
      /config.json has other/,
    );
  });

  test.each([
    ["outcome", "failed"],
    ["error_code", "ERR_IO"],
    ["error_codes", ["ERR_EDIT_AMBIGUOUS"]],
    ["causes", []],
    ["recovered_by", "fallback"],
    ["protocol_attempts", ["v3", "v2"]],
    ["repair_injected_sha256", false],
    ["files", { "config.json": "0".repeat(64) }],
    ["files", {}],
    ["previewed", { "config.json": null }],
  ])("with another %s expected", (key, value) => {
    const golden = ownDocument("stale_hash");
    golden.replay.expect[key] = value;
    const mismatch = mismatchOf(golden);
    expect(mismatch?.reason).toMatch(/^The result differs/);
    expect(mismatch?.comparison?.actual).not.toBe(mismatch?.comparison?.expected);
    expect(mismatchOf(unwrap(acceptedDocument(unwrap(parseDocument(golden)))))).toBeNull();
  });

  test("with a reply missing, which can't be accepted", () => {
    const golden = ownDocument("stale_hash");
    golden.replay.inputs.splice(3, 2);
    expect(mismatchOf(golden)).toMatchObject({
      reason: expect.stringMatching(/needs another reply/),
      acceptable: false,
    });
    expect(acceptedDocument(unwrap(parseDocument(golden))).ok).toBe(false);
  });

  test("with a reply unused, although the result is as expected", () => {
    const golden = ownDocument("clean_edit");
    golden.replay.inputs.push({ type: "reply", text: "{}" });
    expect(mismatchOf(golden)?.reason).toBe("A reply is unused: the run ends before it takes input 6 of 6.");
    expect(unwrap(acceptedDocument(unwrap(parseDocument(golden))))).toEqual(ownDocument("clean_edit"));
  });

  test("with a reply that targets a file which it does not hold", () => {
    const text = ownGoldenText("clean_edit").replace('\\"src/retry.ts\\"', '\\"src/other.ts\\"');
    expect(mismatchOf(text)?.reason).toMatch(/needs the file src\/other.ts/);
  });
});

test("a golden that the first release saved still has two rounds, and still ends on an absolute path", () => {
  const golden = parseGolden(fs.readFileSync(new URL("../fixtures/format-1-two-rounds.json", import.meta.url)));
  expect(JSON.stringify(golden)).toContain('["ERR_APPLY_EMPTY_ACTIONS","ERR_INVALID_PATH"]');
  expect(testGolden("golden.json", golden)).toMatchObject({ ok: true, kind: "replay" });
});

// Each of these was saved by the release that its folder names. Never write one anew.
describe.each(["release-7b92ebc", "release-338a014"])("the goldens of %s", (release) => {
  const folder = new URL(`../fixtures/${release}/`, import.meta.url);
  const read = (name) => parseGolden(fs.readFileSync(new URL(name, folder)));

  test.each(fs.readdirSync(folder))("%s passes, also once it has been written again", (name) => {
    expect(testGolden(name, read(name))).toMatchObject({ mismatch: null, kind: "replay" });
    const again = parseDocument(JSON.stringify(unwrap(acceptedDocument(unwrap(read(name))))));
    expect(unwrap(again).replay).toEqual(unwrap(read(name)).replay);
  });

  test("keep the digest that their traces have", () => {
    const digests = { "release-7b92ebc": "689cff5137a6e795", "release-338a014": "954d4b0f9ada4a1d" };
    expect(digestOf(unwrap(read("revised-twice.json"))).slice(0, 16)).toBe(digests[release]);
  });
});

describe("reading", () => {
  const text = fs.readFileSync(new URL("../fixtures/format-1.json", import.meta.url), "utf8");

  test.each([
    ["as it was saved", Buffer.from(text)],
    ["with a BOM", Buffer.from(`\uFEFF${text}`)],
    ["with CRLF", Buffer.from(text.replaceAll("\n", "\r\n"))],
    ["as UTF-16LE", Buffer.from(`\uFEFF${text}`, "utf16le")],
    ["as UTF-16BE", Buffer.from(`\uFEFF${text}`, "utf16le").swap16()],
    ["on one line", Buffer.from(JSON.stringify(JSON.parse(text)))],
  ])("a golden of format 1 passes %s", (_how, bytes) => {
    expect(testGolden("golden.json", parseGolden(bytes))).toMatchObject({ ok: true, kind: "replay" });
  });

  const withReplay = (change: object) => ({ ...JSON.parse(text), replay: { ...JSON.parse(text).replay, ...change } });
  const manyTimes = Array(300).fill({ path: "a", text: { file: "a" } });

  test.each([
    ["", /empty/],
    [text.slice(0, 300), /not valid JSON/],
    ["[1]", /not a golden/],
    [{ ...JSON.parse(text), format: 2 }, /^ERR_NEWER_FORMAT/],
    [{ ...JSON.parse(text), replay: null }, /replay is not an object/],
    [`{"protocol": ${"[".repeat(50_000)}${"]".repeat(50_000)}}`, /nested more than/],
    [withReplay({ expect: {} }), /replay\.expect\.outcome/],
    [withReplay({ files: {} }), /needs the file "config.json"/],
    [withReplay({ inputs: [{ type: "run", command: "ls" }] }), /replay\.inputs\.0\.type/],
    [withReplay({ inputs: Array(1001).fill({ type: "accept" }) }), /over 1000 inputs/],
    [withReplay({ files: { a: ["x".repeat(1e6)] }, inputs: [{ type: "context", files: manyTimes }] }), /too large/],
  ])("a malformed one fails with its reason (%#)", (document, reason) => {
    expect(mismatchOf(document)?.reason).toMatch(reason);
  });
});

describe("fuzzing gives a verdict, never an exception", () => {
  const placesIn = (value: unknown): [Record<string, unknown>, string][] =>
    typeof value === "object" && value !== null
      ? Object.entries(value).flatMap(
          ([key, child]) => [[value, key], ...placesIn(child)] as ReturnType<typeof placesIn>,
        )
      : [];
  const expectVerdict = (bytes: Buffer) => {
    const golden = parseGolden(bytes);
    const { ok, mismatch } = testGolden("golden.json", golden);
    expect(ok || (mismatch?.reason.length ?? 0) > 10).toBe(true);
    // Whatever is offered for accepting passes once it is accepted.
    if (mismatch?.acceptable) expect(mismatchOf(unwrap(acceptedDocument(unwrap(golden))))).toBeNull();
  };

  test("with values replaced", () => {
    const odd = fc.constantFrom(undefined, "__proto__", "../x", "\ud800", "\0", -1, 1e308, { file: "x" }, ["a", 1]);
    const changes = fc.array(fc.tuple(fc.nat(), fc.oneof(odd, fc.jsonValue({ maxDepth: 2 }))), {
      minLength: 1,
      maxLength: 3,
    });
    fc.assert(
      fc.property(fc.constantFrom(...NAMES), changes, (name, replacements) => {
        const golden = ownDocument(name);
        const places = placesIn(golden);
        for (const [at, value] of replacements) {
          const [holder, key] = places[at % places.length] ?? [{}, ""];
          holder[key] = value;
        }
        expectVerdict(Buffer.from(JSON.stringify(golden)));
      }),
      { seed: 5, numRuns: 1200 },
    );
  });

  test("with bytes overwritten", () => {
    fc.assert(
      fc.property(
        fc.constantFrom(...NAMES),
        fc.nat(),
        fc.uint8Array({ minLength: 1, maxLength: 3 }),
        (name, at, noise) => {
          const bytes = Buffer.from(ownGoldenText(name));
          bytes.set(noise, at % (bytes.length - noise.length));
          expectVerdict(bytes);
        },
      ),
      { seed: 6, numRuns: 500 },
    );
  });

  test("with inputs of any kind spliced in, under any settings", () => {
    const check = { passed: true, exit_code: 0, timed_out: false, cancelled: false, rewritten: [] };
    const strangers = fc.constantFrom<object>(
      ...["accept", "discard", "interrupt"].map((type) => ({ type })),
      { type: "checked", check },
      { type: "no_reply", code: "ERR_LLM_TIMEOUT" },
      { type: "files", snapshots: {} },
      { type: "revise", revisions: [{ path: "config.json", dropped_hunks: [-1, 0.5, 9] }] },
      {
        type: "revise",
        revisions: [
          { path: "src/retry.ts", text: "\0" },
          { path: "src/client.ts", drop: true },
        ],
      },
      { type: "written", result: { status: "stale", snapshots: {} } },
      { type: "written", result: { status: "failed", code: "ERR_BUSY" } },
      { type: "written", result: { status: "rolled_back", check } },
    );
    const start = fc.record(
      { opening: fc.constantFrom("reply", "check"), mode: fc.constant("plan"), protocol: fc.constantFrom(1, 2) },
      { requiredKeys: [] },
    );
    const splices = fc.array(fc.tuple(fc.nat(9), fc.nat(1), strangers), { maxLength: 4 });
    fc.assert(
      fc.property(fc.constantFrom(...NAMES), fc.oneof(fc.constant({}), start), splices, (name, settings, changes) => {
        const golden = ownDocument(name);
        Object.assign(golden.replay.start, settings);
        for (const [at, removed, input] of changes) golden.replay.inputs.splice(at, removed, input);
        expectVerdict(Buffer.from(JSON.stringify(golden)));
      }),
      { seed: 7, numRuns: 800 },
    );
  });
});

describe("a static fixture", () => {
  const edit = {
    kind: "EDIT_FILE",
    path: "a.ts",
    base_sha256: "a".repeat(64),
    edits: [{ anchor: "a", before: "a", after: "b" }],
  };

  test.each([
    [true, 3, [edit], "ok", null],
    [true, 3, [edit], "ok", "ERR_EDIT_ANCHOR_NOT_FOUND"],
    [false, 2, [edit], "ok", null],
    [false, 3, [{ ...edit, path: "../a.ts" }], "ok", null],
    [false, 3, [{ ...edit, base_sha256: "abc" }], "ok", null],
    [true, 3, [{ ...edit, path: ".env" }], "err", "protected file: .env"],
    [true, 3, [edit], "err", "no match (ERR_EDIT_AMBIGUOUS)"],
    [false, 3, [edit], "err", "ERR_PROTECTED_PATH"],
    [false, 3, [edit], "err", null],
    [true, 3, [], "err", "ERR_APPLY_EMPTY_ACTIONS"],
    [true, 2, [edit], "err", "ERR_SCHEMA_VALIDATION"],
    [false, 2, [edit], "err", "ERR_EDIT_AMBIGUOUS"],
  ])("passes: %s, under v%i (%#)", (ok, schema_version, actions, validation_outcome, error_code) => {
    const fixture = {
      protocol: { schema_version, schema_hash: "not compared" },
      request: { mode: "apply" },
      context: {},
      result: { validated_json: { actions, summary: "Edit" }, validation_outcome, error_code },
    };
    expect(testGolden("fixture.json", parseDocument(fixture))).toMatchObject({ ok, kind: "static" });
  });
});
