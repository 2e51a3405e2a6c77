// The addresses of pages that other pages lead to.
import { withQuery } from "../api/client";

export const tableLink = (id: number) => `/tables/${id}`;

export const lineageLink = (table: number, column?: string) =>
  withQuery("/lineage", { table, by: column && "column", column });

export const projectLink = (name: string, more: Record<string, string> = {}) =>
  withQuery("/jobs/project", { name, ...more });

export const requestLink = (request: number) => withQuery("/activity", { request });

export const dashboardLink = (name: string) => withQuery("/dashboards", { name });
