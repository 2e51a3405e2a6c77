import {
  Handle,
  MiniMap,
  Panel,
  Position,
  ReactFlow,
  ReactFlowProvider,
  useReactFlow,
  type Edge,
  type EdgeProps,
  type Node,
  type NodeProps,
} from "@xyflow/react";
import "@xyflow/react/base.css";
import { Maximize, Minus, Plus } from "lucide-react";
import { useEffect, useEffectEvent, useRef, type ReactNode } from "react";
import { IconButton } from "../design/Button";
import { boundsOf, openingView, viewWith, type Point, type Rectangle } from "./geometry";
import "./graph.css";

export interface Shape extends Rectangle {
  id: string;
  content: ReactNode;
  /** A lane or a container, which lies behind the lines. */
  isBackdrop?: boolean;
}

export interface Line {
  from: string;
  to: string;
  /** SVG, ending in a horizontal or vertical stretch, which the arrow follows. */
  path: string;
  className: string;
  label?: Point & { text: string; title?: string };
}

interface CanvasProps {
  label: string;
  shapes: Shape[];
  lines: Line[];
  /** Where the view opens, if all would be too small to read. */
  start?: string;
  /** Is kept in view. */
  selected?: string;
  onBackground?: () => void;
  tools?: ReactNode;
}

function ShapeNode({ data }: NodeProps<Node<{ shape: Shape }>>) {
  // Lines bring their own paths, but React Flow draws none between nodes without handles.
  return (
    <>
      <Handle type="target" position={Position.Left} isConnectable={false} />
      {data.shape.content}
      <Handle type="source" position={Position.Right} isConnectable={false} />
    </>
  );
}

function LineEdge({ data }: EdgeProps<Edge<{ line: Line }>>) {
  if (!data) return null;
  const { path, className, label } = data.line;
  return (
    <g className={`line ${className}`}>
      <path d={path} markerEnd="url(#arrow)" />
      {label && (
        <text x={label.x} y={label.y}>
          {label.title && <title>{label.title}</title>}
          {label.text}
        </text>
      )}
    </g>
  );
}

const nodeTypes = { shape: ShapeNode };
const edgeTypes = { line: LineEdge };
const shapesWithoutMap = 60;

function nodeOf(shape: Shape): Node {
  const { id, x, y, width, height, isBackdrop } = shape;
  return {
    id,
    type: "shape",
    position: { x, y },
    width,
    height,
    // Without it, React Flow would measure all nodes again whenever one of them changes.
    measured: { width, height },
    zIndex: isBackdrop ? -1 : 1,
    className: isBackdrop ? "backdrop" : undefined,
    data: { shape },
  };
}

function edgeOf(line: Line, index: number): Edge {
  const ends = { source: line.from, target: line.to };
  // A screen reader finds a node's links, by their names, in the panel that the node opens.
  const domAttributes = { "aria-hidden": true };
  return { id: String(index), type: "line", ...ends, domAttributes, data: { line } };
}

function Drawing({ label, shapes, lines, start, selected, onBackground, tools }: CanvasProps) {
  const frame = useRef<HTMLDivElement>(null);
  const flow = useReactFlow();
  const shapeOf = (id: string | null | undefined) => shapes.find((shape) => shape.id === id);

  function open(leastZoom?: number) {
    if (!frame.current) return;
    const size = frame.current.getBoundingClientRect();
    void flow.setViewport(openingView(boundsOf(shapes), size, shapeOf(start), leastZoom));
  }

  function reveal(shape: Rectangle | undefined) {
    if (!frame.current || !shape) return;
    const size = frame.current.getBoundingClientRect();
    void flow.setViewport(viewWith(shape, flow.getViewport(), size));
  }

  const revealSelected = useEffectEvent(() => reveal(shapeOf(selected)));
  useEffect(() => revealSelected(), [selected]);

  return (
    <div
      className="canvas"
      ref={frame}
      onFocus={({ target }) => {
        if (!target.matches(":focus-visible")) return;
        const shape = shapeOf(target.closest(".react-flow__node")?.getAttribute("data-id"));
        if (shape) reveal({ ...shape, y: shape.y + target.offsetTop, height: target.offsetHeight });
      }}
    >
      <svg className="unseen" aria-hidden>
        <marker
          id="arrow"
          viewBox="0 0 8 8"
          refX="7"
          refY="4"
          orient="auto"
          markerWidth="7"
          markerHeight="7"
          markerUnits="userSpaceOnUse"
        >
          <path d="M0 0 8 4 0 8z" />
        </marker>
      </svg>
      <ReactFlow
        aria-label={label}
        nodes={shapes.map(nodeOf)}
        edges={lines.map(edgeOf)}
        {...{ nodeTypes, edgeTypes }}
        onInit={() => open()}
        onPaneClick={onBackground}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        disableKeyboardA11y
        panActivationKeyCode={null}
        zoomOnDoubleClick={false}
        panOnScroll
        minZoom={0.01}
        maxZoom={1.6}
      >
        <Panel position="bottom-left" className="tools card row">
          <IconButton icon={Plus} label="Zoom in" onClick={() => void flow.zoomIn()} />
          <IconButton icon={Minus} label="Zoom out" onClick={() => void flow.zoomOut()} />
          <IconButton icon={Maximize} label="Fit to the window" onClick={() => open(0)} />
          {tools}
        </Panel>
        {shapes.length > shapesWithoutMap && (
          <MiniMap
            pannable
            className="card"
            style={{ width: 130, height: 90 }}
            nodeClassName={(node) => node.className ?? ""}
          />
        )}
      </ReactFlow>
    </div>
  );
}

/** Pans and zooms over shapes and lines that have been laid out. A new key opens the view anew. */
export function Canvas(props: CanvasProps) {
  return (
    <ReactFlowProvider>
      <Drawing {...props} />
    </ReactFlowProvider>
  );
}
