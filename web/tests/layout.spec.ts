import { expect, test } from "@playwright/test";
import { layOutLanes, maxColumnNodes } from "../src/graph/laneLayout";

const layers = ["ODS", "DWD", "APP"];

/** With cycles, loops, links against the order of the layers, and nodes in no layer. */
function randomGraph(seed: number) {
  let state = seed;
  const below = (limit: number) => (state = (state * 48271) % 0x7fffffff) % limit;
  const size = 1 + below(150);
  const nodes = Array.from({ length: size }, (_, index) => ({
    id: String(index),
    name: String(index),
    layer: layers[below(4)] ?? "",
    height: 44 + 22 * below(4),
  }));
  const links = Array.from({ length: below(2 * size) }, () => ({
    from: String(below(size)),
    to: String(below(size)),
  }));
  return { nodes, links };
}

test("any graph is laid out whole, by layer and without overlaps", () => {
  for (let seed = 1; seed <= 60; seed++) {
    const { nodes, links } = randomGraph(seed);
    const isFolded = seed % 2 === 0;
    const { boxes, folds, routes, bands } = layOutLanes(
      nodes,
      links,
      layers,
      isFolded ? new Set() : null,
    );
    const faults: string[] = [];

    const folded = new Map(
      folds.flatMap(({ id, members }) => members.map((each) => [each.id, id])),
    );
    const shownAs = (id: string) => folded.get(id) ?? id;
    for (const { id, layer } of nodes) {
      const x = boxes.get(shownAs(id))?.x ?? NaN;
      const band = bands.find((each) => each.x < x && x < each.x + each.width);
      if (band?.layer !== layer) faults.push(`${id} is not in its lane`);
    }

    for (const [x, column] of Map.groupBy(boxes.values(), (box) => box.x)) {
      if (isFolded && column.length > maxColumnNodes) faults.push(`too many at ${x}`);
      column.sort((one, other) => one.y - other.y);
      column.forEach(({ y, height }, index) => {
        if (!(y + height < (column[index + 1]?.y ?? Infinity)))
          faults.push(`overlap at ${x}, ${y}`);
      });
    }

    const drawn = new Set(
      routes.flatMap((route) => (route.path.includes("NaN") ? [] : route.links)),
    );
    for (const link of links) {
      if (drawn.has(link) !== (shownAs(link.from) !== shownAs(link.to))) {
        faults.push(`${link.from} to ${link.to}`);
      }
    }
    expect(faults, `seed ${seed}`).toEqual([]);
  }
});
