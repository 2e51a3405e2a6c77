import { useMutation } from "@tanstack/react-query";
import { Code } from "lucide-react";
import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { createTable, type NewForeignTable, type NewTable } from "../../api/tables";
import { DatabaseSelect, SchemaSelect } from "../../catalog/selects";
import { Button } from "../../design/Button";
import { FormDialog } from "../../design/Dialog";
import { TextField } from "../../design/fields";
import { ErrorNotice } from "../../design/states";
import { tableLink } from "../../shell/links";

export type Naming = Pick<NewTable, "database" | "schema" | "name" | "comment">;

export const namingIn = (database: string) => ({ database, schema: "dbo", name: "", comment: "" });

interface CreateDialogProps {
  title: string;
  table: NewTable | NewForeignTable;
  onNaming: (naming: Naming) => void;
  onClose: () => void;
  children: ReactNode;
}

/** What the forms for all kinds of tables share: the name, the statement, and where they lead. */
export function CreateDialog({ table, onNaming, children, ...rest }: CreateDialogProps) {
  const [, navigate] = useLocation();
  const { database, schema, name, comment } = table;
  const change = (changes: Partial<Naming>) =>
    onNaming({ database, schema, name, comment, ...changes });
  const trial = useMutation({ mutationFn: (tried: typeof table) => createTable(tried, true) });
  const isTrialCurrent = JSON.stringify(trial.variables) === JSON.stringify(table);

  async function create() {
    const { id } = await createTable(table, false);
    if (id !== null) navigate(tableLink(id));
  }

  return (
    <FormDialog {...rest} wide action="Create" submit={create}>
      <div className="fields">
        <TextField label="Name" required value={name} onChange={(to) => change({ name: to })} />
        <DatabaseSelect
          value={database}
          onChange={(to) => change({ database: to, schema: "dbo" })}
        />
        <SchemaSelect
          database={database}
          value={schema}
          onChange={(to) => change({ schema: to })}
        />
      </div>
      <TextField label="Comment" value={comment} onChange={(to) => change({ comment: to })} />
      {children}
      <div>
        <Button icon={Code} look="quiet" busy={trial.isPending} onClick={() => trial.mutate(table)}>
          Show the SQL
        </Button>
      </div>
      {isTrialCurrent && <ErrorNotice error={trial.error} />}
      {isTrialCurrent && trial.data && <pre className="text-block">{trial.data.sql}</pre>}
    </FormDialog>
  );
}
