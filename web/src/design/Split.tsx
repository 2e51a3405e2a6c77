import { useRef, useState, type ReactNode } from "react";

const least = 12;
const most = 85;

/** Two panes, one above the other, with a divider for the mouse and the arrow keys. */
export function Split({ top, bottom }: { top: ReactNode; bottom: ReactNode }) {
  const frame = useRef<HTMLDivElement>(null);
  const [percent, setPercent] = useState(40);
  const resize = (to: number) => setPercent(Math.round(Math.min(most, Math.max(least, to))));

  return (
    <div className="fill" ref={frame}>
      <div className="fill" style={{ flex: percent }}>
        {top}
      </div>
      <div
        className="divider"
        role="separator"
        tabIndex={0}
        aria-label="Height of the upper pane"
        aria-valuenow={percent}
        aria-valuemin={least}
        aria-valuemax={most}
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={(event) => {
          if (!frame.current || !event.currentTarget.hasPointerCapture(event.pointerId)) return;
          const box = frame.current.getBoundingClientRect();
          resize(((event.clientY - box.top) / box.height) * 100);
        }}
        onKeyDown={(event) => {
          if (event.key === "ArrowUp") resize(percent - 5);
          if (event.key === "ArrowDown") resize(percent + 5);
        }}
      />
      <div className="fill" style={{ flex: 100 - percent }}>
        {bottom}
      </div>
    </div>
  );
}
