import type { Flow } from "../../api/packages";
import { Canvas, type Line, type Shape } from "../../graph/Canvas";
import { NodeCard } from "../../graph/NodeCard";
import { counted } from "../../text/format";
import { arrange, connectAll, partSize } from "./arrangement";
import { describeKind } from "./kinds";

interface DataFlowProps {
  flow: Flow;
  hasSucceeded: boolean;
  selected: string;
  onSelect: (name: string) => void;
}

const maxOutputLength = 24;

export function DataFlow({ flow, hasSucceeded, selected, onSelect }: DataFlowProps) {
  const { components, paths } = flow;
  const parts = components.map(({ name, box }) => ({ id: name, box, ...partSize }));
  const { boxes } = arrange(parts, paths);

  const shapes = components.flatMap(({ name, kind, failed }): Shape[] => {
    const { title, Icon } = describeKind(kind);
    const box = boxes.get(name);
    const content = (
      <NodeCard
        icon={<Icon />}
        name={name}
        detail={title}
        status={failed ? "failed" : hasSucceeded ? "succeeded" : undefined}
        isSelected={name === selected}
        onSelect={() => onSelect(name)}
      />
    );
    return box ? [{ id: name, ...box, content }] : [];
  });

  const lines = connectAll(paths, boxes).map(({ link, path, middle }): Line => {
    const { from, to, output, isError, rows } = link;
    const hasSiblings = paths.some(
      (other) => other.from === from && other !== link && !other.isError,
    );
    const name = hasSiblings && !isError ? output.slice(0, maxOutputLength) : "";
    const text = [name, rows !== null && counted(rows, "row")].filter(Boolean).join(": ");
    const label = text ? { ...middle, text, title: output } : undefined;
    return { from, to, path, label, className: isError ? "bad" : "busy" };
  });

  return (
    <Canvas
      label="Data flow"
      {...{ shapes, lines, selected }}
      start={components.find(({ failed }) => failed)?.name}
      onBackground={() => onSelect("")}
    />
  );
}
