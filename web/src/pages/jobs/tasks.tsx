import { ArrowDownToLine, FileCode, Layers, Package } from "lucide-react";
import type { Task } from "../../api/jobs";
import { dialectNames } from "../../api/values";
import { sentence } from "../../text/format";

const icons = { sql: FileCode, package: Package, load: ArrowDownToLine, dimension: Layers };

export function TaskIcon({ task }: { task: Task }) {
  const Icon = icons[task.kind];
  return <Icon className="muted" />;
}

export const kindOf = ({ kind, dialect }: Task) =>
  kind === "sql" ? dialectNames[dialect] : sentence(kind);

export const linksOf = (tasks: Task[]) =>
  tasks.flatMap(({ name, upstream }) => upstream.map((from) => ({ from, to: name })));
