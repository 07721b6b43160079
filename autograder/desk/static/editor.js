// The dialog in which a rubric is changed. It shows whose score a change moves before that is saved.

import { post } from "./outbox.js";

const $ = (id) => document.getElementById(id);
const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });

export function setUpEditor({ answers, rubric, outOf }, { whenSaved, whoIs }) {
  const dialog = $("editor");
  const form = dialog.querySelector("form");
  const rows = () => [...form.querySelectorAll("tbody tr")];
  const typed = (row, name) => row.querySelector(`[name=${name}]`).value;
  const saved = rows().map((row) => row.cloneNode(true));
  let moves = [];

  function draw(refusal = "") {
    const points = rows().map((row) => Number(typed(row, "points").replace(",", ".").replace("−", "-")) || 0);
    const most = Number(points.reduce((sum, one) => sum + Math.max(one, 0), 0).toFixed(4));
    const onlyDeducts = !most && points.some((one) => one < 0);
    const told = onlyDeducts ? `Deductions count from ${outOf}.` : `The items add up to ${most} of ${outOf}.`;
    form.querySelector("output").textContent = told;
    form.querySelector("[role=alert]").textContent = refusal;
    $("moves").hidden = $("agree").hidden = !moves.length;
    $("propose").hidden = Boolean(moves.length);
    $("moves").firstElementChild.textContent = `Nothing is saved yet. This would change ${moves.length} score(s):`;
    $("moves").lastElementChild.replaceChildren(...moves.map((one) => element("li", `${whoIs(one)}: ${one.before} → ${one.after}`)));
  }

  async function send(agreed) {
    const items = rows().map((row) => ({
      id: (row.dataset.id ||= crypto.randomUUID()),
      points: typed(row, "points"),
      text: typed(row, "text"),
      told: typed(row, "told"),
    }));
    const asked = { question: answers[0].question, version: rubric.version, items, agreed };
    const reply = await post("rubric", asked).catch((error) => ({ refusal: `Not saved: ${error.message}.` }));
    moves = reply.moves ?? [];
    if (reply.refusal || moves.length) draw(reply.refusal);
    else whenSaved();
  }

  $("edit").onclick = () => {
    form.querySelector("tbody").replaceChildren(...saved.map((row) => row.cloneNode(true))); // without a cancelled edit
    moves = [];
    draw();
    dialog.showModal();
  };
  $("cancel").onclick = () => dialog.close();
  $("agree").onclick = () => send(moves);
  form.oninput = () => {
    if (typed(rows().at(-1), "text")) rows().at(-1).after(saved.at(-1).cloneNode(true));
    moves = [];
    draw();
  };
  form.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && moves.length) send(moves);
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    send([]);
  };
}
