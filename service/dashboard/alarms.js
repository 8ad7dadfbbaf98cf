// The alarm list: those that wait for an operator first, then the rest, newest first.

import { call, openEvents, pause } from "./api.js";
import { fromTemplate } from "./elements.js";

const RECONNECT_MS = 1000;
const PAGE = 100;
const KINDS = { intrusion: "Intrusion", behaviour: "Unusual behaviour", fault: "Fault" };

const list = document.getElementById("alarms");
const older = document.getElementById("older");
const enlarged = document.getElementById("enlarged");
const rows = new Map();
let cursor = null;
let historyLength = PAGE;
let following = false;
let hangUp = () => {};

export const isFollowing = () => following;

// After a break in the network a socket can look open for ever, so it is not trusted again.
export const reconnect = () => hangUp();

// Each connection reads the list afresh, and only then applies the events that came meanwhile.
export async function followAlarms() {
  for (;;) {
    const socket = openEvents();
    let work = Promise.resolve();
    const inTurn = (step) => (work = work.then(step).catch(() => socket.close()));
    socket.onopen = () => inTurn(load);
    socket.onmessage = (message) => inTurn(() => show([JSON.parse(message.data).data]));
    await new Promise((resolve) => (socket.onclose = hangUp = resolve));
    socket.close();
    await work;
    following = false;
    await pause(RECONNECT_MS);
  }
}

async function load() {
  const newest = await call("alarms");
  const alarms = [...newest.items];
  for (let next = newest.next; next; ) {
    const waiting = await call(`alarms?state=unacknowledged&limit=1000&cursor=${next}`);
    alarms.push(...waiting.items);
    next = waiting.next;
  }
  rows.clear();
  list.replaceChildren();
  [cursor, historyLength, following] = [newest.next, PAGE, true];
  show(alarms);
}

const waits = ({ alarm }) => alarm.state === "unacknowledged";

function show(alarms) {
  for (const alarm of alarms) {
    const element = rows.get(alarm.id)?.element ?? createRow(alarm);
    rows.set(alarm.id, { alarm, element, raisedMs: Date.parse(alarm.raised_at) });
    updateRow(element, alarm);
  }
  const sorted = [...rows.values()].sort((a, b) => waits(b) - waits(a) || b.raisedMs - a.raisedMs);
  const waiting = sorted.filter(waits).length;
  for (const { alarm, element } of sorted.splice(waiting + historyLength)) {
    rows.delete(alarm.id);
    element.remove();
    cursor = ""; // the pages must be read again from the top to bring it back
  }
  let place = list.firstElementChild;
  for (const { element } of sorted) {
    if (element === place) place = place.nextElementSibling;
    else list.insertBefore(element, place);
  }
  document.getElementById("waiting").textContent = waiting ? `${waiting} waiting` : "";
  document.getElementById("no-alarms").hidden = rows.size > 0;
  document.title = waiting ? `(${waiting}) Duskwatch` : "Duskwatch";
  older.hidden = cursor === null;
}

function createRow(alarm) {
  const element = fromTemplate("alarm");
  const part = (selector) => element.querySelector(selector);
  element.dataset.id = alarm.id;
  part("h3").textContent = `${KINDS[alarm.kind] ?? alarm.kind}: ${alarm.camera}`;
  part("time").textContent = when(alarm.raised_at);
  part(".reason").textContent = alarm.reason;
  part(".snapshot").hidden = !alarm.snapshot;
  if (alarm.snapshot) part("img").src = `.${alarm.snapshot}`;
  part(".snapshot").onclick = () => {
    enlarged.querySelector("img").src = part("img").src;
    enlarged.querySelector("p").textContent = alarm.reason;
    enlarged.showModal();
  };
  // The row changes when the event arrives, as it does on every other screen.
  part(".acknowledge").onclick = () =>
    call(`alarms/${alarm.id}/acknowledge`, { method: "POST" }).catch(() => {
      part(".acknowledge").textContent = "Not acknowledged: try again";
    });
  return element;
}

function updateRow(element, alarm) {
  element.className = `alarm ${alarm.state} ${alarm.priority}`;
  element.querySelector(".acknowledge").hidden = alarm.state !== "unacknowledged";
  element.querySelector(".details").textContent = [
    alarm.acknowledged_at ? `Acknowledged ${when(alarm.acknowledged_at)}` : `Priority ${alarm.priority}`,
    alarm.people > 1 && `${alarm.people} people`,
    alarm.ended_at ? `ended ${when(alarm.ended_at)}` : "still going on",
  ].filter(Boolean).join(" · ");
}

function when(timestamp) {
  const date = new Date(timestamp);
  const today = date.toDateString() === new Date().toDateString();
  return today ? date.toLocaleTimeString() : date.toLocaleString();
}

older.onclick = async () => {
  const page = await call(cursor ? `alarms?cursor=${cursor}` : "alarms");
  [cursor, historyLength] = [page.next, historyLength + PAGE];
  show(page.items.filter((alarm) => !rows.has(alarm.id)));
};
