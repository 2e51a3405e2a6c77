import { leastWidth, type PlacedColumn } from "./widths";

interface HeaderProps {
  columns: PlacedColumn[];
  gutter: number;
  scrolled: number;
  onResize: (column: number, width: number) => void;
}

export function Header({ columns, gutter, scrolled, onResize }: HeaderProps) {
  return (
    <div className="grid-row grid-header" role="row" aria-rowindex={1}>
      {columns.map(({ index, name, type, kind, left, width }) => (
        <div
          key={index}
          className={kind}
          role="columnheader"
          aria-colindex={index + 1}
          title={`${name} ${type}`}
          style={{ left: left - scrolled, width }}
        >
          <div className="clip strong">{name || "(no name)"}</div>
          <div className="clip type">{type}</div>
          <div
            className="resizer"
            onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
            onPointerMove={({ currentTarget, pointerId, clientX }) => {
              if (!currentTarget.hasPointerCapture(pointerId)) return;
              const grown = clientX - currentTarget.getBoundingClientRect().right;
              onResize(index, Math.max(leastWidth, width + grown));
            }}
          />
        </div>
      ))}
      <div className="gutter" aria-hidden style={{ width: gutter }} />
    </div>
  );
}
