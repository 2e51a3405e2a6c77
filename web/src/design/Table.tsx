import type { ReactNode } from "react";

export interface TableColumn<T> {
  title: string;
  cell: (row: T, index: number) => ReactNode;
  /** In pixels or percent. Columns without one share what is left. */
  width?: number | `${number}%`;
  look?: "number" | "time" | "mono" | "muted" | "strong" | "wraps";
  /** Leaves the title to screen readers. */
  untitled?: boolean;
}

export const actionsColumn = <T,>(
  width: number,
  buttons: (row: T) => ReactNode,
): TableColumn<T> => ({
  title: "Actions",
  untitled: true,
  width,
  cell: (row) => <div className="row icons">{buttons(row)}</div>,
});

interface TableProps<T> {
  label: string;
  rows: readonly T[];
  columns: readonly (TableColumn<T> | false)[];
  /** For a list that changes, so that a row's focus and dialogs stay with it. */
  keyOf?: (row: T) => string | number;
  empty?: ReactNode;
  isCurrent?: (row: T) => boolean;
  /** A wider target for the mouse. The row must also have a link or a button, for the keyboard. */
  onPress?: (row: T) => void;
}

/** For lists of up to some hundreds of rows. Results go in a Grid. */
export function Table<T>(props: TableProps<T>) {
  const { label, rows, keyOf, empty, isCurrent, onPress } = props;
  if (rows.length === 0 && empty) return empty;
  const columns = props.columns.filter((column) => column !== false);
  return (
    <div className="scrolls grow" tabIndex={0} role="group" aria-label={label}>
      <table className="table" aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ title, width, look, untitled }, place) => (
              <th key={place} style={{ width }} className={look === "number" ? look : undefined}>
                <span className={untitled ? "unseen" : undefined}>{title}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr
              key={keyOf?.(row) ?? index}
              className={onPress && "pressable"}
              aria-current={isCurrent?.(row)}
              onClick={(event) => {
                if (!(event.target as Element).closest("a, button, input, dialog")) onPress?.(row);
              }}
            >
              {columns.map(({ cell, look }, place) => {
                const content = cell(row, index);
                const title = typeof content === "string" && look !== "wraps" ? content : undefined;
                return (
                  <td key={place} className={look} title={title}>
                    {content}
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
