import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { writeAtomically } from "../system/write-atomically";
import { plant, scratchFolder, treeOf, unwrap } from "../workspace/testing/scratch";
import { accessToken } from "./access-token";
import { SETTING_NAMES, variableOf } from "./setting-table";
import { defaultSettings, describeSettings, loadSettings, type SettingsPatch, saveSettings } from "./settings";

const freshHome = () => ({ PAPAYU_HOME: path.join(scratchFolder(), "home") });
const modeOf = (...parts: string[]) => fs.statSync(path.join(...parts)).mode & 0o777;

describe("a variable", () => {
  test.each([
    ["trace", "No", false],
    ["trace", "0", false],
    ["trace", "", true],
    ["online_research", " YES\r", true],
    ["online_research", "true", true],
    ["llm_temperature", "0", 0],
    ["llm_temperature", ".5", 0.5],
    ["protocol_version", "v2", 2],
    ["normalize_eol", "LF", "lf"],
    ["llm_api_url", "http://[::1]:8080/v1", "http://[::1]:8080/v1"],
    ["allowed_hosts", "Box:80, [::1]:9", ["box:80", "[::1]:9"]],
  ] as const)("for %s, %j is read as %j", (name, text, value) => {
    const settings = unwrap(loadSettings({ ...freshHome(), [variableOf(name)]: text }));
    expect(settings).toEqual({ ...defaultSettings(), [name]: value });
  });

  test.each([
    ["PAPAYU_TRACE", "maybe"],
    ["PAPAYU_PROTOCOL_VERSION", "4"],
    ["PAPAYU_LLM_MAX_TOKENS", "1e3"],
    ["PAPAYU_LLM_TIMEOUT_SEC", "0"],
    ["PAPAYU_CHECK_TIMEOUT_SEC", "99999999999"],
    ["PAPAYU_LLM_TEMPERATURE", "0,7"],
    ["PAPAYU_NORMALIZE_EOL", "crlf"],
    ["PAPAYU_ALLOWED_HOSTS", "http://box"],
    ["PAPAYU_LLM_API_URL", "localhost:11434"],
    ["PAPAYU_LLM_API_URL", "https://me:hush@models.example"],
    ["PAPAYU_LLM_API_KEY", "hush\nhush"],
  ])("%s=%j is refused by name, and no secret is quoted", (variable, text) => {
    const result = loadSettings({ ...freshHome(), [variable]: text });
    expect(result).toMatchObject({ code: "ERR_BAD_SETTING", message: expect.stringContaining(`${variable} must be`) });
    expect(JSON.stringify(result)).not.toContain("hush");
  });
});

describe("saved settings", () => {
  test("lose to the environment, win over the defaults, and can be removed", () => {
    const home = freshHome();
    unwrap(saveSettings({ llm_model: "saved", llm_max_tokens: "100", trace: false }, home));
    unwrap(saveSettings({ trace: null, llm_model: undefined }, home));
    expect(unwrap(loadSettings(home))).toMatchObject({ llm_model: "saved", llm_max_tokens: 100, trace: true });
    expect(unwrap(describeSettings({ ...home, PAPAYU_LLM_MODEL: "given" }))).toMatchObject({
      llm_model: { value: "given", source: "environment" },
      llm_max_tokens: { value: 100, source: "saved" },
      trace: { value: true, source: "default" },
    });
  });

  test("are readable by their owner alone", () => {
    const home = freshHome();
    unwrap(saveSettings({ llm_model: "m" }, home));
    expect([modeOf(home.PAPAYU_HOME), modeOf(home.PAPAYU_HOME, "settings.json")]).toEqual([0o700, 0o600]);
  });

  test.each([
    { llm_max_tokens: "many" },
    { check_command: "make" },
    { constructor: "x" },
    { llm_api_key: "no-url-yet" },
  ])("are left as they were by a patch with %j", (bad) => {
    const home = freshHome();
    unwrap(saveSettings({ llm_model: "old" }, home));
    expect(saveSettings({ llm_model: "new", ...bad } as SettingsPatch, home)).toMatchObject({
      code: "ERR_BAD_SETTING",
    });
    expect(unwrap(loadSettings(home))).toEqual({ ...defaultSettings(), llm_model: "old" });
  });

  test.each([
    ['{"format": 2}', "ERR_NEWER_FORMAT"],
    ['{"format": 1, "values": {"llm_api_key": hush', "ERR_UNREADABLE"],
  ])("in the file %s are refused, and never rewritten", (text, code) => {
    const home = freshHome();
    plant(home.PAPAYU_HOME, { "settings.json": text });
    const results = [loadSettings(home), saveSettings({ trace: true }, home)];
    expect(results).toMatchObject([{ code }, { code }]);
    expect(JSON.stringify(results)).not.toContain("hush");
    expect(treeOf(home.PAPAYU_HOME)).toEqual({ "settings.json": text });
  });

  test("of format 1 are read", () => {
    const home = { PAPAYU_HOME: path.join(import.meta.dirname, "fixtures/home-format-1") };
    const expected = { llm_api_key: "example-key", llm_temperature: 0, trace_raw: false, allowed_hosts: ["box:8080"] };
    expect(unwrap(loadSettings(home))).toMatchObject(expected);
    expect(unwrap(accessToken(home))).toBe("example-token");
  });
});

