import type { Problem } from "../../api/values";
import type { Run } from "./workbench";

/** Where an error lies in the editor's text, of which only a part may have run. */
export function placeOf({ line, column, routine }: Problem, { sql, from, text }: Run) {
  if (line === 0 || routine) return undefined;
  const lines = sql.split("\n");
  const own = lines[line - 1];
  if (own === undefined) return undefined;
  const above = lines.slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, 0);
  // The server counts characters, and JavaScript counts some of them as two.
  const before =
    column > 0
      ? Array.from(own)
          .slice(0, column - 1)
          .join("")
      : /^\s*/.exec(own)?.[0];
  const at = from + above + (before?.length ?? 0);
  return { at, line: text.slice(0, at).split("\n").length };
}
