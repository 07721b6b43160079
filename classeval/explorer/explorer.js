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

function distributions(parent, scene, width, height) {
  const [left, right, top, bottom] = [30, width - 14, 24, height - 60];
  const id = `ce-${Math.random().toString(36).slice(2)}`; // several explorers may share a page
  const label = `Histograms of the scores: truly ${scene.event} above the line, truly ${scene.other} below it`;
  const chart = svg(parent, "svg", { width, height, role: "img", "aria-label": label });
  const x = scale(scene.stops[0].threshold, scene.stops.at(-1).threshold, left, right);
  const [down, up] = [scene.other_shares, scene.event_shares].map((shares) => Math.max(...shares));
  const y = scale(-Math.max(down, 0.6 * up), Math.max(up, 0.6 * down), bottom, top); // each side has room for its label

  const [below, above] = ["below", "above"].map((side) =>
    svg(svg(chart, "clipPath", { id: `${id}-${side}` }), "rect", { x: 0, y: 0, width, height }),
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
  svg(chart, "path", { d: `M${left},${y(0)}H${right}M${left},${height - 38}H${right}`, class: "ce-axis" });
  for (const tick of scene.ticks) svg(chart, "text", { x: x(tick), y: height - 23 }, tick);
  svg(chart, "text", { x: (left + right) / 2, y: height - 5 }, scene.axis);

  const cut = svg(chart, "g");
  svg(cut, "path", { d: `M0,4V${height - 38}`, class: "ce-cut" });
  const corners = [["FN", -7, 16], ["TP", 7, 16], ["TN", -7, height - 44], ["FP", 7, height - 44]];
  for (const [name, dx, dy] of corners) {
    svg(cut, "text", { x: dx, y: dy, class: dx < 0 ? "ce-end ce-bold" : "ce-start ce-bold" }, name);
  }
  return (stop) => {
    const at = x(stop.threshold);
    set(cut, { transform: `translate(${at},0)`, "data-cut": stop.threshold });
    set(below, { width: at });
    set(above, { x: at });
  };
}

function rocCurve(parent, scene, width) {
  const height = width - 16;
  const chart = svg(parent, "svg", { width, height, role: "img", "aria-label": "ROC curve, with a dot at the threshold" });
  const [x, y] = [scale(0, 1, 52, width - 12), scale(0, 1, height - 38, 10)];
  svg(chart, "path", { d: `M${x(0)},${y(0)}H${x(1)}V${y(1)}H${x(0)}Z`, class: "ce-axis" });
  svg(chart, "path", { d: `M${x(0)},${y(0)}L${x(1)},${y(1)}`, class: "ce-axis ce-dotted" });
  for (const tick of [0, 0.5, 1]) {
    svg(chart, "text", { x: x(tick), y: height - 23 }, tick);
    svg(chart, "text", { x: 45, y: y(tick) + 4, class: "ce-end" }, tick);
  }
  svg(chart, "text", { x: x(0.5), y: height - 5 }, "False positive rate");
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

// Drawn in real pixels, so that text keeps its size. A narrow page gets one column, with the rates right under the slider.
function layOut(panels, scene, width) {
  const isWide = width >= 620;
  const main = isWide ? Math.round(0.62 * width) : width;
  panels.replaceChildren();
  panels.style.gridTemplateColumns = isWide ? `${main}px minmax(0, 1fr)` : "minmax(0, 1fr)";
  const side = isWide ? width - main - 16 : Math.min(width, 280);
  const movers = [distributions(panels, scene, main, isWide ? side - 16 : 230)];
  if (isWide) movers.push(rocCurve(panels, scene, side));
  else movers.push(rates(panels));
  matrix(panels, scene);
  movers.push(isWide ? rates(panels) : rocCurve(panels, scene, side));
  return { movers, main };
}

function render(host) {
  const scene = JSON.parse(host.dataset.ceScene);
  const { stops, step } = scene;
  host.replaceChildren();
  const root = html(host, "div", { class: "ce-explorer" });
  const control = html(root, "label", { class: "ce-control" });
  html(html(control, "span", {}, `Predict ${scene.event} at or above c = `), "b", { "data-shows": "threshold" });
  const range = { min: stops[0].threshold, max: stops.at(-1).threshold, step, value: stops[scene.start].threshold };
  const slider = html(control, "input", { type: "range", ...range, "aria-label": "Threshold" });
  const panels = html(root, "div", { class: "ce-panels" });
  let movers = [];
  let drawnWidth = 0;

  function draw() {
    const stop = stops[Math.round((slider.valueAsNumber - stops[0].threshold) / step)];
    const { text } = stop;
    for (const move of movers) move(stop);
    for (const readout of root.querySelectorAll("[data-shows]")) readout.textContent = text[readout.dataset.shows];
    set(slider, { "aria-valuetext": `${text.threshold}: sensitivity ${text.sensitivity}, specificity ${text.specificity}` });
  }
  slider.addEventListener("input", draw);
  new ResizeObserver(() => {
    if (!panels.clientWidth || panels.clientWidth === drawnWidth) return;
    drawnWidth = panels.clientWidth;
    const layout = layOut(panels, scene, drawnWidth);
    movers = layout.movers;
    control.style.width = `${layout.main}px`;
    draw();
  }).observe(root);

  // JupyterLab would take the arrow keys to change cell. It keeps every other key, such as Ctrl+S.
  const shareKeys = (event) => slider.toggleAttribute("data-lm-suppress-shortcuts", /^(Arrow|Page|Home|End)/.test(event.key));
  slider.addEventListener("keydown", (event) => event.key === "Escape" && slider.closest("[tabindex]")?.focus());
  slider.addEventListener("focus", () => window.addEventListener("keydown", shareKeys, true));
  slider.addEventListener("blur", () => window.removeEventListener("keydown", shareKeys, true));
}

for (const host of document.querySelectorAll("[data-ce-scene]")) if (!host.querySelector(".ce-explorer")) render(host);
