import { useQuery } from "@tanstack/react-query";
import { at, send, useGet } from "./client";
import type { Dialect, Rows } from "./values";

export interface Drawing {
  kind: "bar" | "line" | "pie";
  /** Names of columns. */
  x: string;
  y: string[];
}

export interface Chart extends Drawing {
  title: string;
  dashboard: string;
  position: number;
  dialect: Dialect;
  database: string;
  sql: string;
}

export type SavedChart = Chart & { id: string };

export const maxChartRows = 5000;

export const useCharts = () => useGet<{ charts: SavedChart[] }>("/charts");

export const addChart = (chart: Chart) => send<SavedChart>("POST", "/charts", chart);

export const changeChart = ({ id, ...chart }: SavedChart) => send("PUT", at`/charts/${id}`, chart);

export const deleteChart = (id: string) => send("DELETE", at`/charts/${id}`);

// The query may be a costly one: it runs when its chart appears, and then only when asked to.
export const useChartData = (id: string, refreshes: number) =>
  useQuery({
    queryKey: ["chart data", id, refreshes],
    queryFn: ({ signal }) => send<Rows>("POST", at`/charts/${id}/data`, {}, { signal }),
    staleTime: "static",
    gcTime: 0,
  });
