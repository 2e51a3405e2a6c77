import { LoaderCircle, Plus, X } from "lucide-react";
import { useCallback, useRef, useSyncExternalStore } from "react";
import { flushSync } from "react-dom";
import { Confirmed } from "../../design/Action";
import { Button, IconButton } from "../../design/Button";
import { Page } from "../../design/Page";
import { Tabs } from "../../design/Tabs";
import type { EditorHandle } from "../../editor/Editor";
import { Explorer } from "./Explorer";
import { ScriptFiles } from "./ScriptFiles";
import { SheetView } from "./SheetView";
import "./sql.css";
import { useWorkbench } from "./useWorkbench";
import { hasUnfinishedWork, type Sheet } from "./workbench";

function CloseTab({ sheet }: { sheet: Sheet }) {
  const workbench = useWorkbench();

  const close = () => workbench.close(sheet);
  if (!sheet.text.trim() && !hasUnfinishedWork(sheet)) {
    return (
      <Button icon={X} look="quiet" onClick={close}>
        Close tab
      </Button>
    );
  }
  return (
    <Confirmed icon={X} look="quiet" label="Close tab" verb="Close" run={close}>
      Its text is discarded.
      {hasUnfinishedWork(sheet) &&
        " What it runs is cancelled, and its transaction is rolled back."}
    </Confirmed>
  );
}

export default function SqlPage() {
  const workbench = useWorkbench();
  const { sheets, current } = useSyncExternalStore(workbench.subscribe, () => workbench.state);
  const editor = useRef<EditorHandle>(null);
  const insert = useCallback((name: string) => editor.current?.insert(name), []);
  const sheet = sheets.find(({ id }) => id === current);
  if (!sheet) return null;

  function addTab() {
    flushSync(() => workbench.add({}));
    editor.current?.goTo(0);
  }

  const tabs = sheets.map(({ id, title, run }) => ({
    id,
    label: (
      <>
        {run?.isRunning && <LoaderCircle className="spins" />}
        <span className="clip sheet-title">{title}</span>
      </>
    ),
  }));

  return (
    <Page title="SQL" actions={<ScriptFiles sheet={sheet} />}>
      <div className="card fill side-by-side">
        <div className="fill">
          <Tabs
            label="Queries"
            tabs={tabs}
            value={current}
            onChange={(id) => workbench.choose(id)}
            after={<IconButton icon={Plus} label="New tab" onClick={addTab} />}
            actions={<CloseTab sheet={sheet} />}
          >
            <SheetView key={sheet.id} sheet={sheet} editor={editor} />
          </Tabs>
        </div>
        <Explorer database={sheet.database} dialect={sheet.dialect} onInsert={insert} />
      </div>
    </Page>
  );
}
