// The panel beside an answer: ticks, a typed score and a comment, as a draft in the outbox.

import * as outbox from "./outbox.js";

const $ = (id) => document.getElementById(id);
const MOST_OFFERED = 4;

export const nameOf = (answer) => `${answer.question} ${answer.student}`;

export class MarkPanel {
  constructor(goOn, whenEdited) {
    this.facts = JSON.parse($("facts").textContent);
    this.goOn = goOn;
    this.whenEdited = whenEdited;
    this.boxes = [...document.getElementsByName("item")];
    this.answer = nameOf(this.facts.answers[0]);
    // What Enter saves is what this page shows, so the draft is its own. Another tab may have another for this answer.
    this.key = crypto.randomUUID();
    this.draft = outbox.entries().find((entry) => entry.answer === this.answer);
    this.standing = $("standing").textContent;
    this.listen();
    this.draw();
    this.offer();
  }

  get mark() {
    return this.draft?.marking ?? this.facts.mark;
  }

  listen() {
    const ticked = () => this.boxes.filter((box) => box.checked).map((box) => box.value);
    const { fullMarks, outOf, rubric } = this.facts;
    for (const box of this.boxes) box.onchange = () => this.give({ items: ticked() });
    $("full").onclick = () => this.give(fullMarks ? { items: fullMarks } : { score: String(outOf) });
    $("none").onclick = () => this.give(rubric.items.length && !rubric.starts_full ? { items: [] } : { score: "0" });
    $("keep")?.addEventListener("click", () => this.keepAutomatic());
    $("also")?.addEventListener("change", () => this.change({}));
    $("score").oninput = () => this.give({ score: $("score").value });
    $("comment").oninput = () => {
      this.change({ comment: $("comment").value });
      this.offer();
    };
    $("comment").onkeydown = (event) => this.takeNextOffer(event);
    $("save").onclick = () => this.save();
    $("skip")?.addEventListener("click", () => this.save());
    $("insist").onclick = () => this.insist();
    $("discard").onclick = () => {
      outbox.drop(this.draft.key);
      this.goOn(location.href);
    };
  }

  // The comment on an override would not fit once that is taken back.
  keepAutomatic() {
    const saved = this.facts.mark;
    const isOutdated = !saved.accept && !this.facts.isPending && this.mark.comment === saved.comment;
    this.give({ accept: true, ...(isOutdated ? { comment: "" } : {}) });
  }

  // Ticks, a typed score and the automatic one exclude each other.
  give(score) {
    this.change({ items: null, score: "", accept: false, ...score });
  }

  change(changes, isQueued = false) {
    const [own, ...like] = this.facts.answers;
    const first = this.draft?.marking.answers[0] ?? own; // as it was when the draft began, so that a later mark is noticed
    const answers = [first, ...($("also")?.checked ? like : [])];
    const marking = { ...this.mark, answers, rubric: this.facts.rubric.version, ...changes, id: crypto.randomUUID() };
    const before = this.draft;
    this.draft = { key: this.key, answer: this.answer, address: location.href, marking, isQueued };
    this.whenEdited();
    outbox.keep(this.draft);
    if (before && before.key !== this.key) outbox.drop(before.key);
  }

  goBackTo(earlier) {
    if (earlier === this.draft) return;
    const { key } = this.draft;
    this.draft = earlier && { ...earlier, key };
    if (earlier) outbox.keep(this.draft);
    else outbox.drop(key);
  }

  save(changes = {}) {
    if (!this.draft && !this.facts.isPending) return this.goOn($("marking").dataset.next);
    if (this.draft?.isQueued) outbox.keep(this.draft);
    else this.change(changes, true);
    outbox.send();
  }

  insist() {
    const [first, ...others] = this.draft.marking.answers;
    this.save({ answers: [{ ...first, revision: this.draft.trouble.revision }, ...others] });
  }

  // An earlier version of the draft has been committed after all, and is nothing to be warned of.
  buildOn([saved]) {
    this.facts.answers[0] = saved;
    if (this.draft) this.change({ answers: [saved] }, this.draft.isQueued);
  }

  total() {
    const { items, score, accept } = this.mark;
    const { rubric, outOf, automatic } = this.facts;
    if (!items) return accept ? automatic : score || "–";
    const ticked = rubric.items.filter((item) => items.includes(item.id));
    const sum = ticked.reduce((soFar, item) => soFar + item.points, rubric.starts_full ? outOf : 0);
    return Number(Math.min(Math.max(sum, 0), outOf).toFixed(4));
  }

  draw() {
    const stored = this.draft && outbox.find(this.draft.key);
    if (stored && stored.marking.id === this.draft.marking.id) this.draft = stored; // with the desk's reply to it
    const { mark, draft } = this;
    for (const box of this.boxes) box.checked = Boolean(mark.items?.includes(box.value));
    for (const name of ["score", "comment"]) if ($(name).value !== mark[name]) $(name).value = mark[name];
    if ($("also")) $("also").checked = mark.answers?.length > 1;
    $("total").textContent = `${this.total()} of ${this.facts.outOf}`;
    $("standing").textContent = this.describeStanding();
    $("standing").classList.toggle("bad", Boolean(draft));
    $("discard").hidden = !draft;
    if ($("skip")) $("skip").hidden = Boolean(draft);
    $("trouble").hidden = !draft?.trouble;
    $("insist").hidden = !Number.isInteger(draft?.trouble?.revision);
    if (draft?.trouble) $("trouble").firstElementChild.textContent = this.explain(draft.trouble);
  }

  describeStanding() {
    if (!this.draft) return this.standing;
    if (this.draft.isQueued) return "Not saved yet";
    return this.draft.trouble ? "Not saved" : `Not saved: press ${this.facts.isPending ? "Enter" : "Ctrl+Enter"}`;
  }

  explain({ refusal, theirs, revision }) {
    if (refusal) return refusal;
    const isRegraded = revision === null;
    const what = isRegraded
      ? "This has been graded again. Press X to look afresh"
      : "This has been marked meanwhile. X keeps that mark";
    const yours = `${this.total()} of ${this.facts.outOf}, as shown here`;
    return `${what}. Nothing was overwritten.\nNow: ${theirs}\nYours: ${yours}`;
  }

  offer() {
    const words = $("comment").value.toLowerCase().split(/\s+/);
    const fitting = this.facts.comments.filter((text) => words.every((word) => text.toLowerCase().includes(word)));
    const buttons = fitting.slice(0, MOST_OFFERED).map((text) => {
      const button = Object.assign(document.createElement("button"), { type: "button", textContent: text, title: text });
      button.onclick = () => this.change({ comment: text });
      return button;
    });
    $("offered").replaceChildren(...buttons);
    this.offers = fitting;
  }

  takeNextOffer(event) {
    const { value, selectionEnd } = event.target;
    if (event.key !== "ArrowDown" || selectionEnd < value.length || !this.offers.length) return;
    event.preventDefault();
    this.change({ comment: this.offers[(this.offers.indexOf(value) + 1) % this.offers.length] });
  }
}
