import { CircleStop, Upload as UploadIcon } from "lucide-react";
import { useState } from "react";
import { useMe } from "../../api/session";
import { cancelTab, errorsOf, type Tab } from "../../api/tabs";
import { useSuggestion, type Hints, type Import, type Upload } from "../../api/uploads";
import { DatabaseSelect, SchemaSelect } from "../../catalog/selects";
import { Action } from "../../design/Action";
import { Button } from "../../design/Button";
import { TextField } from "../../design/fields";
import { Page } from "../../design/Page";
import { ErrorNotice, Loading, Notice } from "../../design/states";
import { bytes } from "../../text/format";
import { LoadProgress } from "../activity/LoadProgress";
import { HintsForm } from "./HintsForm";
import { Imported } from "./Imported";
import { SuggestedColumns } from "./SuggestedColumns";
import { useImport } from "./useImport";
import { inFormTerms } from "./wording";

function Attempt({ tab }: { tab: Tab }) {
  if (tab.status === "cancelled") return <Notice tone="neutral">The load was cancelled.</Notice>;
  if (tab.status === "running") {
    return (
      <div className="card row padded">
        <div className="grow">{tab.load ? <LoadProgress load={tab.load} /> : "Starting…"}</div>
        <Action icon={CircleStop} label="Cancel" run={() => cancelTab(tab.id)} />
      </div>
    );
  }
  const messages = errorsOf(tab.events).map(({ message }) => message);
  return messages.length > 0 && <Notice tone="bad">{messages.join("\n")}</Notice>;
}

export function UploadedFile({ upload, onLeave }: { upload: Upload; onLeave: () => void }) {
  const [hints, setHints] = useState<Hints>({});
  const suggestion = useSuggestion(upload.id, hints);
  const { tab, loading } = useImport(upload.id);
  const [target, setTarget] = useState({ database: useMe().database, schema: "dbo" });
  const [chosenName, setName] = useState<string>();
  const [changedColumns, setColumns] = useState<Import["columns"]>();
  const [maxRejects, setMaxRejects] = useState("0");

  const table = chosenName ?? suggestion.data?.table ?? "";
  const columns =
    changedColumns ?? suggestion.data?.columns.map((each) => ({ ...each, skip: false }));
  const detail = (
    <span className="muted clip">
      {upload.name}, {bytes(upload.bytes)}
    </span>
  );
  const leave = <Button onClick={onLeave}>Import another file</Button>;

  if (loading.isSuccess && loading.data.status === "succeeded") {
    return (
      <Page title="Import" detail={detail} actions={leave}>
        <Imported settings={loading.variables} load={loading.data.load} />
      </Page>
    );
  }

  const actions = (
    <>
      {leave}
      <Button
        type="submit"
        form="import"
        look="primary"
        icon={UploadIcon}
        disabled={!columns}
        busy={loading.isPending}
      >
        Load
      </Button>
    </>
  );

  return (
    <Page title="Import" detail={detail} actions={actions}>
      <ErrorNotice error={loading.error} />
      {tab && !loading.error && <Attempt tab={tab} />}
      <div className="card fill side-by-side">
        <form
          id="import"
          className="fill"
          onSubmit={(event) => {
            event.preventDefault();
            if (!columns || loading.isPending) return;
            loading.mutate({ hints, ...target, table, columns, maxRejects: Number(maxRejects) });
          }}
        >
          <div className="fields padded import-target">
            <TextField label="New table" required value={table} onChange={setName} />
            <DatabaseSelect
              value={target.database}
              onChange={(database) => setTarget({ database, schema: "dbo" })}
            />
            <SchemaSelect
              database={target.database}
              value={target.schema}
              onChange={(schema) => setTarget({ ...target, schema })}
            />
            <TextField
              label="Rejected rows allowed"
              type="number"
              min={0}
              required
              value={maxRejects}
              onChange={setMaxRejects}
            />
          </div>
          {suggestion.isPending && <Loading>Reading the file…</Loading>}
          {suggestion.error && (
            <div className="padded">
              <Notice tone="bad">{inFormTerms(suggestion.error.message)}</Notice>
            </div>
          )}
          {suggestion.data && columns && (
            <SuggestedColumns
              suggestion={suggestion.data}
              columns={columns}
              onChange={setColumns}
            />
          )}
        </form>
        <HintsForm
          onApply={(to) => {
            setHints(to);
            setColumns(undefined);
            if (suggestion.error) void suggestion.refetch();
          }}
        />
      </div>
    </Page>
  );
}
