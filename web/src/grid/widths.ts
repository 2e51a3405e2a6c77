import type { Cell, Column } from "../api/values";

const characterWidth = 7.3;
const padding = 22;
export const leastWidth = 56;
const mostWidth = 380;

// Chinese and the like take about two places.
const placesOf = (text: string) => text.replace(/[\u2e80-\uffef]/g, "..").length;

export function fittingWidth(column: Column, sample: (Cell | undefined)[]) {
  const texts = [column.name, column.type, ...sample.map((cell) => cell ?? "NULL")];
  const places = Math.max(...texts.map(placesOf));
  return Math.max(leastWidth, Math.min(mostWidth, Math.ceil(places * characterWidth) + padding));
}

export const gutterWidth = (rows: number) => String(rows).length * characterWidth + padding + 4;

/** Each column's place, after the gutter. */
export function placeColumns(columns: Column[], widths: number[], gutter: number) {
  let end = gutter;
  const placed = columns.map((column, index) => {
    const width = widths[index] ?? leastWidth;
    end += width;
    return { ...column, index, width, left: end - width };
  });
  return { placed, totalWidth: end };
}

export type PlacedColumn = ReturnType<typeof placeColumns>["placed"][number];
