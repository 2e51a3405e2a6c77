import { ChartColumn, KeyRound, ListChecks, Lock, Rows3, Workflow } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { Link } from "wouter";
import { usePreview, useStorage, type Statistic, type TableDetails } from "../../api/tables";
import { Pager } from "../../design/Pager";
import { Empty, Loaded, Loading } from "../../design/states";
import { StatusBadge } from "../../design/Status";
import { Table } from "../../design/Table";
import { Grid } from "../../grid/Grid";
import { lineageLink } from "../../shell/links";
import { bytes, count, counted, moment } from "../../text/format";

const Editor = lazy(async () => ({ default: (await import("../../editor/Editor")).Editor }));

interface ViewProps {
  table: TableDetails;
}

export function Columns({ table }: ViewProps) {
  return (
    <Table
      label="Columns"
      rows={table.columns}
      columns={[
        {
          title: "Name",
          width: "26%",
          cell: ({ name, isKey }) => (
            <span className="row">
              <span className="clip strong" title={name}>
                {name}
              </span>
              {isKey && <KeyRound className="muted" role="img" aria-label="Primary key" />}
            </span>
          ),
        },
        { title: "Type", width: "20%", look: "mono", cell: ({ type }) => type },
        { title: "Nullable", width: 90, look: "muted", cell: (c) => (c.nullable ? "Yes" : "No") },
        { title: "Comment", look: "wraps", cell: ({ comment }) => comment },
        {
          title: "Lineage",
          untitled: true,
          width: 56,
          cell: ({ name }) => (
            <Link
              href={lineageLink(table.id, name)}
              className="button quiet square"
              title={`Lineage of ${name}`}
            >
              <Workflow />
            </Link>
          ),
        },
      ]}
    />
  );
}

export function Preview({ table }: ViewProps) {
  return (
    <Loaded query={usePreview(table.id)}>
      {({ columns, rows, truncated }) => (
        <>
          <Grid label="Preview" {...{ columns, rows }} />
          <p className="bar foot">
            {truncated && "The first "}
            {counted(rows.length, "row")}
          </p>
        </>
      )}
    </Loaded>
  );
}

const partitionsPerPage = 200;

export function Partitions({ table }: ViewProps) {
  const [offset, setOffset] = useState(0);
  return (
    <Loaded query={useStorage(table.id)}>
      {({ partitions }) => (
        <>
          <Table
            label="Partitions"
            rows={partitions.slice(offset, offset + partitionsPerPage)}
            empty={<Empty icon={Rows3} title="No partitions" />}
            columns={[
              { title: "Partition", look: "mono", cell: ({ name }) => name },
              { title: "Rows", look: "number", cell: ({ rows }) => rows !== null && count(rows) },
              { title: "Size", look: "number", cell: (p) => p.bytes !== null && bytes(p.bytes) },
            ]}
          />
          <Pager
            noun="partition"
            total={partitions.length}
            offset={offset}
            size={partitionsPerPage}
            onChange={setOffset}
          />
        </>
      )}
    </Loaded>
  );
}

function Histogram({ steps }: { steps: Statistic["histogram"] }) {
  const most = Math.max(1, ...steps.map(({ rows }) => rows));
  return (
    <div className="histogram" role="img" aria-label={counted(steps.length, "step")}>
      {steps.map(({ key, rows }, index) => (
        <span
          key={index}
          title={`${key ?? "NULL"}: ${counted(rows, "row")}`}
          style={{ height: `${(rows / most) * 100}%` }}
        />
      ))}
    </div>
  );
}

export function Statistics({ table }: ViewProps) {
  return (
    <Table
      label="Statistics"
      rows={table.statistics}
      empty={
        <Empty icon={ChartColumn} title="No statistics">
          CREATE STATISTICS computes them.
        </Empty>
      }
      columns={[
        { title: "Name", cell: ({ name }) => name },
        { title: "Columns", cell: ({ columns }) => columns.join(", ") },
        {
          title: "Histogram",
          width: 220,
          cell: ({ histogram }) => <Histogram steps={histogram} />,
        },
        { title: "Rows", width: 100, look: "number", cell: ({ rows }) => count(rows) },
        { title: "Sampled", width: 100, look: "number", cell: ({ sampled }) => count(sampled) },
        {
          title: "Distinct",
          width: 100,
          look: "number",
          cell: ({ distinct }) => distinct !== null && count(Math.round(distinct)),
        },
        { title: "Computed", width: 176, look: "time", cell: ({ computed }) => moment(computed) },
      ]}
    />
  );
}

export function Checks({ table }: ViewProps) {
  return (
    <Table
      label="Checks"
      rows={table.checks}
      empty={
        <Empty icon={ListChecks} title="No check has run">
          A project declares checks in its kontor.yml. Their last results are shown here.
        </Empty>
      }
      columns={[
        {
          title: "Result",
          width: 116,
          cell: ({ passed, blocking }) => (
            <StatusBadge status={passed ? "passed" : blocking ? "failed" : "warned"} />
          ),
        },
        { title: "Check", width: "34%", cell: ({ name }) => name },
        { title: "Business date", width: 140, cell: ({ date }) => date },
        { title: "Finding", look: "wraps", cell: ({ finding }) => <code>{finding}</code> },
      ]}
    />
  );
}

export function Definition({ table: { ddl, ddlDialect } }: ViewProps) {
  if (ddl === null) {
    return (
      <Empty icon={Lock} title="The definition is hidden">
        Reading it takes VIEW DEFINITION.
      </Empty>
    );
  }
  return (
    <Suspense fallback={<Loading />}>
      <Editor key={ddl} label="DDL" text={ddl} dialect={ddlDialect} />
    </Suspense>
  );
}
