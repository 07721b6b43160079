// The dialog in which a rubric is changed.

import { post } from "./outbox.js";

export function setUpEditor({ answers, rubric }, whenSaved) {
  const dialog = document.getElementById("editor");
  const form = dialog.querySelector("form");
  const rows = () => [...form.querySelectorAll("tbody tr")];
  const typed = (row, name) => row.querySelector(`[name=${name}]`).value;
  const blank = rows().at(-1).cloneNode(true);

  document.getElementById("edit").onclick = () => dialog.showModal();
  document.getElementById("cancel").onclick = () => dialog.close();

  form.oninput = (event) => {
    if (typed(rows().at(-1), "text")) rows().at(-1).after(blank.cloneNode(true));
    if (event.target.name === "points" && !rubric.items.length) {
      const points = rows().map((row) => typed(row, "points").trim());
      form.elements.starts_full.checked = points.filter(Boolean).every((one) => /^[-−]/.test(one)); // deductions alone
    }
  };

  form.onsubmit = async (event) => {
    event.preventDefault();
    const items = rows().map((row) => ({
      id: (row.dataset.id ||= crypto.randomUUID()),
      points: typed(row, "points"),
      text: typed(row, "text"),
      told: typed(row, "told"),
    }));
    const asked = { question: answers[0].question, version: rubric.version, starts_full: form.elements.starts_full.checked, items };
    const reply = await post("rubric", asked).catch((error) => ({ refusal: `Not saved: ${error.message}.` }));
    if (reply.refusal) form.querySelector("[role=alert]").textContent = reply.refusal;
    else whenSaved();
  };
}
