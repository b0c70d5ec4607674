import {chart, compact, graph, html, perSecond} from "./drawing.js";

const historyMillis = 300_000;
const byId = (id) => document.getElementById(id);
const quiet = (text) => html("span", {class: "quiet"}, text);
const badge = (text, kind = text) => html("span", {class: `badge ${kind}`}, text);
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const sum = (items, name) => items.reduce((total, item) => total + item[name], 0);

function size(bytes) {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1024)) / 10), 4);
  return `${(bytes / 1024 ** power).toFixed(1)} ${"KMGT"[power - 1]}iB`;
}

const stored = (keys, bytes) => (keys > 0 ? `${compact(keys)} keys, ${size(bytes)}` : size(bytes));

const histories = new Map();
const shown = new Map();
let status = null;

async function call(name, body) {
  const post = {method: "POST", headers: {"Content-Type": "application/json"}, body: JSON.stringify(body)};
  // Built from its parts, since fetch refuses an address that holds a password.
  const address = new URL(`api/${name}`, location.origin + location.pathname);
  const response = await fetch(address, body ? post : {});
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

/** Redraws only what has changed and is not selected, so that text can be copied. */
function show(id, data, draw) {
  const json = JSON.stringify(data);
  const selection = getSelection();
  if (shown.get(id) === json || (!selection.isCollapsed && byId(id).contains(selection.anchorNode))) return;
  shown.set(id, json);
  const scrolled = [...byId(id).querySelectorAll(".events")].map((list) => list.scrollTop);
  byId(id).replaceChildren(...draw(data));
  byId(id).querySelectorAll(".events").forEach((list, index) => (list.scrollTop = scrolled[index] ?? 0));
}

const options = (names) => names.map((name) => html("option", {}, name));
const duplicateShare = ({duplicates, judged}) => (judged > 0 ? duplicates / judged : null);

function remember(name, job) {
  const time = Date.now();
  const recent = (histories.get(name) ?? []).filter((sample) => time - sample.time < historyMillis);
  histories.set(name, [...recent, {time, throughput: job.rates.read, lag: job.lag, share: duplicateShare(job.rates)}]);
}

function showFigure(id, history, format, note) {
  const now = history.at(-1)[id];
  byId(id).replaceChildren(html("b", {}, now === null ? "–" : format(now)), quiet(note));
  byId(`${id}-chart`).replaceChildren(chart(history.map((sample) => ({time: sample.time, value: sample[id]})), format));
}

function drawNode(node, allShards) {
  const shards = allShards.filter((shard) => shard.node === node.address && shard.stage === node.stage);
  const title = (shard) => `lag ${shard.lag ?? "unknown"}, ${stored(shard.keys, shard.bytes)}`;
  return html("div", {class: "node"},
    html("div", {class: "line"},
      html("b", {}, node.stage ? `${node.address} for ${node.stage}` : node.address),
      badge(node.state),
      quiet(`${stored(sum(shards, "keys"), sum(shards, "bytes"))}, ` +
            `back-pressure ${Math.round(100 * node["back-pressure"])}%`)),
    html("p", {class: "bad"}, node.trouble),
    html("div", {class: "shards"}, ...shards.map((shard) => html("span", {class: "shard", title: title(shard)}, shard.shard))));
}

function drawEvent(event) {
  const why = event.reason ? [badge(event.reason, "reason"), html("b", {}, event.step), event.message] : [];
  return html("div", {class: "event"},
    html("div", {class: "line"}, quiet(new Date(event.time).toLocaleTimeString()), ...why),
    html("code", {}, event.value));
}

const drawEvents = ({title, count, events}) => html("div", {class: "node"},
  html("p", {class: "line"}, html("b", {}, title), quiet(`${count.toLocaleString("en")} since the nodes started`)),
  html("div", {class: "events"}, ...events.map(drawEvent)));

function showLookUp(job) {
  const dedups = job.steps.filter((step) => step["key-parts"]);
  byId("look-up").hidden = dedups.length === 0;
  show("why-step", dedups.map((step) => step.name), options);
  const parts = dedups.find((step) => step.name === byId("why-step").value)?.["key-parts"] ?? 0;
  show("why-parts", parts, () => Array.from({length: parts}, (_, index) => {
    const label = parts > 1 ? `Key part ${index + 1}` : "Key";
    return html("input", {placeholder: label, "aria-label": label});
  }));
}

function draw() {
  show("job", Object.keys(status.jobs), options);
  const name = byId("job").value;
  const job = status.jobs[name];
  const history = histories.get(name);
  document.title = `${name} · weir`;
  Object.assign(byId("state"), {textContent: job.state, className: `badge ${job.state}`});
  byId("about").textContent = `weir ${status.version} on ${status.node}`;
  showFigure("throughput", history, perSecond, `read, ${perSecond(job.rates.written)} written`);
  showFigure("lag", history, compact, "offsets to commit");
  showFigure("share", history, percent, `${compact(job.totals.duplicates)} found so far`);
  show("graph", job.steps, (steps) => [graph(steps)]);
  show("nodes", [job.nodes, job.shards], ([nodes, shards]) => nodes.map((node) => drawNode(node, shards)));
  showLookUp(job);
  const sideOutputs = job.steps.filter((step) => step.latest);
  byId("side").hidden = sideOutputs.length === 0;
  const drawLists = (lists) => lists.map(drawEvents);
  show("dead-letters", [{title: name, count: job.totals["dead-letters"], events: job["dead-letters"]}], drawLists);
  show("side-outputs", sideOutputs.map((step) => ({title: step.name, count: step.totals.out, events: step.latest})), drawLists);
}

async function lookUp() {
  const key = [...byId("why-parts").children].map((input) => input.value);
  const answer = await call("why", {job: byId("job").value, step: byId("why-step").value, key}).then(
    (verdict) => ({className: "", textContent: `In shard ${verdict.shard}, it is ${verdict.explanation}`}),
    (error) => ({className: "bad", textContent: error.message}));
  Object.assign(byId("why-answer"), answer);
}

/** ?job=NAME&step=NAME&key=PART&key=PART opens a job and looks up a key, as from an alert. */
function followLink() {
  const link = new URLSearchParams(location.search);
  for (const [id, name] of [["job", "job"], ["why-step", "step"]]) {
    if ([...byId(id).options].some((option) => option.value === link.get(name))) byId(id).value = link.get(name);
    draw();
  }
  if (!link.has("key")) return;
  [...byId("why-parts").children].forEach((input, index) => (input.value = link.getAll("key")[index] ?? ""));
  lookUp();
}

async function refresh() {
  try {
    const isFirst = status === null;
    status = await call("status");
    for (const [name, job] of Object.entries(status.jobs)) remember(name, job);
    draw();
    if (isFirst) followLink();
    byId("notice").textContent = "";
  } catch (error) {
    byId("notice").textContent = `The node does not answer: ${error.message}`;
  }
  document.querySelector("main").classList.toggle("stale", byId("notice").textContent !== "");
  setTimeout(refresh, document.hidden ? 10_000 : 1000);
}

byId("job").addEventListener("change", draw);
byId("why-step").addEventListener("change", draw);
byId("why").addEventListener("submit", (event) => {
  event.preventDefault();
  lookUp();
});
refresh();
