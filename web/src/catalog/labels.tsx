import { Cable, Eye, FileInput, Table2, Waves, type LucideIcon } from "lucide-react";
import { useDatabases, type Kind, type Summary } from "../api/tables";
import { Badge } from "../design/Status";
import { seriesColor } from "../design/theme";

const kinds: Record<Kind, [string, LucideIcon]> = {
  table: ["Table", Table2],
  view: ["View", Eye],
  external: ["External table", FileInput],
  lake: ["Lake table", Waves],
  foreign: ["Foreign table", Cable],
};

export const kindName = (kind: Kind) => kinds[kind][0];

export function KindIcon({ kind }: { kind: Kind }) {
  const [name, Icon] = kinds[kind];
  return <Icon className="muted" role="img" aria-label={name} />;
}

export function TableName({ table }: { table: Pick<Summary, "schema" | "name"> }) {
  return (
    <span className="clip" title={`${table.schema}.${table.name}`}>
      <span className="muted">{table.schema}.</span>
      <span className="strong">{table.name}</span>
    </span>
  );
}

/** A layer has one colour on all pages. */
export function useLayerColor() {
  const layers = useDatabases().data?.layers;
  return (layer: string) => {
    const index = layers?.indexOf(layer) ?? -1;
    return index < 0 ? "var(--strong-line)" : seriesColor(index);
  };
}

export function LayerSwatch({ layer }: { layer: string }) {
  return <span className="swatch" style={{ background: useLayerColor()(layer) }} />;
}

export function LayerBadge({ layer }: { layer: string }) {
  if (!layer) return null;
  return (
    <Badge>
      <LayerSwatch layer={layer} />
      {layer}
    </Badge>
  );
}
