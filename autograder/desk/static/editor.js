// The dialog in which a rubric is changed.

import { post } from "./outbox.js";

export function setUpEditor({ answers, rubric, outOf }, whenSaved) {
  const dialog = document.getElementById("editor");
  const form = dialog.querySelector("form");
  const rows = () => [...form.querySelectorAll("tbody tr")];
  const typed = (row, name) => row.querySelector(`[name=${name}]`).value;
  const blank = rows().at(-1).cloneNode(true);

  document.getElementById("edit").onclick = () => dialog.showModal();
  document.getElementById("cancel").onclick = () => dialog.close();

  function addUp() {
    const points = rows().map((row) => Number(typed(row, "points").replace(",", ".").replace("−", "-")) || 0);
    const most = Number(points.reduce((sum, one) => sum + Math.max(one, 0), 0).toFixed(4));
    const onlyDeducts = !most && points.some((one) => one < 0);
    const told = onlyDeducts ? `Deductions count from ${outOf}.` : `The items add up to ${most} of ${outOf}.`;
    form.querySelector("output").textContent = told;
  }
  addUp();
  form.oninput = () => {
    if (typed(rows().at(-1), "text")) rows().at(-1).after(blank.cloneNode(true));
    addUp();
  };

  form.onsubmit = async (event) => {
    event.preventDefault();
    const items = rows().map((row) => ({
      id: (row.dataset.id ||= crypto.randomUUID()),
      points: typed(row, "points"),
      text: typed(row, "text"),
      told: typed(row, "told"),
    }));
    const asked = { question: answers[0].question, version: rubric.version, items };
    const reply = await post("rubric", asked).catch((error) => ({ refusal: `Not saved: ${error.message}.` }));
    if (reply.refusal) form.querySelector("[role=alert]").textContent = reply.refusal;
    else whenSaved();
  };
}
