import type { Executable } from "../../api/packages";

/** It and all that lies in it, event handlers included. */
export const allIn = (root: Executable): Executable[] => [
  root,
  ...[...root.children, ...root.handlers].flatMap(allIn),
];

/** Where failures began: a container that has failed because a task in it did is not one. */
export function causesIn(executable: Executable): Executable[] {
  const inner = executable.children.flatMap(causesIn);
  const own = inner.length === 0 && executable.status === "failed" ? [executable] : inner;
  return [...own, ...executable.handlers.flatMap(causesIn)];
}

export const statusOf = ({ disabled, status }: Executable) =>
  status ?? (disabled ? "disabled" : "not_run");
