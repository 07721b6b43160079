// Draws the scene that scene.py worked out. No statistic is computed here, and all text goes in as text.

const RATES = {
  sensitivity: "Sensitivity",
  specificity: "Specificity",
  accuracy: "Accuracy",
  no_information_rate: "No-information rate",
};

function adder(create) {
  return (parent, tag, attributes = {}, text = "") => {
    const node = parent.appendChild(create(tag));
    set(node, attributes);
    node.textContent = text;
    return node;
  };
}
const html = adder((tag) => document.createElement(tag));
const svg = adder((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));

function set(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
}

const scale = (low, high, from, to) => (value) => from + ((value - low) / (high - low)) * (to - from);

// Each panel draws its fixed parts once, and returns a function that moves the rest to one stop of the slider.

function distributions(parent, scene) {
  const [left, right, top, bottom] = [30, 490, 24, 232];
  const id = `ce-${Math.random().toString(36).slice(2)}`; // several explorers may share a page
  const label = `Histograms of the scores: truly ${scene.event} above the line, truly ${scene.other} below it`;
  const chart = svg(parent, "svg", { viewBox: "0 0 504 292", role: "img", "aria-label": label });
  const x = scale(scene.edges[0], scene.edges.at(-1), left, right);
  const y = scale(-Math.max(...scene.other_shares), Math.max(...scene.event_shares), bottom, top);

  const [below, above] = ["below", "above"].map((side) =>
    svg(svg(chart, "clipPath", { id: `${id}-${side}` }), "rect", { x: 0, y: 0, width: 504, height: 292 }),
  );
  for (const [name, sign, rightSide, wrongSide] of [
    ["event", 1, "above", "below"],
    ["other", -1, "below", "above"],
  ]) {
    const group = svg(chart, "g", { class: `ce-${name}` });
    const tile = { id: `${id}-${name}`, width: 5, height: 5, patternUnits: "userSpaceOnUse" };
    svg(svg(group, "pattern", { ...tile, patternTransform: "rotate(45)" }), "rect", { width: 1.4, height: 5, class: "ce-ink" });
    const steps = scene[`${name}_shares`].map((share, bar) => `V${y(sign * share)}H${x(scene.edges[bar + 1])}`);
    const d = `M${left},${y(0)}${steps.join("")}V${y(0)}`;
    svg(group, "path", { d, class: "ce-bars ce-right", "clip-path": `url(#${id}-${rightSide})` });
    svg(group, "path", { d, class: "ce-bars", fill: `url(#${tile.id})`, "clip-path": `url(#${id}-${wrongSide})` });
    const middle = sign > 0 ? (y(0) + top - 20) / 2 : (y(0) + bottom + 20) / 2;
    svg(chart, "text", { transform: `translate(16,${middle}) rotate(-90)` }, `Truly ${scene[name]}`);
  }
  svg(chart, "path", { d: `M${left},${y(0)}H${right}M${left},254H${right}`, class: "ce-axis" });
  for (const tick of scene.ticks) svg(chart, "text", { x: x(tick), y: 269 }, tick);
  svg(chart, "text", { x: (left + right) / 2, y: 287 }, scene.axis);

  const cut = svg(chart, "g");
  svg(cut, "path", { d: "M0,4V254", class: "ce-cut" });
  const corners = [["FN", -7, 16], ["TP", 7, 16], ["TN", -7, 248], ["FP", 7, 248]];
  for (const [name, dx, height] of corners) {
    svg(cut, "text", { x: dx, y: height, class: dx < 0 ? "ce-end ce-bold" : "ce-start ce-bold" }, name);
  }
  return (stop) => {
    const at = x(stop.threshold);
    set(cut, { transform: `translate(${at},0)`, "data-cut": stop.threshold });
    set(below, { width: at });
    set(above, { x: at });
  };
}

