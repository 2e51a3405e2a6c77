import { useQuery } from "@tanstack/react-query";
import { resultReader, type Result, type Tab } from "../../api/tabs";
import type { Rows } from "../../api/values";
import type { Run } from "./workbench";

export interface ResultProps {
  run: Run;
  tab: Tab;
  index: number;
  result: Result;
}

/** Waits until the result has that many rows, or all that it will get. */
export function useFirstRows({ run, tab, index, result }: ResultProps, most: number) {
  const { columns, rowCount, complete } = result;
  return useQuery({
    queryKey: ["first rows", run.key, index],
    queryFn: async ({ signal }): Promise<Rows> => ({
      columns,
      rows: await resultReader(tab.id, index)(0, Math.min(most, rowCount), signal),
      truncated: rowCount > most || !complete,
    }),
    enabled: complete || rowCount > most || !run.isRunning,
    staleTime: "static",
    gcTime: 20_000,
  });
}
