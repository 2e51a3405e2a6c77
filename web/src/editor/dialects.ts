import type { Completion as Offer, CompletionSource } from "@codemirror/autocomplete";
import { completeFromList, ifNotIn } from "@codemirror/autocomplete";
import {
  keywordCompletionSource,
  MSSQL,
  PostgreSQL,
  schemaCompletionSource,
  SQLDialect,
  type SQLNamespace,
} from "@codemirror/lang-sql";
import type { Extension } from "@codemirror/state";
import type { Completion } from "../api/tabs";
import type { Dialect } from "../api/values";
import { quoted } from "../text/names";

const dialects: Record<Dialect, SQLDialect> = {
  tsql: SQLDialect.define({
    ...MSSQL.spec,
    keywords: `${MSSQL.spec.keywords ?? ""} go copy distribution hash round_robin replicate heap columnstore external label`,
    caseInsensitiveIdentifiers: true,
  }),
  spark: SQLDialect.define({
    keywords:
      "add all alter analyze and anti as asc between by cache case cast cluster clustered column columns comment create cross cube current database databases delete desc describe distinct distribute drop else end except exists explain external false following for format from full function group grouping having if in inner insert intersect interval into is join lateral left lifecycle like limit location matched merge msck not null nulls offset on options or order outer over overwrite partition partitioned partitions pivot preceding range rename repair replace right rlike rollup row rows select semi set sets show sort stored table tables tblproperties temporary then true truncate unbounded union update use using values view when where window with",
    types:
      "array bigint binary boolean char date datetime decimal double float int map smallint string struct timestamp tinyint varchar",
    identifierQuotes: "`",
    doubleQuotedStrings: true,
    backslashEscapes: true,
    caseInsensitiveIdentifiers: true,
  }),
  postgres: SQLDialect.define({ ...PostgreSQL.spec, caseInsensitiveIdentifiers: true }),
};

const defaultSchema = "dbo";

// CodeMirror splits the names of a namespace at dots.
const keyOf = (name: string) => name.replaceAll(".", "\\.");

function offer(name: string, type: string, dialect: Dialect): Offer {
  const isPlain = /^[\p{L}_][\p{L}\d_]*$/u.test(name);
  return { label: name, type, apply: isPlain ? undefined : quoted(name, dialect) };
}

function namespaceOf({ tables }: Completion, dialect: Dialect): SQLNamespace {
  const schemas = Map.groupBy(tables, (table) => table.schema);
  const entry = (name: string, type: string, children: SQLNamespace) =>
    [keyOf(name), { self: offer(name, type, dialect), children }] as const;
  const tableEntry = ({ name, columns }: Completion["tables"][number]) =>
    entry(
      name,
      "class",
      columns.map((column) => offer(column, "property", dialect)),
    );
  return Object.fromEntries(
    [...schemas].map(([schema, own]) =>
      entry(schema, "namespace", Object.fromEntries(own.map(tableEntry))),
    ),
  );
}

/** CodeMirror offers columns only after a table's name and a dot; this offers them alone. */
function columnsOfNamedTables({ tables }: Completion, dialect: Dialect): CompletionSource {
  const byName = Map.groupBy(tables, (table) => table.name.toLowerCase());
  const reach = 5000;
  return (context) => {
    const word = context.matchBefore(/[\w.\u0080-\uffff]*/);
    if (!word || word.text.includes(".") || (!word.text && !context.explicit)) return null;
    const near = context.state.sliceDoc(Math.max(0, context.pos - reach), context.pos + reach);
    const options = [...new Set(near.toLowerCase().match(/[\p{L}\d_]+/gu))]
      .flatMap((name) => byName.get(name) ?? [])
      .flatMap(({ name, columns }) =>
        columns.map((column) => ({
          ...offer(column, "property", dialect),
          detail: name,
          boost: 1,
        })),
      );
    return { from: word.from, options, validFor: /^\w*$/ };
  };
}

export function sqlSupport(name: Dialect, completion?: Completion): Extension {
  const dialect = dialects[name];
  const sources = [keywordCompletionSource(dialect, true)];
  if (completion) {
    const inCode = (source: CompletionSource) =>
      ifNotIn(["String", "LineComment", "BlockComment", "QuotedIdentifier"], source);
    const callables = [
      ...completion.functions.map((label) => ({ label, type: "function", boost: -1 })),
      ...completion.routines.map((routine) => ({
        ...offer(routine.name, "function", name),
        detail: routine.schema,
      })),
    ];
    sources.push(
      schemaCompletionSource({ dialect, schema: namespaceOf(completion, name), defaultSchema }),
      inCode(columnsOfNamedTables(completion, name)),
      inCode(ifNotIn(["CompositeIdentifier"], completeFromList(callables))),
    );
  }
  const { language } = dialect;
  return [language, sources.map((autocomplete) => language.data.of({ autocomplete }))];
}
