import { useMemo, useState, type ReactNode } from "react";
import { LayerSwatch } from "../catalog/labels";
import { Button } from "../design/Button";
import { Dialog } from "../design/Dialog";
import { Picker } from "../design/Picker";
import { count, counted } from "../text/format";
import { matches } from "../text/matching";
import { Canvas, type Line, type Shape } from "./Canvas";
import { layOutLanes, type Fold, type LaneLink, type LaneNode } from "./laneLayout";

interface LaneGraphProps<N extends LaneNode, L extends LaneLink> {
  label: string;
  /** What a node is, such as "table". */
  noun: string;
  /** With the most important first. */
  nodes: N[];
  links: L[];
  layers: string[];
  show: (node: N) => ReactNode;
  /** Given while something is selected, whose paths then stand out. */
  isLit?: (link: L) => boolean;
  start?: string;
  selected?: string;
  onSelect: (id: string) => void;
}

const maxListed = 200;
const manyLines = 120;

interface FoldDialogProps {
  fold: Fold;
  noun: string;
  onPick: (node: LaneNode) => void;
  onClose: () => void;
}

function FoldDialog({ fold, noun, onPick, onClose }: FoldDialogProps) {
  const [text, setText] = useState("");
  const found = fold.members
    .filter(({ name }) => matches(text, name))
    .sort((one, other) => one.name.localeCompare(other.name));
  return (
    <Dialog title={counted(fold.members.length, `more ${noun}`)} onClose={onClose}>
      <Picker
        label={`Bring a ${noun} into view`}
        text={text}
        onText={setText}
        choices={found.slice(0, maxListed)}
        show={({ name }) => <span className="clip">{name}</span>}
        onPick={onPick}
      />
    </Dialog>
  );
}

/** A graph from left to right with a lane for each layer, which folds what would crowd it. */
export function LaneGraph<N extends LaneNode, L extends LaneLink>(props: LaneGraphProps<N, L>) {
  const { label, noun, nodes, links, layers, show, isLit, start, selected, onSelect } = props;
  const [kept, setKept] = useState(() => new Set(selected ? [selected] : []));
  const [showsAll, setShowsAll] = useState(false);
  const [opened, setOpened] = useState<Fold>();

  const { boxes, folds, routes, bands } = useMemo(
    () => layOutLanes(nodes, links, layers, showsAll ? null : kept),
    [nodes, links, layers, showsAll, kept],
  );
  if (selected && !kept.has(selected) && !boxes.has(selected)) setKept(new Set(kept).add(selected));

  const placed = (id: string, content: () => ReactNode): Shape[] => {
    const box = boxes.get(id);
    return box ? [{ id, ...box, content: content() }] : [];
  };
  const hasLayers = bands.some(({ layer }) => layer);
  const backdrops = (hasLayers ? bands : []).map(({ layer, size, ...box }, index) => ({
    id: `\nlane ${index}`,
    ...box,
    isBackdrop: true,
    content: (
      <div className="lane">
        <div className="row">
          <LayerSwatch layer={layer} />
          <span className="strong clip">{layer || "No layer"}</span>
          <span className="muted">{count(size)}</span>
        </div>
      </div>
    ),
  }));
  // In reading order, which is then also that of the Tab key.
  const shapes = [
    ...nodes.flatMap((node) => placed(node.id, () => show(node))),
    ...folds.flatMap((fold) =>
      placed(fold.id, () => (
        <button type="button" className="node fold" onClick={() => setOpened(fold)}>
          {counted(fold.members.length, `more ${noun}`)}
        </button>
      )),
    ),
  ].sort((one, other) => one.x - other.x || one.y - other.y);

  const lines = routes.map(({ from, to, path, isFolded, links: own }): Line => {
    const usual = routes.length > manyLines || isFolded ? "faint" : "";
    const light = isLit ? ((own as L[]).some(isLit) ? "lit" : "dimmed") : usual;
    return { from, to, path, className: light };
  });

  return (
    <>
      <Canvas
        key={String(showsAll)}
        {...{ label, lines, selected }}
        start={selected ?? start}
        shapes={[...backdrops, ...shapes]}
        onBackground={() => onSelect("")}
        tools={
          (showsAll || folds.length > 0) && (
            <Button look="quiet" onClick={() => setShowsAll(!showsAll)}>
              {showsAll ? "Fold" : `Show all ${count(nodes.length)}`}
            </Button>
          )
        }
      />
      {opened && (
        <FoldDialog
          fold={opened}
          noun={noun}
          onClose={() => setOpened(undefined)}
          onPick={({ id }) => {
            setOpened(undefined);
            onSelect(id);
          }}
        />
      )}
    </>
  );
}
