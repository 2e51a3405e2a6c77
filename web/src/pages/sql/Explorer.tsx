import { ChevronDown, ChevronRight } from "lucide-react";
import { memo, useState } from "react";
import { useTable, useTableSearch, type Summary } from "../../api/tables";
import type { Dialect } from "../../api/values";
import { TableName } from "../../catalog/labels";
import { IconButton } from "../../design/Button";
import { SearchBox } from "../../design/fields";
import { Loaded } from "../../design/states";
import { useSettled } from "../../design/useSettled";
import { count } from "../../text/format";
import { quoted, quotedTable } from "../../text/names";

const listed = 100;

interface Inserting {
  dialect: Dialect;
  onInsert: (name: string) => void;
}

function ColumnList({ id, dialect, onInsert }: Inserting & { id: number }) {
  return (
    <Loaded query={useTable(id)}>
      {({ columns }) => (
        <ul>
          {columns.map(({ name, type, comment }) => (
            <li key={name}>
              <button
                type="button"
                className="choice row"
                title={comment}
                onClick={() => onInsert(quoted(name, dialect))}
              >
                <span className="grow clip">{name}</span>
                <span className="clip type">{type}</span>
              </button>
            </li>
          ))}
        </ul>
      )}
    </Loaded>
  );
}

function Entry({ table, ...inserting }: Inserting & { table: Summary }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <li>
      <div className="row">
        <IconButton
          icon={isOpen ? ChevronDown : ChevronRight}
          label={`Columns of ${table.name}`}
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        />
        <button
          type="button"
          className="choice row"
          onClick={() => inserting.onInsert(quotedTable(table, inserting.dialect))}
        >
          <TableName table={table} />
        </button>
      </div>
      {isOpen && <ColumnList id={table.id} {...inserting} />}
    </li>
  );
}

/** The tables of a database, whose names a click puts into the editor. */
export const Explorer = memo(function Explorer(props: Inserting & { database: string }) {
  const { database, ...inserting } = props;
  const [text, setText] = useState("");
  const search = useTableSearch({ q: useSettled(text), database, limit: listed });
  return (
    <aside className="explorer" aria-label="Tables">
      <SearchBox label="Filter tables" value={text} onChange={setText} />
      <Loaded query={search}>
        {({ tables, total }) => (
          <div className="scrolls">
            <ul>
              {tables.map((table) => (
                <Entry key={table.id} table={table} {...inserting} />
              ))}
            </ul>
            {total === 0 && <p className="muted padded">No tables.</p>}
            {total > listed && (
              <p className="muted padded">Filter to find the other {count(total - listed)}.</p>
            )}
          </div>
        )}
      </Loaded>
    </aside>
  );
});
