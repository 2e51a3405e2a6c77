export interface Link {
  from: string;
  to: string;
}

export function neighbours(links: Link[], direction: "upstream" | "downstream") {
  const [own, other] =
    direction === "upstream" ? (["to", "from"] as const) : (["from", "to"] as const);
  const groups = Map.groupBy(links, (link) => link[own]);
  return (id: string) => groups.get(id)?.map((link) => link[other]) ?? [];
}

/** All that can be reached, with the number of steps to it. */
export function distancesFrom(start: string, next: (id: string) => string[]) {
  const distances = new Map([[start, 0]]);
  for (const [id, distance] of distances) {
    for (const other of next(id)) if (!distances.has(other)) distances.set(other, distance + 1);
  }
  return distances;
}

/** What feeds a node and what it feeds, through all levels. */
export function pathsThrough(id: string, links: Link[]) {
  const upstream = distancesFrom(id, neighbours(links, "upstream"));
  const downstream = distancesFrom(id, neighbours(links, "downstream"));
  return {
    distanceTo: (other: string) => upstream.get(other) ?? downstream.get(other),
    hasLink: ({ from, to }: Link) => upstream.has(to) || downstream.has(from),
  };
}

/** Each after its sources, except where a cycle makes that impossible. */
export function sourcesFirst(ids: string[], sourcesOf: (id: string) => string[]) {
  const entered = new Set<string>();
  const ordered = new Set<string>();
  const stack = ids.toReversed();
  for (let id = stack.pop(); id !== undefined; id = stack.pop()) {
    if (entered.has(id)) ordered.add(id);
    else {
      entered.add(id);
      stack.push(id, ...new Set(sourcesOf(id).filter((source) => !entered.has(source))));
    }
  }
  return [...ordered];
}
