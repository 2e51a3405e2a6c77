import { layOutColumns } from "./columnLayout";
import { boundsOf, type Point, type Rectangle } from "./geometry";
import { lanesOf } from "./lanes";
import type { Link } from "./links";

export interface LaneNode {
  id: string;
  name: string;
  layer: string;
  height: number;
}

export interface LaneLink extends Link {
  /** From the top of the node. Its middle, if not given. */
  fromY?: number;
  toY?: number;
}

/** Stands for the nodes of a column that there is no room for. */
export interface Fold extends LaneNode {
  members: LaneNode[];
}

export const maxColumnNodes = 10;
const nodeWidth = 184;
const columnGap = 52;
const lanePadding = 14;
const headingHeight = 40;
const foldHeight = 32;

const leftOf = (column: number) => column * (nodeWidth + columnGap);

function curve(points: Point[]) {
  const steps = points.map(({ x, y }, index) => {
    const from = points[index - 1];
    if (!from) return `M${x} ${y}`;
    const reach = x > from.x ? (x - from.x) / 2 : columnGap;
    return `C${from.x + reach} ${from.y} ${x - reach} ${y} ${x} ${y}`;
  });
  return steps.join("");
}

/**
 * The nodes come with the most important first. With `kept`, a crowded column shows only its first
 * nodes and those named there, and folds the others into one.
 */
export function layOutLanes(
  nodes: LaneNode[],
  links: LaneLink[],
  layers: string[],
  kept: Set<string> | null,
) {
  const lanes = lanesOf(nodes, links, layers);
  const folds: Fold[] = [];
  const foldOf = new Map<string, string>();

  const columns = lanes
    .flatMap((lane) => lane.columns)
    .map((column, index) => {
      if (!kept || column.length <= maxColumnNodes) return column;
      const members = column.slice(maxColumnNodes - 1).filter(({ id }) => !kept.has(id));
      if (members.length === 0) return column;
      const fold = {
        id: `\n${index}`,
        name: "",
        layer: "",
        height: foldHeight,
        isLast: true,
        members,
      };
      folds.push(fold);
      for (const { id } of members) foldOf.set(id, fold.id);
      return [...column.filter(({ id }) => !foldOf.has(id)), fold];
    });

  // Links that have come to share both ends are drawn as one.
  const bundles = [
    ...Map.groupBy(
      links.map((link) => {
        const [from, to] = [foldOf.get(link.from), foldOf.get(link.to)];
        const ends: LaneLink = {
          ...(from ? { from } : { from: link.from, fromY: link.fromY }),
          ...(to ? { to } : { to: link.to, toY: link.toY }),
        };
        return { ends, link, isFolded: Boolean(from ?? to) };
      }),
      ({ ends }) => JSON.stringify(ends),
    ).values(),
  ].flatMap(([first, ...others]) =>
    first && first.ends.from !== first.ends.to
      ? {
          ...first.ends,
          isFolded: first.isFolded,
          links: [first, ...others].map(({ link }) => link),
        }
      : [],
  );

  const { middleOf, wayOf } = layOutColumns(columns, bundles);
  const boxes = new Map<string, Rectangle>(
    columns.flatMap((column, index) =>
      column.map(({ id, height }) => {
        const y = Math.round(middleOf(id) - height / 2);
        return [id, { x: leftOf(index), y, width: nodeWidth, height }] as const;
      }),
    ),
  );

  const routes = bundles.flatMap((bundle) => {
    const [from, to] = [boxes.get(bundle.from), boxes.get(bundle.to)];
    if (!from || !to) return [];
    const points = [
      { x: from.x + nodeWidth, y: from.y + (bundle.fromY ?? from.height / 2) },
      ...wayOf(bundle).flatMap(({ column, middle }) =>
        [0, nodeWidth].map((across) => ({ x: leftOf(column) + across, y: Math.round(middle) })),
      ),
      { x: to.x - 7, y: to.y + (bundle.toY ?? to.height / 2) },
    ];
    return { ...bundle, path: `${curve(points)}h6` };
  });

  const all = boundsOf([...boxes.values()]);
  let firstColumn = 0;
  const bands = lanes.map(({ layer, columns: own }) => {
    const x = leftOf(firstColumn) - lanePadding;
    firstColumn += own.length;
    return {
      layer,
      size: own.flat().length,
      x,
      y: all.y - headingHeight,
      width: leftOf(own.length) - columnGap + 2 * lanePadding,
      height: all.height + headingHeight + lanePadding,
    };
  });

  return { boxes, folds, routes, bands };
}
