import type { Import, Suggestion } from "../../api/uploads";
import { TypeField } from "../../catalog/selects";
import { Checkbox, TextField } from "../../design/fields";
import { Notice } from "../../design/states";
import { Table } from "../../design/Table";
import { inFormTerms } from "./wording";

type Column = Import["columns"][number];

interface SuggestedColumnsProps {
  suggestion: Suggestion;
  columns: Column[];
  onChange: (columns: Column[]) => void;
}

export function SuggestedColumns({ suggestion, columns, onChange }: SuggestedColumnsProps) {
  const { remarks, sample } = suggestion;
  const change = (at: number, column: Column) => onChange(columns.with(at, column));
  const nameAt = (at: number) => suggestion.columns[at]?.name ?? "";

  return (
    <>
      <Table
        label="Columns"
        rows={columns}
        columns={[
          {
            title: "Load",
            width: 56,
            cell: (column, at) => (
              <Checkbox
                bare
                label={`Load ${nameAt(at)}`}
                checked={!column.skip}
                onChange={(on) => change(at, { ...column, skip: !on })}
              />
            ),
          },
          {
            title: "Name",
            width: "25%",
            cell: (column, at) => (
              <TextField
                bare
                required
                label={`Name of ${nameAt(at)}`}
                value={column.name}
                disabled={column.skip}
                onChange={(name) => change(at, { ...column, name })}
              />
            ),
          },
          {
            title: "Type",
            width: 176,
            cell: (column, at) => (
              <TypeField
                of="tsql"
                label={`Type of ${nameAt(at)}`}
                value={column.type}
                disabled={column.skip}
                onChange={(type) => change(at, { ...column, type })}
              />
            ),
          },
          {
            title: "First values",
            look: "mono",
            cell: (_, at) => sample.map((row) => row[at] ?? "NULL").join(" · "),
          },
        ]}
      />
      {remarks.length > 0 && (
        <div className="padded remarks scrolls">
          <Notice tone="neutral">{inFormTerms(remarks.join("\n"))}</Notice>
        </div>
      )}
    </>
  );
}
