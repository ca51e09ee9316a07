import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { completionContext, fixedSuggestions } from "./complete-query";
import { type Filter, isSelected, type Term, toggleValue } from "./filter";
import { fixedValuesOf, isTimeKey, KEY_NAMES } from "./keys";
import { parseQuery } from "./parse-query";
import { printQuery } from "./print-query";
import { DAY, HOUR, timeRangeOf, withTimeRange } from "./time-range";
import { tokenize } from "./tokenize";

const NOW = Date.UTC(2026, 11, 10, 12);

function parsed(query: string): Filter {
  const filter = parseQuery(query);
  if (!filter.ok) throw new Error(filter.message);
  return filter.value;
}

const exact = (text: string) => ({ text, prefix: false });
const tricky = fc.constantFrom(...'" \\ * , : - a Я 字 err_ ERR_X code: \n \t 😀 \ud800'.split(" "), " ");
const awkwardText = fc.string({ unit: fc.oneof(tricky, fc.string({ unit: "binary", minLength: 1, maxLength: 1 })) });

describe("parseQuery", () => {
  test("reads keys, alternatives, negations, prefixes and phrases", () => {
    expect(parsed(' Outcome:failed,applied -path:"my src/"* retry "two words" -skip ')).toEqual([
      { key: "outcome", values: [exact("failed"), exact("applied")], negated: false },
      { key: "path", values: [{ text: "my src/", prefix: true }], negated: true },
      { key: "text", values: [exact("retry")], negated: false },
      { key: "text", values: [exact("two words")], negated: false },
      { key: "text", values: [exact("skip")], negated: true },
    ]);
  });

  test.each([
    ["ERR_EDIT_", "code:ERR_EDIT_*"],
    ["-err_io,ERR_BUSY", "-code:err_io*,ERR_BUSY*"],
    ['"ERR_IO"', '"ERR_IO"'],
    ["label:env", "label:env=*"],
    ["model:llama3:8b", "model:llama3:8b"],
    ["tries = 3", "tries 3"],
    ["ошибка: да", '"ошибка:" да'],
    [String.raw`path:"a\b\"c"`, String.raw`path:"a\\b\"c"`],
    ["", ""],
  ])("%s means %s", (query, meaning) => {
    expect(printQuery(parsed(query))).toBe(meaning);
  });

  test.each([
    ["colour:red", KEY_NAMES.join(", ")],
    ["constructor:x", "There is no key"],
    ["code: ERR_IO", "A value is missing"],
    ["code:a,", "A value is missing"],
    ['"open', "not closed"],
    ['"a"b', "space after"],
    ["outcome:faild", "rolled_back"],
    ["golden:maybe", "true, false"],
    ["since:yesterday", "7d"],
    ["until:2026-02-30", "2026-12-01"],
    ["until:2026-02-03T25:00", "2026-12-01"],
    ["since:1d,2d", "one age"],
    ["-since:1d", "until:"],
    ["++", "no letters or digits"],
    ["a".repeat(4001), "over 4000"],
    ["a ".repeat(201), "over 200"],
  ])("refuses case %# and says why", (query, hint) => {
    expect(parseQuery(query)).toMatchObject({ code: "ERR_BAD_QUERY", message: expect.stringContaining(hint) });
  });

  test("reads back any filter that is printed", () => {
    const termOfKey = (key: Term["key"]): fc.Arbitrary<Term> => {
      if (isTimeKey(key)) {
        return fc
          .constantFrom("7d", "2026-12-01T09:30+02:00")
          .map((text) => ({ key, values: [exact(text)], negated: false }));
      }
      const fixed = key === "text" ? null : fixedValuesOf(key);
      const value =
        key === "text"
          ? awkwardText.filter((text) => tokenize(text).length > 0).map(exact)
          : fc
              .record({ text: fixed ? fc.constantFrom(...fixed) : awkwardText, prefix: fc.boolean() })
              .filter(({ text, prefix }) => prefix || (key === "label" ? text.includes("=") : text !== ""));
      return fc.record({
        key: fc.constant(key),
        values: fc.array(value, { minLength: 1, maxLength: 3 }),
        negated: fc.boolean(),
      });
    };
    const filters = fc.array(fc.oneof(termOfKey("text"), fc.constantFrom(...KEY_NAMES).chain(termOfKey)), {
      maxLength: 5,
    });
    fc.assert(
      fc.property(filters, (filter) => void expect(parsed(printQuery(filter))).toEqual(filter)),
      { seed: 41, numRuns: 1500 },
    );
  });

  test("gives any text a filter that survives printing, or a coded error", () => {
    const piece = fc.oneof(tricky, fc.constantFrom(...KEY_NAMES.map((key) => ` ${key}:`), "7d", "true", "2026-12-01"));
    fc.assert(
      fc.property(fc.oneof(awkwardText, fc.string({ unit: piece })), fc.nat(40), (query, cursor) => {
        const filter = parseQuery(query);
        if (filter.ok) expect(parsed(printQuery(filter.value))).toEqual(filter.value);
        else expect(filter.code).toBe("ERR_BAD_QUERY");
        const context = completionContext(query, Math.min(cursor, query.length));
        if (context) expect(context.start <= context.end && context.end <= query.length).toBe(true);
      }),
      { seed: 42, numRuns: 4000 },
    );
  });
});

