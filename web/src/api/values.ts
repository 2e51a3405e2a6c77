/** In UTC, as ISO 8601. */
export type Time = string;

export type Dialect = "tsql" | "spark" | "postgres";

export const dialectNames: Record<Dialect, string> = {
  tsql: "T-SQL",
  spark: "Spark SQL",
  postgres: "PostgreSQL",
};

/** Always text, so that a number keeps all its digits. */
export type Cell = string | null;

export interface Column {
  name: string;
  type: string;
  kind: "number" | "text" | "time" | "boolean" | "other";
}

export interface Rows {
  columns: Column[];
  rows: Cell[][];
  truncated: boolean;
}

/** Lines and columns count from 1, and 0 is no place. With a routine, the place is in its text. */
export interface Problem {
  number: number;
  message: string;
  line: number;
  column: number;
  routine: string;
}
