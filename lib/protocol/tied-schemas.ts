// Schemas for stored values whose types are written by hand. The compiler holds each schema to its type.
import * as z from "zod";

/** A schema for every field, optional ones too, so that a field which the type gains must be added here. */
type Fields<T> = { [Name in keyof T & string]: z.ZodType<T[Name]> };

export function objectOf<T>(fields: Fields<T>): z.ZodType<T> {
  return z.looseObject(fields) as z.ZodType<T>;
}

/** Checks only these fields of an object: the ones that its readers can't do without. */
export function objectWith<T>(fields: Partial<Fields<T>>): z.ZodType<T> {
  return z.looseObject(fields) as z.ZodType<T>;
}

/** A word from a list that grows, such as an error code. A new one needs no new format. */
export function wordOf<T extends string>(): z.ZodType<T> {
  return z.custom<T>((value) => typeof value === "string");
}
