import { useLocation } from "wouter";
import type { Me } from "../../api/client";
import { useMe } from "../../api/session";
import { Workbench, type Draft } from "./workbench";

// One is enough, since the page is loaded anew for another login.
let workbench: Workbench | undefined;

const workbenchOf = ({ login, database }: Me) =>
  (workbench ??= new Workbench(`kontor.sql.${login}`, database));

export const useWorkbench = () => workbenchOf(useMe());

/** Gives a function that shows a text in a new tab of the editor, without running it. */
export function useOpenInEditor() {
  const me = useMe();
  const [, navigate] = useLocation();
  return (draft: Partial<Draft>) => {
    workbenchOf(me).add(draft);
    navigate("/sql");
  };
}
