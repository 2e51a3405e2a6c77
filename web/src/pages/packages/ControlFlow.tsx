import { Package } from "lucide-react";
import type { Constraint, Executable } from "../../api/packages";
import { Empty } from "../../design/states";
import { Canvas, type Line, type Shape } from "../../graph/Canvas";
import type { Point, Rectangle, Size } from "../../graph/geometry";
import { cardHeight, NodeCard } from "../../graph/NodeCard";
import { duration, sentence } from "../../text/format";
import { arrange, connectAll, partSize } from "./arrangement";
import { statusOf } from "./executables";
import { describeKind } from "./kinds";

const padding = 20;
const constraintTones = {
  success: "good",
  failure: "bad",
  completion: "busy",
  expression: "neutral",
};

interface Placed {
  executable: Executable;
  box: Rectangle;
}

/** Sizes a container from the inside out, and gives a function that then places its contents. */
function measure({ children, constraints }: Executable): Size & { place: (at: Point) => Placed[] } {
  const inner = children.map((child) => ({ child, contents: measure(child) }));
  const parts = inner.map(({ child: { path: id, box, children: own }, contents }) => {
    if (own.length === 0) return { id, box, ...partSize };
    return {
      id,
      box,
      width: contents.width + 2 * padding,
      height: cardHeight + contents.height + 2 * padding,
    };
  });
  const { boxes, width, height } = arrange(parts, constraints);

  function place(origin: Point): Placed[] {
    return inner.flatMap(({ child, contents }) => {
      const own = boxes.get(child.path);
      if (!own) return [];
      const box = { ...own, x: origin.x + own.x, y: origin.y + own.y };
      const corner = { x: box.x + padding, y: box.y + cardHeight + padding };
      return [{ executable: child, box }, ...contents.place(corner)];
    });
  }
  return { width, height, place };
}

function labelOf({ on, expression }: Constraint) {
  const outcome = on === "failure" || on === "completion" ? sentence(on) : "";
  return [outcome, expression && "ƒx"].filter(Boolean).join(" ");
}

interface ControlFlowProps {
  /** A package or an event handler. */
  container: Executable;
  start?: string;
  selected: string;
  onSelect: (path: string) => void;
  onOpen: (executable: Executable) => void;
}

export function ControlFlow({ container, start, selected, onSelect, onOpen }: ControlFlowProps) {
  if (container.children.length === 0) return <Empty icon={Package} title="It has no tasks" />;
  const placed = measure(container).place({ x: 0, y: 0 });

  const shapes = placed.flatMap(({ executable, box }): Shape[] => {
    const { path, name, kind, status, runs, elapsedMs, children } = executable;
    const { title, Icon } = describeKind(kind);
    const card = (
      <NodeCard
        icon={<Icon />}
        name={name}
        detail={[title, runs > 1 ? `${runs} runs` : status && duration(elapsedMs)]
          .filter(Boolean)
          .join(" · ")}
        status={statusOf(executable)}
        isSelected={path === selected}
        isDimmed={status === null}
        onSelect={() => onSelect(path)}
        onOpen={() => onOpen(executable)}
      />
    );
    const own = { id: path, ...box, height: cardHeight, content: card };
    if (children.length === 0) return [own];
    const frame = <div className={status === "failed" ? "container failed" : "container"} />;
    return [
      { id: `\n${path}`, ...box, isBackdrop: true, content: frame },
      { ...own, content: <div className="container-title">{card}</div> },
    ];
  });

  const constraints = [container, ...placed.map(({ executable }) => executable)].flatMap(
    (each) => each.constraints,
  );
  const boxes = new Map(placed.map(({ executable, box }) => [executable.path, box]));
  const lines = connectAll(constraints, boxes).map(({ link, path, middle }): Line => {
    const text = labelOf(link);
    return {
      from: link.from,
      to: link.to,
      path,
      className: `${constraintTones[link.on]}${link.isOr ? " dashed" : ""}`,
      label: text ? { ...middle, text, title: link.expression } : undefined,
    };
  });

  return (
    <Canvas
      key={container.path}
      label="Control flow"
      {...{ shapes, lines, start, selected }}
      onBackground={() => onSelect("")}
    />
  );
}
