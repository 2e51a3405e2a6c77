// Sorts the nodes of a graph into a lane for each layer, and a lane's nodes into columns. General
// layout libraries choose the columns themselves, and so cannot keep a layer together.
import { neighbours, sourcesFirst, type Link } from "./links";

export interface Lane<T> {
  /** "" for nodes without one. */
  layer: string;
  columns: T[][];
}

/** Within a column, nodes keep the order they are given in. */
export function lanesOf<T extends { id: string; layer: string }>(
  nodes: T[],
  links: Link[],
  knownLayers: string[],
): Lane<T>[] {
  const layers = [...new Set([...knownLayers, ...nodes.map(({ layer }) => layer)])].filter(Boolean);
  const layerOf = new Map(nodes.map(({ id, layer }) => [id, layer]));
  const sourcesOf = neighbours(links, "upstream");

  // Layers have the odd slots. A node without a layer goes into the even slot after its sources.
  const places = new Map<string, { slot: number; column: number }>();
  for (const id of sourcesFirst([...layerOf.keys()], sourcesOf)) {
    const sources = sourcesOf(id).flatMap((source) => places.get(source) ?? []);
    const index = layers.indexOf(layerOf.get(id) ?? "");
    const latest = Math.max(0, ...sources.map(({ slot }) => slot));
    const slot = index < 0 ? latest + (latest % 2) : 2 * index + 1;
    const within = sources.filter((source) => source.slot === slot);
    places.set(id, { slot, column: Math.max(0, ...within.map(({ column }) => column + 1)) });
  }

  const grouped = (members: T[], by: "slot" | "column") =>
    [...Map.groupBy(members, ({ id }) => places.get(id)?.[by] ?? 0)]
      .sort(([one], [other]) => one - other)
      .map(([, group]) => group);

  return grouped(nodes, "slot").map((members) => ({
    layer: members[0]?.layer ?? "",
    columns: grouped(members, "column"),
  }));
}
