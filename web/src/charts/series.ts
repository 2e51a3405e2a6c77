// From a result's rows to what a chart draws.
import type { Drawing } from "../api/charts";
import type { Cell, Column, Rows } from "../api/values";

export interface Series {
  name: string;
  values: (number | null)[];
  /** The values with all their digits. */
  texts: Cell[];
}

export interface Plot {
  labels: string[];
  series: Series[];
}

// As many as there are colours.
const maxSlices = 8;

/** A chart names its columns, so it cannot use two of one name. */
export const namedColumns = (columns: Column[]) =>
  columns.filter(({ name }) => columns.filter((other) => other.name === name).length === 1);

export function suggestDrawing(columns: Column[]): Drawing {
  const named = namedColumns(columns);
  const x = named.find(({ kind }) => kind !== "number") ?? named[0];
  const numbers = named.filter(({ kind }) => kind === "number");
  const y = numbers.findLast((column) => column !== x) ?? numbers[0];
  return { kind: x?.kind === "time" ? "line" : "bar", x: x?.name ?? "", y: y ? [y.name] : [] };
}

function pieOf(labels: string[], { name, values, texts }: Series): Plot | string {
  if (values.some((value) => value !== null && value < 0)) {
    return `A pie cannot show the negative values of ${name}.`;
  }
  const slices = labels
    .map((label, at) => ({ label, value: values[at] ?? 0, text: texts[at] ?? null }))
    .sort((one, other) => other.value - one.value);
  if (slices.length > maxSlices) {
    const rest = slices.splice(maxSlices - 1);
    const value = rest.reduce((sum, slice) => sum + slice.value, 0);
    slices.push({ label: `${rest.length} others`, value, text: value.toLocaleString("en") });
  }
  return {
    labels: slices.map(({ label }) => label),
    series: [
      { name, values: slices.map(({ value }) => value), texts: slices.map(({ text }) => text) },
    ],
  };
}

/** Each row is one point. Gives the reason instead, if there is nothing to draw. */
export function plotOf({ columns, rows }: Rows, { kind, x, y }: Drawing): Plot | string {
  const indexOf = (name: string) => columns.findIndex((column) => column.name === name);
  const missing = [x, ...y].find((name) => indexOf(name) < 0);
  if (y.length > 0 && missing !== undefined) return `The result has no column ${missing}.`;

  const cellsOf = (name: string) => {
    const index = indexOf(name);
    return rows.map((row) => row[index] ?? null);
  };
  const labels = cellsOf(x).map((cell) => cell ?? "NULL");
  const series = y.map((name) => {
    const texts = cellsOf(name);
    const values = texts.map((text) =>
      Number.isFinite(Number(text ?? NaN)) ? Number(text) : null,
    );
    return { name, values, texts };
  });
  if (!series[0]) return "A chart needs a column of numbers, with a name of its own.";
  if (rows.length === 0) return "The result has no rows.";
  return kind === "pie" ? pieOf(labels, series[0]) : { labels, series };
}
