// What every page has: the line that says what is saved, undo, and moving to another answer.

import { setUpEditor } from "./editor.js";
import { listenToKeys } from "./keys.js";
import { MarkPanel, nameOf } from "./mark.js";
import * as outbox from "./outbox.js";

const $ = (id) => document.getElementById(id);
const MOST_UNDOS = 100;
let panel;
let isMoving = false;
let news = "";

const recall = (name) => JSON.parse(sessionStorage.getItem(outbox.prefix + name));
const remember = (name, value) => sessionStorage.setItem(outbox.prefix + name, JSON.stringify(value));
const whoIs = ({ name, number }) => (recall("names") ? name : `Answer ${number}`);

function tell(text) {
  news = text;
  drawStatus();
}

function drawStatus() {
  const elsewhere = outbox.entries().filter((entry) => entry.answer !== panel?.answer && !entry.isQueued);
  $("status").classList.toggle("bad", Boolean(outbox.outage));
  $("status").textContent = outbox.outage ? `Not saved: ${outbox.outage}. Trying again…` : news;
  $("elsewhere").hidden = !elsewhere.length;
  $("elsewhere").textContent = `${elsewhere.length} unsaved change(s) elsewhere`;
  $("elsewhere").href = elsewhere[0]?.address ?? "";
}

// Only the page's main part is replaced, which is quicker than loading it all. Keys wait until it is there.
async function goTo(address) {
  isMoving = true;
  try {
    const reply = await fetch(address);
    const text = await reply.text();
    if (!reply.ok) return tell(text);
    const page = new DOMParser().parseFromString(text, "text/html");
    document.querySelector("main").replaceWith(page.querySelector("main"));
    document.title = page.title;
    if (reply.url !== location.href) history.pushState(null, "", reply.url);
    scrollTo(0, 0);
    setUpPage();
  } catch {
    tell("The desk cannot be reached. Is `autograder review` still running?");
  } finally {
    isMoving = false;
  }
}

function setUpPage() {
  panel = $("marking") ? new MarkPanel(goTo, () => tell("")) : undefined;
  if (panel) setUpEditor(panel.facts, { whenSaved: afterNewRubric, whoIs });
  for (const fold of document.querySelectorAll("details.aside")) {
    fold.open = recall(fold.id) ?? fold.open;
    fold.ontoggle = () => remember(fold.id, fold.open);
  }
  for (const button of document.querySelectorAll("[data-accept]")) {
    button.onclick = () => ask({ answers: JSON.parse(button.dataset.accept), accept: true }, location.href);
  }
  $("decision")?.addEventListener("submit", decide);
  $("publish")?.addEventListener("click", publish);
  ($("work") ?? document.querySelector("main [autofocus]"))?.focus({ preventScroll: true });
  drawStatus();
}

function afterNewRubric() {
  remember("done", []); // an undo must not reach past this, to a mark that the marker has forgotten
  tell("✓ The rubric is saved. To take that back, edit it again.");
  goTo(location.href);
}

function noteSaved(marking, { saved, standing }, address) {
  const done = recall("done") ?? [];
  if (marking.undoes) done.pop();
  // Undoing an earlier change to these answers must not take this one for another marker's.
  const now = new Map(saved.map((one) => [nameOf(one), one]));
  for (const earlier of done) earlier.answers = earlier.answers.map((one) => now.get(nameOf(one)) ?? one);
  if (!marking.undoes) done.push({ undoes: marking.id, answers: saved, address });
  remember("done", done.slice(-MOST_UNDOS));
  const skipped = marking.answers.length - saved.length;
  const many = saved.length > 1 ? ` for ${saved.length} answers` : "";
  const what = marking.undoes ? `Undone${many}. ${whoIs(standing)}, ${standing.question}: ${standing.score}` : `✓ Saved${many}`;
  tell(skipped ? `${what}; ${skipped} had been marked meanwhile` : what);
}

// A change that is no draft: it is made now, or the marker is told why not.
async function ask(request, address) {
  isMoving = true;
  const marking = { ...request, id: crypto.randomUUID() };
  const reply = await outbox.post("marks", marking).catch((error) => ({ refusal: error.message }));
  isMoving = false;
  if (!reply.saved) {
    if (reply.theirs && request.undoes) remember("done", recall("done").slice(0, -1));
    return tell(`Nothing was changed: ${reply.refusal ?? `this has been marked meanwhile. ${reply.theirs}`}`);
  }
  noteSaved(marking, reply, address);
  await goTo(address);
}

function undo() {
  const last = recall("done")?.at(-1);
  if (last) ask({ undoes: last.undoes, answers: last.answers }, last.address);
  else tell("There is nothing to undo in this tab.");
}

async function decide(event) {
  event.preventDefault();
  const form = event.target;
  const asked = Object.fromEntries(new FormData(form));
  const reply = await outbox.post("decision", asked).catch((error) => ({ refusal: `Not saved: ${error.message}.` }));
  if (!reply.isSaved) return Object.assign(form.querySelector("[role=alert]"), { hidden: false, textContent: reply.refusal });
  tell("✓ Saved for the group");
  await goTo(form.dataset.next);
}

async function publish() {
  const shown = Object.assign($("published"), { hidden: false, textContent: "Publishing…" });
  const reply = await outbox.post("publish", {}, 600_000).catch((error) => ({ printed: error.message }));
  shown.textContent = `${reply.isPublished ? "✓ Published." : "Not published."}\n${reply.printed}`;
}

function showNames(isShown) {
  remember("names", isShown);
  document.body.classList.toggle("named", isShown);
  $("names").setAttribute("aria-pressed", isShown);
}

outbox.events.addEventListener("change", () => {
  panel?.draw();
  drawStatus();
});
outbox.events.addEventListener("saved", ({ detail }) => {
  noteSaved(detail.marking, detail.reply, detail.address);
  if (detail.marking.id === panel?.draft?.marking.id) goTo($("marking").dataset.next);
  else if (detail.key === panel?.key) panel.buildOn(detail.reply.saved);
});
outbox.events.addEventListener("outdated", ({ detail }) => detail.key === panel?.key && goTo(location.href));
listenToKeys({ currentPanel: () => panel, isBusy: () => isMoving || (outbox.isSending && !outbox.outage), goTo, tell });
document.addEventListener("click", (event) => {
  // After a click with the mouse, Enter should save, and not press that button again.
  if (event.detail && event.target.closest("button, summary") && !$("editor")?.open) $("work")?.focus({ preventScroll: true });
});
$("undo").onclick = undo;
$("names").onclick = () => showNames(!recall("names"));
addEventListener("popstate", () => location.hash || location.reload());

showNames(Boolean(recall("names")));
setUpPage();
outbox.send();
