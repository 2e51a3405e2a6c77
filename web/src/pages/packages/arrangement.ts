// Where the parts of a container or a data flow go, and the lines between them.
import { Graph, layout } from "@dagrejs/dagre";
import { getSmoothStepPath, Position } from "@xyflow/react";
import type { Box } from "../../api/packages";
import { boundsOf, centerOf, type Rectangle, type Size } from "../../graph/geometry";
import type { Link } from "../../graph/links";
import { cardHeight } from "../../graph/NodeCard";

export const partSize = { width: 232, height: cardHeight };

export interface Part extends Size {
  id: string;
  box: Box | null;
}

const clearance = 18;
// The designer's shapes are narrower than ours, so its drawing is spread until none touch.
const spreads = [
  [1.1, 1.25],
  [1.3, 1.25],
  [1.6, 1.25],
  [1.3, 1.6],
  [1.6, 1.6],
  [2, 1.6],
] as const;

const touch = (one: Rectangle, other: Rectangle) =>
  one.x < other.x + other.width + clearance &&
  other.x < one.x + one.width + clearance &&
  one.y < other.y + other.height + clearance &&
  other.y < one.y + one.height + clearance;

function asDesigned(parts: Part[]) {
  for (const [across, down] of spreads) {
    const placed = parts.flatMap(({ id, box, width, height }) => {
      if (!box) return [];
      const x = centerOf(box).x * across - width / 2;
      return { id, x, y: box.y * down, width, height };
    });
    if (placed.length < parts.length) return undefined;
    if (!placed.some((one, at) => placed.slice(0, at).some((other) => touch(one, other))))
      return placed;
  }
  return undefined;
}

function topDown(parts: Part[], links: Link[]) {
  const graph = new Graph().setGraph({ nodesep: 40, ranksep: 64 });
  // By number, since names are the user's and dagre keeps them as keys of objects.
  const numbers = new Map(parts.map(({ id }, index) => [id, String(index)]));
  const placed = parts.map(({ id, width, height }) => ({ id, width, height, x: 0, y: 0 }));
  placed.forEach((part, index) => graph.setNode(String(index), part));
  for (const { from, to } of links) {
    const [source, target] = [numbers.get(from), numbers.get(to)];
    if (source && target) graph.setEdge(source, target, {});
  }
  layout(graph);
  return placed.map(({ id, x, y, width, height }) => ({
    id,
    x: x - width / 2,
    y: y - height / 2,
    width,
    height,
  }));
}

/** As in the designer if the file says how, and else from top to bottom. Starts at 0, 0. */
export function arrange(parts: Part[], links: Link[]) {
  const placed = asDesigned(parts) ?? topDown(parts, links);
  const { x, y, width, height } = boundsOf(placed);
  const moved = placed.map(
    ({ id, ...box }) => [id, { ...box, x: box.x - x, y: box.y - y }] as const,
  );
  return { boxes: new Map(moved), width, height };
}

function sidesBetween(from: Rectangle, to: Rectangle) {
  if (to.y >= from.y + from.height + clearance) return [Position.Bottom, Position.Top] as const;
  if (to.x >= from.x + from.width) return [Position.Right, Position.Left] as const;
  if (from.x >= to.x + to.width) return [Position.Left, Position.Right] as const;
  return [Position.Top, Position.Bottom] as const;
}

const outwards = { top: [0, -1], bottom: [0, 1], left: [-1, 0], right: [1, 0] } as const;

/** `shift` moves the start along the lower side, so that a part's outputs can be told apart. */
function connect(from: Rectangle, to: Rectangle, shift = 0) {
  const [sourcePosition, targetPosition] = sidesBetween(from, to);
  const middleOf = (box: Rectangle, side: Position) => ({
    x: centerOf(box).x + (outwards[side][0] * box.width) / 2,
    y: centerOf(box).y + (outwards[side][1] * box.height) / 2,
  });
  const [start, end] = [middleOf(from, sourcePosition), middleOf(to, targetPosition)];
  if (sourcePosition === Position.Bottom) {
    start.x += shift;
    // A step of a few pixels would look like a fault.
    if (Math.abs(end.x - start.x) < to.width / 3) end.x = start.x;
  }
  // A line downwards turns early, which leaves its last stretch to the label.
  const turns = sourcePosition === Position.Bottom && end.x !== start.x;
  const centerY = turns ? start.y + clearance - 4 : undefined;
  const [path, x, y] = getSmoothStepPath({
    sourceX: start.x,
    sourceY: start.y,
    targetX: end.x,
    targetY: end.y,
    sourcePosition,
    targetPosition,
    centerY,
    offset: 4,
    borderRadius: 8,
  });
  return {
    path,
    middle: centerY === undefined ? { x, y } : { x: end.x, y: (centerY + end.y) / 2 - 2 },
  };
}

/** Gives each link its line. Those from one part leave it side by side, in the order of their ends. */
export function connectAll<L extends Link>(links: L[], boxes: Map<string, Rectangle>) {
  const ends = links.flatMap((link) => {
    const [from, to] = [boxes.get(link.from), boxes.get(link.to)];
    return from && to ? { link, from, to } : [];
  });
  const bySide = Map.groupBy(ends, ({ link, from, to }) => sidesBetween(from, to)[0] + link.from);
  return [...bySide.values()].flatMap((own) =>
    own
      .sort((one, other) => one.to.x - other.to.x)
      .map(({ link, from, to }, index) => {
        const step = Math.min(48, from.width / own.length);
        return { link, ...connect(from, to, (index - (own.length - 1) / 2) * step) };
      }),
  );
}
