// A tab is a session of the warehouse. It keeps the events and the results of its last run.
import { at, get, release, send, useGet, withQuery } from "./client";
import type { Cell, Column, Dialect, Problem } from "./values";

export type TabEvent =
  | { kind: "message"; text: string }
  | { kind: "count"; rows: number }
  | { kind: "result"; index: number }
  | ({ kind: "error" } & Problem);

export interface Result {
  columns: Column[];
  rowCount: number;
  complete: boolean;
  truncated: boolean;
}

export interface Load {
  request: number;
  bytes: number;
  bytesRead: number;
  rowsLoaded: number;
  rowsRejected: number;
}

export interface Tab {
  id: string;
  dialect: Dialect;
  database: string;
  inTransaction: boolean;
  status: "idle" | "running" | "succeeded" | "failed" | "cancelled";
  elapsedMs: number;
  events: TabEvent[];
  next: number;
  results: Result[];
  load: Load | null;
}

export interface Completion {
  tables: { schema: string; name: string; columns: string[] }[];
  routines: { schema: string; name: string }[];
  functions: string[];
}

const maxPageRows = 1000;

export const openTab = (dialect: Dialect, database: string) =>
  send<Tab>("POST", "/tabs", { dialect, database });

export const runInTab = (id: string, sql: string, explain: boolean) =>
  send<Tab>("POST", at`/tabs/${id}/run`, { sql, explain });

export const cancelTab = (id: string) => send("POST", at`/tabs/${id}/cancel`);

export const closeTab = (id: string) => release(at`/tabs/${id}`);

// A script that prints without a pause would otherwise be asked for as fast as the server answers.
const leastMillisecondsBetweenPolls = 100;

/** Reports a run until it has ended, each time with all of its events so far. */
export async function followTab(started: Tab, report: (tab: Tab) => void) {
  let tab = started;
  report(tab);
  for (let polls = 0; tab.status === "running"; polls++) {
    if (polls > 2) await new Promise((wake) => setTimeout(wake, leastMillisecondsBetweenPolls));
    const news = await get<Tab>(at`/tabs/${tab.id}?after=${tab.next}`);
    tab = { ...news, events: news.events.length ? tab.events.concat(news.events) : tab.events };
    report(tab);
  }
  return tab;
}

export const errorsOf = (events: TabEvent[]) => events.filter((event) => event.kind === "error");

/** Gives a function that reads a stretch of a result's rows, however many pages that takes. */
export const resultReader =
  (id: string, result: number) => async (offset: number, limit: number, signal?: AbortSignal) => {
    const rows: Cell[][] = [];
    while (rows.length < limit) {
      const page = await get<{ rows: Cell[][] }>(
        withQuery(at`/tabs/${id}/results/${result}`, {
          offset: offset + rows.length,
          limit: Math.min(maxPageRows, limit - rows.length),
        }),
        signal,
      );
      if (page.rows.length === 0) break;
      rows.push(...page.rows);
    }
    return rows;
  };

export const exportAddress = (id: string, result: number, format: "csv" | "xlsx") =>
  at`/api/tabs/${id}/results/${result}/export?format=${format}`;

export const useCompletion = (database: string, dialect: Dialect) =>
  useGet<Completion>(withQuery("/completion", { database, dialect }));
