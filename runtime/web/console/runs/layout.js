// Places a graph from top to bottom. A wide layer is folded into a framed block, and a long run of layers into
// columns that go down and up in turn, so that a graph of any shape takes about the shape of a screen.

export const NODE = { width: 196, height: 54 };
const GAP = { x: 16, y: 14, layer: 40, column: 72 };
const WIDEST_ROW = 5;
const FRAME = 12;
const TALLEST_UNFOLDED = 1100;

/** Gives `{boxes, frames, edges, route, width, height}`. `route(a, b)` is the path from one node to another. */
export function layOut(nodes) {
  const boxes = nodes.map(() => ({ ...NODE }));
  const layers = layersOf(nodes).map(measure);
  const size = place(layers);
  for (const layer of layers) {
    const inset = layer.isFolded ? FRAME : 0;
    layer.members.forEach((node, index) =>
      Object.assign(boxes[node], {
        layer,
        x: layer.x + inset + (index % layer.across) * (NODE.width + GAP.x),
        y: layer.y + inset + Math.floor(index / layer.across) * (NODE.height + GAP.y),
      }),
    );
  }
  // The edges of a folded layer end at its frame, so a thousand of them become one.
  const end = (node) => (boxes[node].layer.isFolded ? boxes[node].layer : boxes[node]);
  const edges = new Set(nodes.flatMap(({ next }, from) => next.map((to) => route(end(from), end(to), layers))));
  return {
    ...size,
    boxes,
    frames: layers.filter((layer) => layer.isFolded),
    edges: [...edges].join(""),
    route: (from, to) => route(boxes[from], boxes[to], layers),
  };
}

/** Each node goes below all that it waits for, and near them. */
function layersOf(nodes) {
  const sources = nodes.map(() => 0);
  for (const { next } of nodes) for (const target of next) sources[target]++;
  const awaited = [...sources];
  const pull = nodes.map(() => 0);
  const layers = [];
  for (let layer = [...nodes.keys()].filter((node) => !sources[node]); layer.length; ) {
    layers.push(layer);
    const following = [];
    layer.forEach((node, index) => {
      for (const target of nodes[node].next) {
        pull[target] += (index - (layer.length - 1) / 2) / sources[target];
        if (--awaited[target] === 0) following.push(target);
      }
    });
    layer = following.sort((a, b) => pull[a] - pull[b] || a - b);
  }
  return layers;
}

function measure(members, depth) {
  const isFolded = members.length > WIDEST_ROW;
  const across = isFolded ? Math.ceil(Math.sqrt(members.length / 2)) + 1 : members.length;
  const margin = isFolded ? 2 * FRAME : 0;
  const width = across * (NODE.width + GAP.x) - GAP.x + margin;
  const height = Math.ceil(members.length / across) * (NODE.height + GAP.y) - GAP.y + margin;
  const layer = { members, depth, isFolded, across, width, height };
  return Object.assign(layer, { layer });
}

function place(layers) {
  const sum = (measured) => layers.reduce((total, layer) => total + measured(layer), 0);
  const area = sum((layer) => (layer.width + GAP.column) * (layer.height + GAP.layer));
  const tallest = layers.reduce((most, layer) => Math.max(most, layer.height), 0);
  const limit = Math.max(TALLEST_UNFOLDED, Math.sqrt(area / 1.5), tallest + TALLEST_UNFOLDED / 2);
  const columns = [];
  for (const layer of layers) {
    if (!columns.length || columns.at(-1).height + layer.height > limit) {
      columns.push({ width: 0, height: -GAP.layer, isUpward: columns.length % 2 === 1 });
    }
    const column = (layer.column = columns.at(-1));
    layer.y = column.height + GAP.layer;
    column.height = layer.y + layer.height;
    column.width = Math.max(column.width, layer.width);
  }
  const height = columns.reduce((most, column) => Math.max(most, column.height), 0);
  let width = -GAP.column;
  for (const column of columns) {
    column.x = width + GAP.column;
    width = column.x + column.width;
  }
  for (const layer of layers) {
    layer.x = layer.column.x + (layer.column.width - layer.width) / 2;
    if (layer.column.isUpward) layer.y = height - layer.y - layer.height;
  }
  return { width: Math.max(width, 0), height };
}

function route(from, to, layers) {
  const { column } = from.layer;
  if (column !== to.layer.column) {
    const [x1, y1, x2, y2] = [from.x + from.width, from.y + from.height / 2, to.x, to.y + to.height / 2];
    return `M${x1} ${y1}C${x1 + 40} ${y1} ${x2 - 40} ${y2} ${x2} ${y2}m-5 -4l5 4l-5 4`;
  }
  const way = column.isUpward ? -1 : 1;
  const entry = (box) => (column.isUpward ? box.y + box.height : box.y);
  const exit = (box) => entry(box) + way * box.height;
  const bend = (xa, ya, xb, yb) => `C${xa} ${(ya + yb) / 2} ${xb} ${(ya + yb) / 2} ${xb} ${yb}`;
  const [x1, x2] = [from, to].map((box) => box.x + box.width / 2);
  let [x, y, path] = [x1, exit(from), `M${x1} ${exit(from)}`];
  const passed = layers.slice(from.layer.depth + 1, to.layer.depth);
  if (passed.length) {
    // It goes round the layers between, or it would seem to join their nodes.
    const middle = column.x + column.width / 2;
    const reach = Math.max(...passed.map((layer) => layer.width)) / 2 + 10 + 6 * Math.min(passed.length, 4);
    const lane = (x1 + x2) / 2 < middle ? middle - reach : middle + reach;
    path += `${bend(x, y, lane, entry(passed[0]) + way * 12)}V${exit(passed.at(-1)) - way * 12}`;
    [x, y] = [lane, exit(passed.at(-1)) - way * 12];
  }
  return `${path}${bend(x, y, x2, entry(to) - way * 6)}v${way * 6}m-4 ${way * -5}l4 ${way * 5}l4 ${way * -5}`;
}
