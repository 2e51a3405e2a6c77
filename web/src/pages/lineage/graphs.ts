// From the server's lineage to nodes and links, by table or by column.
import type { Lineage, Summary } from "../../api/tables";
import type { LaneLink, LaneNode } from "../../graph/laneLayout";
import { pathsThrough, type Link } from "../../graph/links";
import { cardHeight } from "../../graph/NodeCard";
import { dotted } from "../../text/names";

export interface TableNode extends LaneNode {
  table: Summary;
  columns: string[];
}

export interface LineageLink extends LaneLink {
  /** Its ends as tables or as columns, between which paths are followed. */
  ends: Link;
}

// These two are in lineage.css too.
const columnHeight = 22;
const listPadding = 4;

export const columnKey = (table: number | string, column: string) => `${table}\n${column}`;

/** The nearest to the subject first, and then those with the most links. */
function byImportance(nodes: TableNode[], links: Link[], subject: string) {
  const { distanceTo } = pathsThrough(subject, links);
  const ends = Map.groupBy(
    links.flatMap(({ from, to }) => [from, to]),
    (id) => id,
  );
  const distance = ({ id }: TableNode) => distanceTo(id) ?? nodes.length;
  const degree = ({ id }: TableNode) => ends.get(id)?.length ?? 0;
  return nodes.toSorted(
    (one, other) =>
      distance(one) - distance(other) ||
      degree(other) - degree(one) ||
      one.name.localeCompare(other.name),
  );
}

function nodeOf(table: Summary, columns: string[]): TableNode {
  const list = columns.length && columns.length * columnHeight + 2 * listPadding;
  const { id, layer } = table;
  return { id: String(id), name: dotted(table), layer, height: cardHeight + list, table, columns };
}

export function tableGraph({ tables, edges }: Lineage, subject: string) {
  const links = edges.map(({ source, target }): LineageLink => {
    const ends = { from: String(source), to: String(target) };
    return { ...ends, ends };
  });
  const nodes = tables.map((table) => nodeOf(table, []));
  return { nodes: byImportance(nodes, links, subject), links };
}

/** Has only the columns that an edge touches, and the tables of those. */
export function columnGraph({ tables, columnEdges }: Lineage, subject: string) {
  const touched = new Map(tables.map(({ id }) => [id, new Set<string>()]));
  for (const { source, sourceColumn, target, targetColumn } of columnEdges) {
    touched.get(source)?.add(sourceColumn);
    touched.get(target)?.add(targetColumn);
  }
  // By name, so that the lines of columns that keep their names do not cross.
  const columnsOf = new Map([...touched].map(([id, names]) => [id, [...names].sort()]));
  const heightOf = (table: number, column: string) =>
    cardHeight + listPadding + ((columnsOf.get(table)?.indexOf(column) ?? 0) + 0.5) * columnHeight;
  const links = columnEdges.map(({ source, sourceColumn, target, targetColumn }): LineageLink => ({
    from: String(source),
    to: String(target),
    fromY: heightOf(source, sourceColumn),
    toY: heightOf(target, targetColumn),
    ends: { from: columnKey(source, sourceColumn), to: columnKey(target, targetColumn) },
  }));
  const nodes = tables
    .map((table) => nodeOf(table, columnsOf.get(table.id) ?? []))
    .filter(({ columns }) => columns.length > 0);
  return { nodes: byImportance(nodes, links, subject), links };
}
