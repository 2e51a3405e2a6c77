import { Crosshair, Table2, Workflow } from "lucide-react";
import { useMemo, useState } from "react";
import type { Lineage } from "../../api/tables";
import { KindIcon, kindName, LayerBadge } from "../../catalog/labels";
import { changeAddress } from "../../design/address";
import { Button, LinkButton } from "../../design/Button";
import { Facts, SidePanel } from "../../design/Page";
import { Empty } from "../../design/states";
import { LaneGraph } from "../../graph/LaneGraph";
import { neighbours, pathsThrough, type Link } from "../../graph/links";
import { NodeCard } from "../../graph/NodeCard";
import { tableLink } from "../../shell/links";
import { count } from "../../text/format";
import { columnGraph, columnKey, tableGraph, type LineageLink, type TableNode } from "./graphs";
import "./lineage.css";

export const follow = (table: number | string) =>
  changeAddress({ table, column: "", database: "" }, { step: true });

interface TablePanelProps {
  node: TableNode;
  nodes: TableNode[];
  links: Link[];
  isSubject: boolean;
  onSelect: (id: string) => void;
}

function TablePanel({ node, nodes, links, isSubject, onSelect }: TablePanelProps) {
  const { table } = node;
  function related(title: string, direction: "upstream" | "downstream") {
    const ids = new Set(neighbours(links, direction)(node.id));
    const found = nodes.filter(({ id }) => ids.has(id));
    if (found.length === 0) return null;
    return (
      <section>
        <h3>
          {title} <span className="muted">{count(found.length)}</span>
        </h3>
        <ul className="link-list">
          {found.map(({ id, name }) => (
            <li key={id}>
              <button type="button" className="as-link clip" onClick={() => onSelect(id)}>
                {name}
              </button>
            </li>
          ))}
        </ul>
      </section>
    );
  }
  return (
    <SidePanel narrow title={node.name} onClose={() => onSelect("")}>
      <div className="row">
        {!isSubject && (
          <Button icon={Crosshair} onClick={() => follow(table.id)}>
            Follow
          </Button>
        )}
        <LinkButton href={tableLink(table.id)} icon={Table2}>
          Open table
        </LinkButton>
      </div>
      {table.comment && <p className="prose">{table.comment}</p>}
      <Facts
        of={{
          Database: table.database,
          Kind: kindName(table.kind),
          Layer: table.layer && <LayerBadge layer={table.layer} />,
        }}
      />
      {related("Reads", "upstream")}
      {related("Feeds", "downstream")}
    </SidePanel>
  );
}

interface LineageGraphProps {
  lineage: Lineage;
  /** The id of the table that is followed, or "" for the whole graph. */
  subject: string;
  byColumn: boolean;
}

export function LineageGraph({ lineage, subject, byColumn }: LineageGraphProps) {
  const { nodes, links } = useMemo(
    () => (byColumn ? columnGraph : tableGraph)(lineage, subject),
    [lineage, subject, byColumn],
  );
  const [selected, setSelected] = useState("");
  const [selectedColumn, setSelectedColumn] = useState("");

  if (links.length === 0) {
    return (
      <Empty icon={Workflow} title={subject ? "Nothing is linked to it" : "No lineage yet"}>
        Lineage is recorded when a statement or a data flow writes one table from another, and when
        a view is made.
      </Empty>
    );
  }

  const traced = byColumn ? selectedColumn : selected;
  const paths = traced
    ? pathsThrough(
        traced,
        links.map(({ ends }) => ends),
      )
    : undefined;
  const isOnPath = (key: string) => paths?.distanceTo(key) !== undefined;
  const databases = new Set(nodes.map(({ table }) => table.database));

  function select(id: string) {
    setSelected(id);
    setSelectedColumn("");
  }

  function show({ id, table, columns }: TableNode) {
    const card = (
      <NodeCard
        icon={<KindIcon kind={table.kind} />}
        name={table.name}
        detail={databases.size > 1 ? `${table.database}.${table.schema}` : table.schema}
        isSubject={id === subject}
        isSelected={id === selected}
        isDimmed={!byColumn && paths && !isOnPath(id)}
        onSelect={() => select(id)}
        onOpen={() => follow(id)}
      />
    );
    if (!byColumn) return card;
    return (
      <div className="with-columns" role="group" aria-label={table.name}>
        {card}
        {columns.map((column) => {
          const key = columnKey(id, column);
          return (
            <button
              key={key}
              type="button"
              className={isOnPath(key) ? "column clip lit" : "column clip"}
              title={column}
              aria-pressed={key === selectedColumn}
              onClick={() => setSelectedColumn(key === selectedColumn ? "" : key)}
            >
              {column}
            </button>
          );
        })}
      </div>
    );
  }

  const node = nodes.find(({ id }) => id === selected);
  return (
    <div className="fill side-by-side">
      <LaneGraph
        label="Lineage"
        noun="table"
        {...{ nodes, links, show, selected }}
        layers={lineage.layers}
        start={subject}
        isLit={paths && (({ ends }: LineageLink) => paths.hasLink(ends))}
        onSelect={select}
      />
      {node && (
        <TablePanel {...{ node, nodes, links }} isSubject={node.id === subject} onSelect={select} />
      )}
    </div>
  );
}
