import { useState } from "react";
import type { Cell, Column } from "../api/values";

const characterWidth = 7.3;
const padding = 22;
export const leastWidth = 56;
const mostWidth = 380;

// Chinese and the like take about two places.
const placesOf = (text: string) => text.slice(0, 60).replace(/[\u2e80-\uffef]/g, "..").length;

function fittingWidth(column: Column, sample: (Cell | undefined)[]) {
  const texts = [column.name, column.type, ...sample.map((cell) => cell ?? "NULL")];
  const places = Math.max(...texts.map(placesOf));
  return Math.max(leastWidth, Math.min(mostWidth, Math.ceil(places * characterWidth) + padding));
}

/** A column grows to fit the rows that come into view, until the user gives it a width. */
export function useWidths(columns: Column[], inView: (Cell[] | undefined)[]) {
  const [grown, setGrown] = useState<number[]>([]);
  const [chosen, setChosen] = useState<Record<number, number>>({});
  const fitted = columns.map((column, index) =>
    Math.max(
      grown[index] ?? 0,
      fittingWidth(
        column,
        inView.map((row) => row?.[index]),
      ),
    ),
  );
  if (fitted.some((width, index) => width !== grown[index])) setGrown(fitted);
  return {
    widths: fitted.map((width, index) => chosen[index] ?? width),
    resize: (column: number, width: number) => setChosen({ ...chosen, [column]: width }),
  };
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
