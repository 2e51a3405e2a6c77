import { useState } from "react";
import { useMe } from "../../api/session";
import type { NewTable } from "../../api/tables";
import { Select } from "../../design/fields";
import { blankColumn, columnOf, ColumnsForm } from "./ColumnsForm";
import { CreateDialog, namingIn } from "./CreateDialog";

export function NewTableDialog({ onClose }: { onClose: () => void }) {
  const [naming, setNaming] = useState(namingIn(useMe().database));
  const [columns, setColumns] = useState([blankColumn("int")]);
  const [distribution, setDistribution] = useState<NonNullable<NewTable["distribution"]> | "">("");

  const isHashed = distribution === "hash";
  const namesWith = (flag: "isKey" | "isHashed") =>
    columns.filter((column) => column[flag]).map(({ name }) => name);
  const table: NewTable = {
    ...naming,
    columns: columns.map(columnOf),
    primaryKey: namesWith("isKey"),
    distribution: distribution || undefined,
    distributionColumns: isHashed ? namesWith("isHashed") : undefined,
  };

  return (
    <CreateDialog title="New table" table={table} onNaming={setNaming} onClose={onClose}>
      <Select
        label="Distribution"
        value={distribution}
        onChange={setDistribution}
        options={[
          ["", "None"],
          ["round_robin", "Round robin"],
          ["hash", "Hash"],
          ["replicate", "Replicate"],
        ]}
      />
      <ColumnsForm columns={columns} onChange={setColumns} isHashed={isHashed} />
    </CreateDialog>
  );
}
