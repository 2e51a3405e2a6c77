import type { KeyboardEvent } from "react";
import type { Cell, Column } from "../api/values";

export interface Place {
  row: number;
  column: number;
}

export interface Selection {
  anchor: Place;
  head: Place;
}

export function boundsOf({ anchor, head }: Selection) {
  return {
    top: Math.min(anchor.row, head.row),
    bottom: Math.max(anchor.row, head.row),
    left: Math.min(anchor.column, head.column),
    right: Math.max(anchor.column, head.column),
  };
}

/** Where a key leads, as in a spreadsheet. Undefined for a key that leads nowhere. */
export function placeAfter(event: KeyboardEvent, from: Place, last: Place, pageRows: number) {
  const far = event.ctrlKey || event.metaKey;
  const step = far ? Infinity : 1;
  const moves: Record<string, [number, number]> = {
    ArrowUp: [-step, 0],
    ArrowDown: [step, 0],
    ArrowLeft: [0, -step],
    ArrowRight: [0, step],
    PageUp: [-pageRows, 0],
    PageDown: [pageRows, 0],
    Home: [far ? -Infinity : 0, -Infinity],
    End: [far ? Infinity : 0, Infinity],
  };
  const move = moves[event.key];
  const within = (value: number, most: number) => Math.max(0, Math.min(most, value));
  return (
    move && {
      row: within(from.row + move[0], last.row),
      column: within(from.column + move[1], last.column),
    }
  );
}

function spreadsheetField(cell: Cell, column: Column | undefined) {
  if (cell === null) return "";
  const text = column?.kind !== "number" && /^[=+\-@\t\r\n]/.test(cell) ? `'${cell}` : cell;
  return /["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** One cell is copied as it is. Several are meant for a spreadsheet, which must find no formula. */
export function clipboardText(rows: Cell[][], columns: Column[]) {
  if (rows.length === 1 && columns.length === 1) return rows[0]?.[0] ?? "";
  const line = (row: Cell[]) => row.map((cell, at) => spreadsheetField(cell, columns[at]));
  return rows.map((row) => line(row).join("\t")).join("\n");
}
