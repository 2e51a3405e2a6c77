import { Plus, Trash2 } from "lucide-react";
import type { NewColumn } from "../../api/tables";
import { TypeField } from "../../catalog/selects";
import { Button, IconButton } from "../../design/Button";
import { Checkbox, TextField } from "../../design/fields";
import { Table } from "../../design/Table";

export interface ColumnDraft extends NewColumn {
  isKey: boolean;
  isHashed: boolean;
}

export const blankColumn = (type: string): ColumnDraft => ({
  name: "",
  type,
  nullable: true,
  comment: "",
  isKey: false,
  isHashed: false,
});

export const columnOf = ({ name, type, nullable, comment, isKey }: ColumnDraft): NewColumn => ({
  name,
  type,
  comment,
  nullable: nullable && !isKey,
});

interface ColumnsFormProps {
  columns: ColumnDraft[];
  onChange: (columns: ColumnDraft[]) => void;
  /** A foreign table has PostgreSQL's types, and no constraints. */
  isForeign?: boolean;
  isHashed?: boolean;
}

export function ColumnsForm({ columns, onChange, isForeign = false, isHashed }: ColumnsFormProps) {
  function control<K extends keyof ColumnDraft>(column: ColumnDraft, at: number, key: K) {
    return {
      onChange: (to: ColumnDraft[K]) => onChange(columns.with(at, { ...column, [key]: to })),
    };
  }
  const text = (title: string, key: "name" | "comment") => ({
    title,
    cell: (column: ColumnDraft, at: number) => (
      <TextField
        bare
        label={`${title} of column ${at + 1}`}
        required={key === "name"}
        value={column[key]}
        {...control(column, at, key)}
      />
    ),
  });
  const flag = (title: string, key: "nullable" | "isKey" | "isHashed") => ({
    title,
    width: 66,
    cell: (column: ColumnDraft, at: number) => {
      const isRuledOut = key === "nullable" && column.isKey;
      return (
        <Checkbox
          bare
          label={`${title}: column ${at + 1}`}
          checked={column[key] && !isRuledOut}
          disabled={isRuledOut}
          {...control(column, at, key)}
        />
      );
    },
  });

  return (
    <div className="card">
      <Table
        label="Columns"
        rows={columns}
        columns={[
          text("Name", "name"),
          {
            title: "Type",
            width: 164,
            cell: (column, at) => (
              <TypeField
                of={isForeign ? "postgres" : "tsql"}
                label={`Type of column ${at + 1}`}
                value={column.type}
                {...control(column, at, "type")}
              />
            ),
          },
          text("Comment", "comment"),
          !isForeign && flag("Nullable", "nullable"),
          !isForeign && flag("Key", "isKey"),
          isHashed === true && flag("Hashed", "isHashed"),
          {
            title: "Remove",
            untitled: true,
            width: 52,
            cell: (_, at) => (
              <IconButton
                icon={Trash2}
                label={`Remove column ${at + 1}`}
                disabled={columns.length === 1}
                onClick={() => onChange(columns.toSpliced(at, 1))}
              />
            ),
          },
        ]}
      />
      <Button
        look="quiet"
        icon={Plus}
        onClick={() => onChange([...columns, blankColumn(isForeign ? "text" : "nvarchar(100)")])}
      >
        Add a column
      </Button>
    </div>
  );
}
