// Gives the nodes of given columns their heights, so that lines are short and seldom cross.
import type { Link } from "./links";

interface Slot {
  column: number;
  /** 0 for a gap that a line passes through. */
  height: number;
  middle: number;
  /** It stays at the foot of its column. */
  isLast?: boolean;
  before: Slot[];
  after: Slot[];
}

const gap = 10;
const sweeps = 4;

const mean = (slots: Slot[], otherwise: number) =>
  slots.length === 0 ? otherwise : slots.reduce((sum, slot) => sum + slot.middle, 0) / slots.length;

const heightOf = (column: Slot[]) => column.reduce((sum, slot) => sum + slot.height + gap, 0);

/** Puts each slot as near to where it wants to be as the others let it, between 0 and `room`. */
function settle(column: Slot[], room: number, wanted: (slot: Slot) => number) {
  const wishes = new Map(column.map((slot) => [slot, wanted(slot)]));
  const rank = (slot: Slot) => (slot.isLast ? Number.MAX_VALUE : (wishes.get(slot) ?? 0));
  column.sort((one, other) => rank(one) - rank(other));

  // Slots that would overlap form a block, which lies at the mean of their wishes.
  const blocks: { slots: Slot[]; top: number; height: number }[] = [];
  for (const slot of column) {
    const height = slot.height + gap;
    let block = { slots: [slot], top: (wishes.get(slot) ?? 0) - height / 2, height };
    for (let above = blocks.at(-1); above && above.top + above.height > block.top;) {
      const slots = above.slots.concat(block.slots);
      const pull = above.top * above.slots.length + (block.top - above.height) * block.slots.length;
      block = { slots, top: pull / slots.length, height: above.height + block.height };
      blocks.pop();
      above = blocks.at(-1);
    }
    blocks.push(block);
  }

  let top = 0;
  let rest = heightOf(column);
  for (const block of blocks) {
    top = Math.max(top, Math.min(block.top, room - rest));
    rest -= block.height;
    for (const slot of block.slots) {
      slot.middle = top + (slot.height + gap) / 2;
      top += slot.height + gap;
    }
  }
}

export function layOutColumns(
  nodes: { id: string; height: number; isLast?: boolean }[][],
  links: Link[],
) {
  const slotOf = new Map<string, Slot>();
  const columns = nodes.map((members, column) =>
    members.map(({ id, height, isLast }) => {
      const slot: Slot = { column, height, isLast, middle: 0, before: [], after: [] };
      slotOf.set(id, slot);
      return slot;
    }),
  );

  // The lines from one node share their way through the columns that they pass.
  const ways = new Map<string, Slot[]>();
  const join = (from: Slot, to: Slot) => {
    from.after.push(to);
    to.before.push(from);
  };
  for (const link of links) {
    const [from, to] = [slotOf.get(link.from), slotOf.get(link.to)];
    if (!from || !to || to.column <= from.column) continue;
    const way = ways.get(link.from) ?? [];
    ways.set(link.from, way);
    for (let column = from.column + way.length + 1; column < to.column; column++) {
      const passage: Slot = { column, height: 0, middle: 0, before: [], after: [] };
      join(way.at(-1) ?? from, passage);
      way.push(passage);
      columns[column]?.push(passage);
    }
    join(way[to.column - from.column - 2] ?? from, to);
  }

  // The graph is no higher than its highest column needs.
  const room = Math.max(0, ...columns.map(heightOf));
  const pull = (order: Slot[][], towards: (slot: Slot) => Slot[]) => {
    for (const column of order) settle(column, room, (slot) => mean(towards(slot), slot.middle));
  };
  for (const column of columns) settle(column, room, () => room / 2);
  for (let sweep = 0; sweep < sweeps; sweep++) {
    pull(columns.toReversed(), ({ after }) => after);
    pull(columns, ({ before }) => before);
  }
  pull(columns, ({ before, after }) => (before.length > 0 ? before : after));

  return {
    middleOf: (id: string) => slotOf.get(id)?.middle ?? 0,
    /** Where a link passes each column between its ends. */
    wayOf: ({ from, to }: Link) =>
      (ways.get(from) ?? []).filter(({ column }) => column < (slotOf.get(to)?.column ?? 0)),
  };
}