describe("time", () => {
  test.each([
    ["since:7d", NOW - 7 * DAY, null],
    ["since:7d since:2H until:30m", NOW - 2 * HOUR, NOW - HOUR / 2],
    ["since:2026-12-01 until:2026-12-01", Date.UTC(2026, 11, 1), Date.UTC(2026, 11, 2)],
    [
      "since:2026-12-01T09:30+02:00 until:2026-12-01t09:30:01.5",
      Date.UTC(2026, 11, 1, 7, 30),
      Date.UTC(2026, 11, 1, 9, 30, 1, 500),
    ],
  ])("%s", (query, from, to) => {
    expect(timeRangeOf(parsed(query), NOW)).toEqual({ from, to });
  });

  test("any range is printed exactly", () => {
    const instant = fc
      .tuple(fc.nat(30_000), fc.oneof(fc.constantFrom(0, HOUR, 1000), fc.nat(DAY)))
      .map(([days, rest]) => days * DAY + rest);
    fc.assert(
      fc.property(fc.option(instant), fc.option(instant), (from, to) => {
        const printed = printQuery(withTimeRange(parsed("since:1d retry"), { from, to }));
        expect(timeRangeOf(parsed(printed), NOW)).toEqual({ from, to });
      }),
      { seed: 43, numRuns: 500 },
    );
  });
});

describe("a click on a facet", () => {
  test.each([
    ["retry", "retry code:ERR_IO"],
    ["code:ERR_BUSY retry", "code:ERR_BUSY,ERR_IO retry"],
    ["code:err_io,ERR_BUSY", "code:ERR_BUSY"],
    ["code:ERR_IO retry", "retry"],
    ["ERR_", "code:ERR_BUSY,ERR_JSON_PARSE"],
    ["ERR_I retry", "retry"],
    ["-ERR_", "-code:ERR_BUSY,ERR_JSON_PARSE code:ERR_IO"],
    ["-code:ERR_IO,ERR_BUSY", "-code:ERR_BUSY code:ERR_IO"],
  ])("turns %s into %s", (before, after) => {
    const filter = parsed(before);
    expect(printQuery(toggleValue(filter, "code", "ERR_IO", ["ERR_IO", "ERR_BUSY", "ERR_JSON_PARSE"]))).toBe(after);
    expect(filter).toEqual(parsed(before));
  });

  test.each([
    ["env=ci", "label:env=dev,env=ci label:urgent="],
    ["team=a", "label:env=dev label:urgent= label:team=a"],
    ["flaky=", "label:env=dev label:urgent=,flaky="],
  ])("makes the label %s an alternative only to those of its own key", (label, after) => {
    expect(printQuery(toggleValue(parsed("label:env=dev label:urgent="), "label", label, []))).toBe(after);
  });

  test("shows values under a prefix as ticked, and negated ones as not", () => {
    expect(isSelected(parsed("ERR_EDIT_"), "code", "ERR_EDIT_AMBIGUOUS")).toBe(true);
    expect(isSelected(parsed("-code:ERR_IO"), "code", "ERR_IO")).toBe(false);
  });
});

describe("completion", () => {
  const complete = (marked: string) => {
    const query = marked.replace("|", "");
    const context = completionContext(query, marked.indexOf("|"));
    return (
      context &&
      fixedSuggestions(context).map(({ insert }) => query.slice(0, context.start) + insert + query.slice(context.end))
    );
  };

  test.each([
    ["retry -outc| x", ["retry -outcome: x"]],
    ["outcome:applied,R|x y", ["outcome:applied,running y", "outcome:applied,rolled_back y"]],
    ["undone:|", ["undone:true", "undone:false"]],
    ["since:7|", ["since:7d"]],
    ['"outc|', null],
    ["colour:|", null],
  ])("%s", (marked, expected) => {
    expect(complete(marked)).toEqual(expected);
  });

  test("offers every key between terms, and codes for a word that starts like one", () => {
    expect(complete("a | b")).toHaveLength(KEY_NAMES.length);
    expect(completionContext("err_ed", 6)).toEqual({ key: "code", typed: "err_ed", start: 0, end: 6 });
  });
});

test("words are cut at punctuation, folded, and taken singly in scripts that have no spaces", () => {
  expect(tokenize("src/Retry_cap.TS")).toEqual(["src", "retry", "cap", "ts"]);
  expect(tokenize("ИСПРАВЬ Cafe\u0301—修复bug ΟΔΟΣ")).toEqual(["исправь", "café", "修", "复", "bug", "οδοσ"]);
});
