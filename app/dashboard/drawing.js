// Text from events reaches the page only through these helpers, and so only as text nodes.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const compactNumbers = new Intl.NumberFormat("en", {notation: "compact", maximumSignificantDigits: 3});
export const compact = (number) => compactNumbers.format(number);
export const perSecond = (rate) => `${compact(rate >= 10 ? Math.round(rate) : rate.toFixed(1))}/s`;

/** `points` are {time, value}, oldest first. Those with a null value are left out. */
export function chart(points, format) {
  const known = points.filter((point) => point.value !== null);
  const now = points.at(-1).time;
  const span = Math.max(now - points[0].time, 15_000);
  const top = Math.max(0, ...known.map((point) => point.value));
  const x = (point) => 100 - (100 * (now - point.time)) / span;
  const trace = known.map((point) => `${x(point)},${82 - (60 * point.value) / (top || 1)}`).join(" ");
  const area = known.length > 0 ? `${x(known[0])},84 ${trace} ${x(known.at(-1))},84` : "";
  return svg("svg", {class: "chart", role: "img"},
    svg("line", {class: "rule", x2: "100%", y1: 22, y2: 22}),
    svg("svg", {viewBox: "0 0 100 84", preserveAspectRatio: "none"},
      svg("polygon", {class: "area", points: area}),
      svg("polyline", {class: "trace", points: trace})),
    svg("text", {class: "quiet", y: 13}, `last ${Math.round(span / 1000)} s`),
    svg("text", {class: "quiet", x: "100%", y: 13, "text-anchor": "end"}, `peak ${format(top)}`));
}

const box = {width: 150, line: 16, gap: 84, spacing: 18};

/** A step's figures that no edge shows, each as a text and its class. */
function notesOf(step, steps) {
  const isRead = (port) =>
    steps.some((other) => other.inputs.some((input) => input.step === step.name && input.port === port));
  return Object.entries(step.totals)
    .filter(([port, total]) => port !== "in" && total > 0 && !isRead(port))
    .map(([port, total]) => [`${port} ${compact(total)}`, port === "dead-letter" ? "bad" : "quiet"]);
}

/** Puts steps in columns. An edge gets a slot in each column that it crosses, to pass the boxes. */
function layOut(steps) {
  const columns = [];
  const slots = new Map();
  const edges = [];
  const place = (column, slot) => {
    (columns[column] ??= []).push(Object.assign(slot, {column, x: 2 + column * (box.width + box.gap)}));
    return slot;
  };
  for (const step of steps) {
    const column = Math.max(-1, ...step.inputs.map((input) => slots.get(input.step).column)) + 1;
    const notes = notesOf(step, steps);
    const slot = place(column, {step, notes, height: 14 + box.line * (2 + notes.length), feeders: []});
    slots.set(step.name, slot);
    for (const {step: from, port} of step.inputs) {
      const path = [slots.get(from)];
      while (path.at(-1).column + 1 < column) {
        path.push(place(path.at(-1).column + 1, {height: 10, feeders: [path.at(-1)]}));
      }
      slot.feeders.push(path.at(-1));
      edges.push({port, rate: path[0].step.rates[port] ?? 0, path: [...path, slot]});
    }
  }
  const heightOf = (column) => column.reduce((sum, slot) => sum + slot.height + box.spacing, 0);
  const height = Math.max(...columns.map(heightOf)) + box.spacing;
  const pull = (slot) => slot.feeders.reduce((sum, feeder) => sum + feeder.y / slot.feeders.length, 0);
  for (const column of columns) {
    let top = (height - heightOf(column) + box.spacing) / 2;
    for (const slot of column.sort((a, b) => pull(a) - pull(b))) {
      slot.y = top + slot.height / 2;
      top += slot.height + box.spacing;
    }
  }
  return {slots: [...slots.values()], edges, height, width: columns.at(-1)[0].x + box.width + 2};
}

function drawEdge({port, rate, path}) {
  let line = `M${path[0].x + box.width},${path[0].y}`;
  path.slice(1).forEach((slot, before) => {
    const bend = slot.x - box.gap / 2;
    line += ` C${bend},${path[before].y} ${bend},${slot.y} ${slot.x},${slot.y}`;
    if (!slot.step) line += ` h${box.width}`;
  });
  const [from, next] = path;
  const label = next.step
    ? {x: next.x - box.gap / 2, y: (from.y + next.y) / 2 - 6}
    : {x: next.x + box.width / 2, y: next.y - 6};
  return svg("g", {class: rate > 0 ? "edge flowing" : "edge"},
    svg("path", {d: line}),
    svg("text", label, `${port === "out" ? "" : port} ${perSecond(rate)}`));
}

function drawStep({step, notes, x, y, height}) {
  const subtitle = step.detail ? `${step.type}: ${step.detail}` : step.type;
  const lines = [[step.name, "name"], [subtitle, "quiet"], ...notes];
  const totals = Object.entries(step.totals).map(([port, total]) => `${port}: ${total}`);
  const fitted = (text) => (text.length > 21 ? `${text.slice(0, 20)}…` : text);
  return svg("g", {class: `step ${step.type}`, transform: `translate(${x},${y - height / 2})`},
    svg("title", {}, [step.name, subtitle, ...totals].join("\n")),
    svg("rect", {width: box.width, height, rx: 7}),
    ...lines.map(([text, kind], row) =>
      svg("text", {class: kind, x: 10, y: 19 + box.line * row}, fitted(text))));
}

/** `steps` come in topological order. */
export function graph(steps) {
  const {slots, edges, width, height} = layOut(steps);
  const drawing = svg("svg", {class: "graph", viewBox: `0 0 ${width} ${height}`},
    ...edges.map(drawEdge), ...slots.map(drawStep));
  Object.assign(drawing.style, {maxWidth: `${width}px`, minWidth: `${width * 0.75}px`});
  return drawing;
}
