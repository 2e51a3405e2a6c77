import { useId, useState, type KeyboardEvent } from "react";
import type { Cell, Column } from "../api/values";
import { Dialog } from "../design/Dialog";
import { ErrorNotice, Failure } from "../design/states";
import { count } from "../text/format";
import "./grid.css";
import { Header } from "./Header";
import { readRows, useRows, type GridRows } from "./rows";
import { boundsOf, clipboardText, placeAfter, type Place, type Selection } from "./selection";
import { useViewport } from "./useViewport";
import { gutterWidth, placeColumns, useWidths } from "./widths";

// These two are in grid.css too.
const rowHeight = 26;
const headerHeight = 42;
const maxCopiedRows = 20_000;
const maxShownCharacters = 300;

interface GridProps {
  label: string;
  columns: Column[];
  rows: GridRows;
}

const origin = { row: 0, column: 0 };

/** Shows any number of rows and columns, of which only those in view are in the page. */
export function Grid({ label, columns, rows }: GridProps) {
  const id = useId();
  const { scroller, top, left, width, height, scrollHeight, scrollTo, onScroll } = useViewport(
    headerHeight + rows.length * rowHeight,
  );
  const first = Math.floor(top / rowHeight);
  const end = Math.min(rows.length, Math.ceil((top + height) / rowHeight));
  const { rowAt, failed } = useRows(rows, first, end);

  const [selection, setSelection] = useState<Selection>({ anchor: origin, head: origin });
  const [opened, setOpened] = useState<{ name: string; value: Cell }>();
  const [copyError, setCopyError] = useState<Error>();

  const shownRows = Array.from({ length: end - first }, (_, index) => first + index);
  const { widths, resize } = useWidths(columns, shownRows.map(rowAt));
  const gutter = gutterWidth(rows.length);
  const { placed, totalWidth } = placeColumns(columns, widths, gutter);
  const inView = placed.filter((each) => each.left + each.width > left && each.left < left + width);
  const bounds = boundsOf(selection);
  const { head } = selection;
  const last = { row: rows.length - 1, column: columns.length - 1 };

  const select = (place: Place, extend: boolean) =>
    setSelection({ anchor: extend ? selection.anchor : place, head: place });

  function reveal({ row, column }: Place) {
    const { left: start = 0, width: span = 0 } = placed[column] ?? {};
    scrollTo(
      Math.min(Math.max(top, headerHeight + (row + 1) * rowHeight - height), row * rowHeight),
      Math.min(Math.max(left, start + span - width), start - gutter),
    );
  }

  function open() {
    const value = rowAt(head.row)?.[head.column];
    if (value !== undefined) setOpened({ name: columns[head.column]?.name ?? "", value });
  }

  async function copy() {
    const limit = bounds.bottom - bounds.top + 1;
    if (limit > maxCopiedRows) {
      throw new Error(`At most ${count(maxCopiedRows)} rows can be copied. Export the result.`);
    }
    const cut = <T,>(row: T[]) => row.slice(bounds.left, bounds.right + 1);
    const read = await readRows(rows, bounds.top, limit);
    await navigator.clipboard.writeText(clipboardText(read.map(cut), cut(columns)));
  }

  function onKeyDown(event: KeyboardEvent) {
    const command = event.ctrlKey || event.metaKey;
    const place = placeAfter(event, head, last, Math.floor((height - headerHeight) / rowHeight));
    if (place) {
      select(place, event.shiftKey);
      reveal(place);
    } else if (command && event.key === "a") setSelection({ anchor: last, head: origin });
    else if (command && event.key === "c") copy().catch(setCopyError);
    else if (!command && event.key === "Enter") open();
    else return;
    event.preventDefault();
  }

  function cellOf(row: number, { index: column, ...placing }: (typeof placed)[number]) {
    const value = rowAt(row)?.[column];
    const isHead = row === head.row && column === head.column;
    return (
      <div
        key={column}
        id={isHead ? id : undefined}
        className={`${placing.kind}${value === null ? " null" : ""}${isHead ? " head" : ""}`}
        role="gridcell"
        aria-colindex={column + 1}
        aria-selected={
          row >= bounds.top &&
          row <= bounds.bottom &&
          column >= bounds.left &&
          column <= bounds.right
        }
        style={{ left: placing.left - left, width: placing.width }}
        onPointerDown={(event) => select({ row, column }, event.shiftKey)}
        onPointerEnter={(event) => {
          const isDragging = event.buttons === 1 && document.activeElement === scroller.current;
          if (isDragging) select({ row, column }, true);
        }}
        onDoubleClick={open}
      >
        {value === null ? "NULL" : value?.slice(0, maxShownCharacters).replace(/\r?\n/g, "↵")}
      </div>
    );
  }

  const isHeadInView =
    head.row >= first && head.row < end && inView.some(({ index }) => index === head.column);

  return (
    <div className="grid fill">
      <div
        className="grid-scroller"
        ref={scroller}
        role="grid"
        tabIndex={0}
        aria-label={label}
        aria-rowcount={rows.length + 1}
        aria-colcount={columns.length}
        aria-multiselectable
        aria-activedescendant={isHeadInView ? id : undefined}
        onScroll={onScroll}
        onKeyDown={onKeyDown}
      >
        <div style={{ width: totalWidth, height: scrollHeight }}>
          <div className="grid-window" style={{ width, height }}>
            <Header columns={inView} gutter={gutter} scrolled={left} onResize={resize} />
            {shownRows.map((row) => (
              <div
                key={row}
                className="grid-row"
                role="row"
                aria-rowindex={row + 2}
                style={{ top: headerHeight + row * rowHeight - top }}
              >
                {inView.map((column) => cellOf(row, column))}
                <div className="gutter" aria-hidden style={{ width: gutter }}>
                  {row + 1}
                </div>
              </div>
            ))}
          </div>
        </div>
      </div>
      {rows.length === 0 && <p className="grid-cover placeholder">No rows.</p>}
      {failed?.error && (
        <div className="grid-cover fill">
          <Failure error={failed.error} retry={failed.refetch} />
        </div>
      )}
      {opened && (
        <Dialog wide title={opened.name || "Value"} onClose={() => setOpened(undefined)}>
          <pre className="text-block">{opened.value ?? "NULL"}</pre>
        </Dialog>
      )}
      {copyError && (
        <Dialog title="Copy" onClose={() => setCopyError(undefined)}>
          <ErrorNotice error={copyError} />
        </Dialog>
      )}
    </div>
  );
}
