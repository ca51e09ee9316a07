import fs from "node:fs";
import path from "node:path";
import Database from "libsql";
import { expect, test } from "vitest";
import { unwrap } from "../workspace/testing/scratch";
import { MIGRATIONS } from "./generated/migrations";
import { readWithPrisma } from "./query/read-index";
import { scannedValues, scanTraces } from "./testing/plain-scan";
import { tracedWorkspace } from "./testing/scratch-index";

// `prisma migrate diff` needs a download, so the two sides are brought to one form here.

const SQL_TYPES = { Int: "INTEGER", BigInt: "BIGINT", String: "TEXT", Boolean: "BOOLEAN" };

function tablesInSchema() {
  const schema = fs.readFileSync(path.join(import.meta.dirname, "../../prisma/schema.prisma"), "utf8");
  const models = [...schema.matchAll(/^model \w+ \{\n(.*?)^\}/gms)].map(([, body]) => {
    const fields = [...body.matchAll(/^ {2}(\w+) +(\w+)(\??)(.*)$/gm)];
    const lists = (kind: string) => [
      ...fields.filter((field) => field[4].includes(`@${kind}`)).map((field) => field[1]),
      ...[...body.matchAll(new RegExp(`@@${kind}\\(\\[(.*?)\\]`, "g"))].map(([, list]) => list.replaceAll(" ", "")),
    ];
    const columns = fields.map(
      ([, name, type, optional]) => `${name} ${SQL_TYPES[type]}${optional ? "" : " NOT NULL"}`,
    );
    const table = { columns, key: lists("id").join(), unique: lists("unique").sort(), indexes: lists("index").sort() };
    return [/@@map\("(\w+)"\)/.exec(body)?.[1], table];
  });
  return Object.fromEntries(models);
}

function tablesInMigrations() {
  const db = new Database(":memory:");
  db.exec(MIGRATIONS.join("\n"));
  const all = (sql: string) => db.prepare(sql).pluck().all();
  const names = all(
    "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT GLOB 'sqlite_*' AND name NOT GLOB 'trace_words*'",
  );
  const tables = names.map((name) => {
    const indexes = (unique: number) =>
      all(`SELECT name FROM pragma_index_list('${name}') WHERE origin != 'pk' AND "unique" = ${unique}`)
        .map((index) => all(`SELECT name FROM pragma_index_info('${index}') ORDER BY seqno`).join())
        .sort();
    const columns = all(
      `SELECT name || ' ' || type || iif("notnull", ' NOT NULL', '') FROM pragma_table_info('${name}')`,
    );
    const key = all(`SELECT name FROM pragma_table_info('${name}') WHERE pk ORDER BY pk`).join();
    return [name, { columns, key, unique: indexes(1), indexes: indexes(0) }];
  });
  return Object.fromEntries(tables);
}

test("the migrations make exactly the tables, columns, keys and indexes of the Prisma schema", () => {
  expect(tablesInMigrations()).toEqual(tablesInSchema());
});

test.each(["protocol_attempts", "repair_injected_sha256", "online_context_injected"])(
  "%s is an indexed column",
  (column) => {
    expect(tablesInMigrations().traces.indexes).toContain(`${column},created_at`);
  },
);

test.each(["code", "cause"])("each %s of a trace is a row that the table's key finds", async (key) => {
  expect(tablesInMigrations().trace_terms.key).toBe("key,value,trace");
  const { ws } = tracedWorkspace(60, { failing: 0.5 });
  const expected = scanTraces(ws).flatMap((trace) => scannedValues(trace, key));
  const rows = unwrap(await readWithPrisma(ws, (prisma) => prisma.traceTerm.findMany({ where: { key } })));
  expect(expected.length).toBeGreaterThan(10);
  expect(rows.map(({ value, written }) => written ?? value).sort()).toEqual(expected.sort());
});
