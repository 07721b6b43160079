// Every change that the desk has not yet committed. It lives in the browser's storage, so it outlasts a reload.
// An entry is a draft until Enter queues it. A queued one is sent again until the desk answers.

export const prefix = `desk ${location.pathname.split("/")[1]} `;
const RETRY_MS = 1500;
export let isSending = false;
let retry;

export const events = new EventTarget(); // "change"; and "saved" and "outdated", whose detail is the entry
export let outage = "";

export function entries() {
  return Object.keys(localStorage)
    .filter((name) => name.startsWith(prefix))
    .map((name) => JSON.parse(localStorage.getItem(name)));
}

export function find(key) {
  return JSON.parse(localStorage.getItem(prefix + key));
}

export function keep(entry) {
  localStorage.setItem(prefix + entry.key, JSON.stringify(entry));
  events.dispatchEvent(new Event("change"));
}

export function drop(key) {
  localStorage.removeItem(prefix + key);
  events.dispatchEvent(new Event("change"));
}

// The status and the JSON of the reply. It throws if there is none.
export async function post(address, body, patience = 20_000) {
  const reply = await fetch(address, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(patience),
  }).catch(() => Promise.reject(new Error("the desk cannot be reached")));
  if (![200, 409, 422].includes(reply.status)) throw new Error(await reply.text());
  return { status: reply.status, ...(await reply.json()) };
}

export async function send() {
  if (isSending) return;
  isSending = true;
  clearTimeout(retry);
  try {
    let entry;
    while ((entry = entries().find((one) => one.isQueued))) settle(entry, await post("marks", entry.marking));
    outage = "";
  } catch (error) {
    outage = error.message;
    retry = setTimeout(send, RETRY_MS);
  }
  isSending = false;
  events.dispatchEvent(new Event("change"));
}

function settle(entry, reply) {
  const isLatest = find(entry.key)?.marking.id === entry.marking.id; // the marker may have changed it since
  if (reply.status === 200) {
    if (isLatest) drop(entry.key);
    events.dispatchEvent(new CustomEvent("saved", { detail: { ...entry, reply } }));
  } else if (isLatest) {
    keep({ ...entry, isQueued: false, trouble: reply });
    if (reply.isOutdated) events.dispatchEvent(new CustomEvent("outdated", { detail: entry }));
  }
}
