import { useId } from "react";
import { useDatabases } from "../api/tables";
import { Select, TextField } from "../design/fields";

interface SelectProps {
  value: string;
  onChange: (value: string) => void;
  label?: string;
  bare?: boolean;
  disabled?: boolean;
}

/** `none` is the label of a first choice, whose value is "". */
export function DatabaseSelect({ none, ...rest }: SelectProps & { none?: string }) {
  const names = useDatabases().data?.databases.map((database) => database.name) ?? [];
  return <Select label="Database" {...rest} options={none ? [["", none], ...names] : names} />;
}

export function SchemaSelect({ database, ...rest }: SelectProps & { database: string }) {
  const found = useDatabases().data?.databases.find(({ name }) => name === database);
  return <Select label="Schema" {...rest} options={found?.schemas ?? []} />;
}

const usualTypes = {
  tsql: "int bigint decimal(18,2) float bit nvarchar(50) nvarchar(255) nvarchar(max) date time datetime2 datetimeoffset uniqueidentifier varbinary(max)",
  postgres: "int4 int8 numeric(18,2) float8 bool text date timestamptz bytea jsonb",
};

/** Takes any type, and offers the usual ones. */
export function TypeField(props: SelectProps & { label: string; of: keyof typeof usualTypes }) {
  const { of, ...rest } = props;
  const list = useId();
  return (
    <>
      <TextField bare required list={list} className="input mono" {...rest} />
      <datalist id={list}>
        {usualTypes[of].split(" ").map((type) => (
          <option key={type} value={type} />
        ))}
      </datalist>
    </>
  );
}
