import type { Dialect } from "../api/values";

const quotes: Record<Dialect, [string, string]> = {
  tsql: ["[", "]"],
  spark: ["`", "`"],
  postgres: ['"', '"'],
};

export function quoted(name: string, dialect: Dialect) {
  const [open, close] = quotes[dialect];
  return open + name.replaceAll(close, close + close) + close;
}

interface Named {
  schema: string;
  name: string;
}

export const quotedTable = ({ schema, name }: Named, dialect: Dialect) =>
  `${quoted(schema, dialect)}.${quoted(name, dialect)}`;

export const dotted = ({ schema, name }: Named) => `${schema}.${name}`;

export function firstRowsQuery(table: Named, dialect: Dialect) {
  const from = `FROM ${quotedTable(table, dialect)}`;
  return dialect === "tsql" ? `SELECT TOP 1000 *\n${from};` : `SELECT *\n${from}\nLIMIT 1000;`;
}
