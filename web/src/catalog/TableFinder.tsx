import { useState } from "react";
import { useTableSearch, type Summary } from "../api/tables";
import { Dialog } from "../design/Dialog";
import { Picker } from "../design/Picker";
import { ErrorNotice } from "../design/states";
import { KindIcon, LayerBadge, TableName } from "./labels";

interface TableFinderProps {
  onPick: (table: Summary) => void;
  onClose: () => void;
}

export function TableFinder({ onPick, onClose }: TableFinderProps) {
  const [text, setText] = useState("");
  const search = useTableSearch({ q: text, limit: 30 });

  return (
    <Dialog title="Find a table" onClose={onClose}>
      <Picker
        label="Name, column or comment"
        text={text}
        onText={setText}
        choices={search.data?.tables}
        isStale={search.isPlaceholderData}
        show={(table) => (
          <>
            <KindIcon kind={table.kind} />
            <TableName table={table} />
            <LayerBadge layer={table.layer} />
            <span className="grow" />
            <span className="muted">{table.database}</span>
          </>
        )}
        onPick={(table) => {
          onClose();
          onPick(table);
        }}
      />
      <ErrorNotice error={search.error} />
    </Dialog>
  );
}
