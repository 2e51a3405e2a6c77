import { ListTree, Play, CircleStop, Table2 } from "lucide-react";
import { useEffect, useEffectEvent, useMemo, type RefObject } from "react";
import { queries } from "../../api/client";
import { errorsOf, useCompletion } from "../../api/tabs";
import { dialectNames, type Dialect } from "../../api/values";
import { DatabaseSelect } from "../../catalog/selects";
import { Action } from "../../design/Action";
import { Button } from "../../design/Button";
import { Select } from "../../design/fields";
import { Split } from "../../design/Split";
import { Empty } from "../../design/states";
import { Badge } from "../../design/Status";
import { Editor, type EditorHandle, type Mark } from "../../editor/Editor";
import { Outcome } from "./Outcome";
import { placeOf } from "./places";
import { useWorkbench } from "./useWorkbench";
import { hasUnfinishedWork, type Run, type Sheet } from "./workbench";

const maxMarks = 100;
const noMarks: Mark[] = [];

function marksOf(run: Run) {
  return errorsOf(run.tab?.events ?? [])
    .slice(0, maxMarks)
    .flatMap((problem) => {
      const place = placeOf(problem, run);
      return place ? { at: place.at, message: problem.message } : [];
    });
}

interface SheetViewProps {
  sheet: Sheet;
  editor: RefObject<EditorHandle | null>;
}

export function SheetView({ sheet, editor }: SheetViewProps) {
  const workbench = useWorkbench();
  const { id, text, dialect, database, session, run } = sheet;
  const completion = useCompletion(database, dialect);
  // An error's place holds only for the text that ran.
  const isAsRun = run?.text === text;
  const marks = useMemo(() => (isAsRun ? marksOf(run) : noMarks), [isAsRun, run]);

  async function start(isPlan: boolean) {
    if (!editor.current) return;
    await workbench.run(sheet, editor.current.chosen(), isPlan);
    await queries.invalidateQueries();
  }

  // On the window, or F5 would load the page anew whenever the focus is beside the editor.
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const command = event.ctrlKey || event.metaKey;
    if (!(command && event.key === "Enter") && !(!command && event.key === "F5")) return;
    event.preventDefault();
    void start(event.shiftKey);
  });
  useEffect(() => {
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);

  // Another dialect or database is another session.
  const isBound = hasUnfinishedWork(sheet);
  return (
    <div className="fill">
      <div className="bar controls">
        <Button
          look="primary"
          icon={Play}
          title="Ctrl+Enter or F5"
          busy={run?.isRunning}
          onClick={() => void start(false)}
        >
          Run
        </Button>
        <Button icon={ListTree} title="Ctrl+Shift+Enter" onClick={() => void start(true)}>
          Explain
        </Button>
        {run?.isRunning && run.tab && (
          <Action icon={CircleStop} label="Cancel" run={() => workbench.cancel(sheet)} />
        )}
        <span className="grow" />
        {session?.inTransaction && <Badge tone="warn">Open transaction</Badge>}
        <Select
          bare
          label="Dialect"
          value={dialect}
          options={Object.entries(dialectNames) as [Dialect, string][]}
          disabled={isBound}
          onChange={(to) => workbench.change(id, { dialect: to })}
        />
        <DatabaseSelect
          bare
          value={database}
          disabled={isBound}
          onChange={(to) => workbench.change(id, { database: to })}
        />
      </div>
      <Split
        top={
          <Editor
            ref={editor}
            label="SQL editor"
            hint="Write SQL here. To leave the editor by keyboard, press Escape and then Tab."
            {...{ text, dialect, marks }}
            completion={completion.data}
            memory={sheet.editorMemory}
            onChange={(to) => workbench.change(id, { text: to })}
          />
        }
        bottom={
          run ? (
            <Outcome key={run.key} run={run} goTo={(at) => editor.current?.goTo(at)} />
          ) : (
            <Empty icon={Table2} title="Results appear here">
              Ctrl+Enter or F5 runs the selection, or else the whole text.
            </Empty>
          )
        }
      />
    </div>
  );
}
