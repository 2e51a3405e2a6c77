import { useQueries } from "@tanstack/react-query";
import type { Cell } from "../api/values";

/** Rows that stay on the server. */
export interface PagedRows {
  /** Differs for each result. */
  key: string;
  length: number;
  read: (offset: number, limit: number, signal?: AbortSignal) => Promise<Cell[][]>;
}

export type GridRows = Cell[][] | PagedRows;

const pageRows = 200;
// Dragging the scroll bar passes hundreds of pages, of which only the last is worth asking for.
const millisecondsInView = 40;

export const readRows = (rows: GridRows, offset: number, limit: number) =>
  Array.isArray(rows)
    ? Promise.resolve(rows.slice(offset, offset + limit))
    : rows.read(offset, limit);

function pagesOf(rows: PagedRows, first: number, end: number) {
  const pages = [];
  for (let offset = first - (first % pageRows); offset < end; offset += pageRows) {
    const limit = Math.min(pageRows, rows.length - offset);
    pages.push({
      queryKey: ["rows", rows.key, offset, limit],
      queryFn: async ({ signal }: { signal: AbortSignal }) => {
        if (offset > 0) await new Promise((wake) => setTimeout(wake, millisecondsInView));
        signal.throwIfAborted();
        return rows.read(offset, limit, signal);
      },
      staleTime: "static" as const,
      gcTime: 20_000,
    });
  }
  return pages;
}

/** Has the rows from `first` to before `end` fetched. A row is undefined until it has come. */
export function useRows(rows: GridRows, first: number, end: number) {
  const pages = useQueries({ queries: Array.isArray(rows) ? [] : pagesOf(rows, first, end) });
  const firstPage = Math.floor(first / pageRows);
  return {
    failed: pages.find((page) => page.error),
    rowAt: (index: number) =>
      Array.isArray(rows)
        ? rows[index]
        : pages[Math.floor(index / pageRows) - firstPage]?.data?.[index % pageRows],
  };
}