describe.each([
  ["llm_api_key", "llm_api_url"],
  ["tavily_api_key", "tavily_api_url"],
] as const)("a saved %s", (key, url) => {
  function savedHome() {
    const home = freshHome();
    unwrap(saveSettings({ [url]: "https://a.example/v1", [key]: "hush" }, home));
    return home;
  }

  test.each([
    ["https://A.example:443/other", "hush"],
    ["https://b.example/v1", null],
    ["http://a.example/v1", null],
    ["https://a.example:8443/v1", null],
    ["https://a.example.evil.example/v1", null],
  ])("with the URL changed to %s is %s", (changed, expected) => {
    const home = savedHome();
    expect(unwrap(loadSettings({ ...home, [variableOf(url)]: changed }))[key]).toBe(expected);
    unwrap(saveSettings({ [url]: changed }, home));
    expect(unwrap(loadSettings(home))[key]).toBe(expected);
  });

  test("belongs to the URL that was entered with it, not to one that the environment sets", () => {
    const home = freshHome();
    const env = { ...home, [variableOf(url)]: "https://b.example" };
    unwrap(saveSettings({ [url]: "https://a.example", [key]: "hush" }, env));
    expect(unwrap(describeSettings(env))[key]).toMatchObject({ is_set: false, withheld_for: "https://a.example" });
    expect(unwrap(loadSettings(home))[key]).toBe("hush");
  });

  test("is only ever said to be set", () => {
    const views = unwrap(describeSettings(savedHome()));
    expect(views[key]).toMatchObject({ is_set: true, source: "saved" });
    expect(JSON.stringify(views)).not.toContain("hush");
  });
});

test("the access token is made once, kept private, and gives way to the environment", () => {
  const home = freshHome();
  const token = unwrap(accessToken(home));
  expect(token).toMatch(/^[0-9a-f]{48}$/);
  expect([accessToken(home), accessToken({ ...home, PAPAYU_TOKEN: "mine" })].map(unwrap)).toEqual([token, "mine"]);
  expect(unwrap(accessToken(freshHome()))).not.toBe(token);
  expect(fs.readdirSync(home.PAPAYU_HOME)).toEqual(["token.json"]);
  expect(modeOf(home.PAPAYU_HOME, "token.json")).toBe(0o600);
});

test("an atomic write that fails leaves nothing behind", () => {
  const folder = scratchFolder();
  plant(folder, { "taken/a": "a" });
  expect(() => writeAtomically(path.join(folder, "taken"), "x")).toThrow();
  expect(treeOf(folder)).toEqual({ taken: "/", "taken/a": "a" });
});

test("docs/settings.md lists every setting with its true default, and no other", () => {
  const page = fs.readFileSync(path.join(import.meta.dirname, "../../docs/settings.md"), "utf8");
  const listed = [...page.matchAll(/^\| `(PAPAYU_\w+)` \| (.+?) \|/gm)].map(([, variable, value]) => [variable, value]);
  const defaults = defaultSettings();
  const shown = (value: unknown) => (typeof value === "boolean" ? `${Number(value)}` : `${value ?? ""}`);
  const expected = SETTING_NAMES.map((name) => [
    variableOf(name),
    shown(defaults[name]) ? `\`${shown(defaults[name])}\`` : "unset",
  ]);
  const environmentOnly = ["PAPAYU_HOME", "PAPAYU_WORKSPACE", "PAPAYU_TOKEN"].map((name) => [name, expect.any(String)]);
  expect(Object.fromEntries(listed)).toEqual(Object.fromEntries([...expected, ...environmentOnly]));
});
