import { at, send, useGet, withQuery } from "./client";
import type { TaskRun } from "./jobs";
import type { Cell, Dialect, Rows, Time } from "./values";

export interface Database {
  name: string;
  paused: boolean;
  /** It cannot be paused. */
  system: boolean;
  schemas: string[];
  foreignServers: string[];
}

export type Kind = "table" | "view" | "external" | "lake" | "foreign";

export interface Summary {
  id: number;
  database: string;
  schema: string;
  name: string;
  kind: Kind;
  layer: string;
  comment: string;
  modified: Time;
}

export interface Found extends Summary {
  columnCount: number;
  matchedColumns: string[];
}

export interface Facet {
  name: string;
  count: number;
}

interface Findings {
  total: number;
  tables: Found[];
  facets: Record<"databases" | "layers" | "kinds", Facet[]>;
}

export interface Statistic {
  name: string;
  columns: string[];
  rows: number;
  sampled: number;
  computed: Time;
  distinct: number | null;
  histogram: { key: Cell; rows: number }[];
}

export interface TableDetails extends Summary {
  owner: string;
  created: Time;
  location: string;
  distribution: string;
  partitionedBy: string[];
  columns: { name: string; type: string; nullable: boolean; comment: string; isKey: boolean }[];
  statistics: Statistic[];
  ddl: string | null;
  ddlDialect: Dialect;
  checks: { name: string; date: string; passed: boolean; blocking: boolean; finding: string }[];
  lastWrite: (TaskRun & { project: string }) | null;
}

interface Size {
  rows: number | null;
  bytes: number | null;
}

export interface Storage extends Size {
  partitions: (Size & { name: string })[];
}

export interface Lineage {
  tables: Summary[];
  edges: { source: number; target: number }[];
  columnEdges: { source: number; sourceColumn: string; target: number; targetColumn: string }[];
  layers: string[];
  truncated: boolean;
}

export interface NewColumn {
  name: string;
  type: string;
  nullable: boolean;
  comment: string;
}

interface NewObject {
  database: string;
  schema: string;
  name: string;
  comment: string;
}

export interface NewTable extends NewObject {
  columns: NewColumn[];
  primaryKey: string[];
  distribution?: "round_robin" | "replicate" | "hash";
  distributionColumns?: string[];
}

export interface NewForeignTable extends NewObject {
  server: string;
  sourceDatabase?: string;
  sourceSchema?: string;
  sourceTable: string;
  columns?: NewColumn[];
}

export const useDatabases = () => useGet<{ databases: Database[]; layers: string[] }>("/databases");

type Search = Partial<Record<"q" | "database" | "layer" | "kind", string>> & {
  offset?: number;
  limit: number;
};

export const useTableSearch = (search: Search) =>
  useGet<Findings>(withQuery("/tables", search), { steady: true });

export const useTable = (id: string | number) =>
  useGet<TableDetails>(at`/tables/${id}`, { enabled: id !== "" });

export const useStorage = (id: number) =>
  useGet<Storage>(at`/tables/${id}/storage`, { costly: true });

export const usePreview = (id: number) => useGet<Rows>(at`/tables/${id}/preview`, { costly: true });

export const createTable = (table: NewTable | NewForeignTable, dryRun: boolean) =>
  send<{ sql: string; id: number | null }>(
    "POST",
    "server" in table ? "/foreign-tables" : "/tables",
    { ...table, dryRun },
  );

type Scope = Record<"table" | "column" | "direction" | "depth" | "database", string> & {
  columns: boolean;
};

export const useLineage = (scope: Scope) => useGet<Lineage>(withQuery("/lineage", scope));