function rocCurve(parent, scene) {
  const chart = svg(parent, "svg", { viewBox: "0 0 308 292", role: "img", "aria-label": "ROC curve, with a dot at the threshold" });
  const [x, y] = [scale(0, 1, 52, 296), scale(0, 1, 254, 10)];
  svg(chart, "path", { d: `M${x(0)},${y(0)}H${x(1)}V${y(1)}H${x(0)}Z`, class: "ce-axis" });
  svg(chart, "path", { d: `M${x(0)},${y(0)}L${x(1)},${y(1)}`, class: "ce-axis ce-dotted" });
  for (const tick of [0, 0.5, 1]) {
    svg(chart, "text", { x: x(tick), y: 269 }, tick);
    svg(chart, "text", { x: 45, y: y(tick) + 4, class: "ce-end" }, tick);
  }
  svg(chart, "text", { x: x(0.5), y: 287 }, "False positive rate (1 − specificity)");
  svg(chart, "text", { transform: `translate(16,${y(0.5)}) rotate(-90)` }, "Sensitivity");
  svg(chart, "text", { x: x(0.97), y: y(0.04), class: "ce-end ce-bold" }, "ROC curve");
  svg(chart, "polyline", { points: scene.curve.map(([a, b]) => `${x(a)},${y(b)}`).join(" "), class: "ce-curve" });
  const guides = svg(chart, "path", { class: "ce-axis ce-dotted" });
  const dot = svg(chart, "circle", { r: 6, class: "ce-dot" });
  return ({ point: [across, up] }) => {
    set(dot, { cx: x(across), cy: y(up) });
    set(guides, { d: `M${x(0)},${y(up)}H${x(across)}V${y(0)}` });
  };
}

function matrix(parent, scene) {
  const table = html(parent, "table", { class: "ce-matrix", "aria-label": "Confusion matrix" });
  const head = html(table, "tr");
  html(head, "td");
  for (const name of [scene.other, scene.event]) html(head, "th", { scope: "col" }, `Truly ${name}`);
  for (const [predicted, cells] of [
    [scene.other, { tn: "ce-other ce-right", fn: "ce-event ce-wrong" }],
    [scene.event, { fp: "ce-other ce-wrong", tp: "ce-event ce-right" }],
  ]) {
    const row = html(table, "tr");
    html(row, "th", { scope: "row" }, `Predicted ${predicted}`);
    for (const [name, look] of Object.entries(cells)) {
      html(html(row, "td", { class: look }, `${name.toUpperCase()} = `), "b", { "data-shows": name });
    }
  }
}

function rates(parent) {
  const list = html(parent, "div", { class: "ce-rates" });
  const bars = Object.entries(RATES).map(([name, label]) => {
    html(list, "span", {}, label);
    html(list, "b", { "data-shows": name });
    return [name, html(html(list, "div", { class: "ce-track" }), "div", { class: `ce-${name}` })];
  });
  return (stop) => bars.forEach(([name, bar]) => (bar.style.width = `${100 * stop.rates[name]}%`));
}

function render({ model, el }) {
  const scene = model.get("scene");
  const { stops, step } = scene;
  const root = html(el, "div", { class: "ce-explorer" });
  const control = html(root, "label", { class: "ce-control" });
  html(html(control, "span", {}, `Predict ${scene.event} at or above c = `), "b", { "data-shows": "threshold" });
  const slider = html(control, "input", {
    type: "range",
    min: stops[0].threshold,
    max: stops.at(-1).threshold,
    step,
    value: stops[scene.start].threshold,
    "aria-label": "Threshold",
    "data-lm-suppress-shortcuts": "true", // or JupyterLab takes the arrow keys to change cell
  });
  const panels = html(root, "div", { class: "ce-panels" });
  const movers = [distributions(panels, scene), rocCurve(panels, scene)];
  matrix(panels, scene);
  movers.push(rates(panels));
  const readouts = root.querySelectorAll("[data-shows]");

  function draw() {
    const stop = stops[Math.round((slider.valueAsNumber - stops[0].threshold) / step)];
    const { text } = stop;
    for (const move of movers) move(stop);
    for (const readout of readouts) readout.textContent = text[readout.dataset.shows];
    set(slider, { "aria-valuetext": `${text.threshold}: sensitivity ${text.sensitivity}, specificity ${text.specificity}` });
  }
  slider.addEventListener("input", draw);
  draw();
}

export default { render };
