// The editor's tabs. They outlive the page, so a query runs on while one looks at another.
import { hasStatus } from "../../api/client";
import { cancelTab, closeTab, followTab, openTab, runInTab, type Tab } from "../../api/tabs";
import type { Dialect } from "../../api/values";

export interface Draft {
  title: string;
  text: string;
  dialect: Dialect;
  database: string;
}

export interface Run {
  /** Differs for each run. */
  key: string;
  sql: string;
  /** Where that stood in the editor's text, and the text as it was then. */
  from: number;
  text: string;
  isPlan: boolean;
  isRunning: boolean;
  /** As last reported. Null until the server has taken the run. */
  tab: Tab | null;
  /** What became of the session, or why the run could not be followed. */
  note: string;
  failure: Error | null;
}

export interface Sheet extends Draft {
  id: string;
  /** Its session on the server, opened by the first run. */
  session: Tab | null;
  run: Run | null;
  editorMemory: Map<string, unknown>;
}

export class Workbench {
  state: { sheets: Sheet[]; current: string } = { sheets: [], current: "" };
  private serial = 0;
  private readonly listeners = new Set<() => void>();

  constructor(
    private readonly storageKey: string,
    private readonly homeDatabase: string,
  ) {
    const saved = JSON.parse(sessionStorage.getItem(storageKey) ?? "{}") as {
      drafts?: Draft[];
      current?: number;
    };
    for (const draft of saved.drafts ?? [{}]) this.add(draft);
    this.choose(this.state.sheets[saved.current ?? 0]?.id ?? this.state.current);

    addEventListener("beforeunload", (event) => {
      if (this.state.sheets.some(hasUnfinishedWork)) event.preventDefault();
    });
    addEventListener("pagehide", () => {
      for (const { session } of this.state.sheets) if (session) closeTab(session.id);
    });
  }

  readonly subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  add(draft: Partial<Draft>) {
    const { sheets, current } = this.state;
    const { dialect = "tsql", database = this.homeDatabase } = this.find(current) ?? {};
    const numbers = sheets.map(({ title }) => Number(/^Query (\d+)$/.exec(title)?.[1] ?? 0));
    const sheet: Sheet = {
      title: `Query ${Math.max(0, ...numbers) + 1}`,
      dialect,
      database,
      ...draft,
      // As the editor has it, or the places of errors would be off.
      text: (draft.text ?? "").replace(/\r\n?/g, "\n"),
      id: String(++this.serial),
      session: null,
      run: null,
      editorMemory: new Map(),
    };
    // A text that is opened takes the place of a blank tab.
    const others = draft.text ? sheets.filter(({ text, run }) => text || run) : sheets;
    this.set({ sheets: [...others, sheet], current: sheet.id });
  }

  choose(id: string) {
    this.set({ ...this.state, current: id });
  }

  change(id: string, changes: Partial<Sheet>) {
    const sheets = this.state.sheets.map((each) =>
      each.id === id ? { ...each, ...changes } : each,
    );
    this.set({ ...this.state, sheets });
  }

  close({ id, session }: Sheet) {
    if (session) closeTab(session.id);
    if (this.state.sheets.length === 1) this.add({ title: "Query 1" });
    const index = this.state.sheets.findIndex((sheet) => sheet.id === id);
    const sheets = this.state.sheets.toSpliced(index, 1);
    this.set({ sheets, current: (sheets[index] ?? sheets.at(-1))?.id ?? "" });
  }

  async run(sheet: Sheet, { text: sql, from }: { text: string; from: number }, isPlan: boolean) {
    if (this.find(sheet.id)?.run?.isRunning || !sql.trim()) return;
    const key = String(++this.serial);
    const { text } = sheet;
    let run: Run = {
      key,
      sql,
      from,
      text,
      isPlan,
      isRunning: true,
      tab: null,
      note: "",
      failure: null,
    };
    const update = (changes: Partial<Run>, more?: Partial<Sheet>) => {
      run = { ...run, ...changes };
      this.change(sheet.id, { run, ...more });
    };
    update({});
    try {
      const started = await this.start(sheet, run, (note) => update({ note }));
      await followTab(started, (tab) => update({ tab }, { session: tab, database: tab.database }));
      update({ isRunning: false });
    } catch (error) {
      update(
        { isRunning: false, failure: error as Error },
        hasStatus(error, 404) ? { session: null } : {},
      );
    }
  }

  async cancel({ id }: Sheet) {
    const session = this.find(id)?.session;
    if (session) await cancelTab(session.id);
  }

  private async start(sheet: Sheet, { sql, isPlan }: Run, tell: (note: string) => void) {
    const { id, session, dialect, database } = sheet;
    if (session?.dialect === dialect && session.database === database) {
      try {
        return await runInTab(session.id, sql, isPlan);
      } catch (error) {
        if (!hasStatus(error, 404)) throw error;
        this.change(id, { session: null });
        // Running on would commit by itself what was meant as the rest of a transaction.
        if (session.inTransaction) {
          const message =
            "The session has ended, and its transaction was rolled back. Nothing was run.";
          throw new Error(message, { cause: error });
        }
      }
    } else if (session) closeTab(session.id);

    if (session) tell("This is a new session, without the settings and #tables of the last.");
    const opened = await openTab(dialect, database);
    if (!this.find(id)) {
      closeTab(opened.id);
      throw new Error("The tab was closed.");
    }
    this.change(id, { session: opened });
    return runInTab(opened.id, sql, isPlan);
  }

  private find(id: string) {
    return this.state.sheets.find((sheet) => sheet.id === id);
  }

  private set(state: Workbench["state"]) {
    this.state = state;
    for (const listener of this.listeners) listener();
    const drafts = state.sheets.map(({ title, text, dialect, database }) => ({
      title,
      text,
      dialect,
      database,
    }));
    const current = state.sheets.findIndex(({ id }) => id === state.current);
    try {
      sessionStorage.setItem(this.storageKey, JSON.stringify({ drafts, current }));
    } catch {
      // Texts beyond the browser's quota last only until the page is loaded again.
      sessionStorage.removeItem(this.storageKey);
    }
  }
}

export const hasUnfinishedWork = ({ run, session }: Sheet) =>
  Boolean(run?.isRunning) || Boolean(session?.inTransaction);
