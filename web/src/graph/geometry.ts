export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export type Rectangle = Point & Size;

type View = Point & { zoom: number };

const margin = 16;
// Below it, names are too small to read.
const readableZoom = 0.72;

export function boundsOf(rectangles: Rectangle[]): Rectangle {
  if (rectangles.length === 0) return { x: 0, y: 0, width: 0, height: 0 };
  const x = Math.min(...rectangles.map((each) => each.x));
  const y = Math.min(...rectangles.map((each) => each.y));
  const right = Math.max(...rectangles.map((each) => each.x + each.width));
  const bottom = Math.max(...rectangles.map((each) => each.y + each.height));
  return { x, y, width: right - x, height: bottom - y };
}

export const centerOf = ({ x, y, width, height }: Rectangle) => ({
  x: x + width / 2,
  y: y + height / 2,
});

/** Shows everything if that is readable, and else what is around `start`, or the top left. */
export function openingView(
  all: Rectangle,
  window: Size,
  start: Rectangle | undefined,
  leastZoom = readableZoom,
): View {
  const across = (window.width - 2 * margin) / all.width;
  const down = (window.height - 2 * margin) / all.height;
  // What must be scrolled downwards anyway need only fit across.
  const fitting = down < leastZoom ? across : Math.min(across, down);
  const zoom = Math.max(leastZoom, Math.min(1, fitting));
  const wanted = start ? centerOf(start) : all;

  function shift(axis: "x" | "y", extent: "width" | "height") {
    const atStart = margin - all[axis] * zoom;
    const atEnd = window[extent] - margin - (all[axis] + all[extent]) * zoom;
    if (atEnd >= atStart) return Math.round((atStart + atEnd) / 2);
    return Math.round(Math.max(atEnd, Math.min(atStart, window[extent] / 2 - wanted[axis] * zoom)));
  }
  return { x: shift("x", "width"), y: shift("y", "height"), zoom };
}

/** The view, moved as little as it takes to have the shape in it. */
export function viewWith(shape: Rectangle, view: View, window: Size): View {
  function shift(axis: "x" | "y", extent: "width" | "height") {
    const atStart = margin - shape[axis] * view.zoom;
    const atEnd = window[extent] - margin - (shape[axis] + shape[extent]) * view.zoom;
    return Math.max(atStart, Math.min(atEnd, view[axis]));
  }
  return { x: shift("x", "width"), y: shift("y", "height"), zoom: view.zoom };
}
