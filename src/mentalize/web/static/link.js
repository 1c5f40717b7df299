// Talking to the server: requests, a seat's socket, and the keys that go down it.

import { html } from "mentalize/dom.js";

const REFUSED = 4000;
const RETRY_MS = 500;

export async function ask(path, body) {
  const isFile = body instanceof Blob;
  const options = body && { method: "POST", body: isFile ? body : JSON.stringify(body), headers: isFile ? {} : { "content-type": "application/json" } };
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw new Error("The server does not answer. Please try again.");
  });
  const answer = await response.json().catch(() => ({ error: "Something went wrong on the server." }));
  if (!response.ok) throw new Error(answer.error ?? response.statusText);
  return answer;
}

export function participant(parameter = "PROLIFIC_PID") {
  const given = new URLSearchParams(location.search);
  return given.get(parameter)?.trim() || given.get("participant")?.trim() || null;
}

export const failure = (error) => html("p", { class: "failure", role: "alert" }, error.message);

/** A button that waits for its work, and shows why it failed. */
export function workButton(label, busyLabel, work) {
  const note = html("div");
  const button = html("button", { class: "primary large", click: async () => {
    [button.disabled, button.textContent] = [true, busyLabel];
    note.replaceChildren();
    await work().catch((error) => note.replaceChildren(failure(error)));
    [button.disabled, button.textContent] = [false, label];
  } }, label);
  return html("div", { class: "work" }, button, note);
}

/** Calls `handlers[kind]` with each message, and connects again if the line drops. Returns `send`. */
export function takeSeat(key, handlers, signal) {
  let socket;
  let isFinal = false;
  function connect() {
    if (signal.aborted) return;
    socket = new WebSocket(`${location.origin.replace("http", "ws")}/play/${encodeURIComponent(key)}`);
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      isFinal ||= ["over", "replaced", "refused", "failed"].includes(message.kind);
      handlers[message.kind]?.(message);
    };
    socket.onclose = ({ code }) => {
      if (isFinal || code === REFUSED || signal.aborted) return;
      handlers.dropped();
      setTimeout(connect, RETRY_MS);
    };
  }
  connect();
  signal.addEventListener("abort", () => socket.close());
  return (message) => !isFinal && socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(message));
}

/** The line over a game that says why it stands still, and the handlers that every game shares. */
export function notice() {
  const element = html("div", { class: "notice", role: "status" }, "Getting ready…");
  const say = (...parts) => {
    element.hidden = !parts.length;
    element.replaceChildren(...parts);
  };
  const handlers = {
    dropped: () => say("The connection dropped. Connecting again…"),
    replaced: () => say("This game has been opened in another tab."),
    refused: ({ error }) => say(error),
    failed: () => say("The game stopped because of a fault on the server. Reload the page to go on."),
  };
  return { element, say, handlers };
}

/**
 * Keys, and buttons that show and work like them. `rows` are [label, [[cap, codes, action], ...]].
 * A held key of `repeating` is pressed again every `interval()` ms, whatever the keyboard's rate.
 */
export function keyboard(rows, press, signal, { repeating = [], interval = () => 180 } = {}) {
  const keys = new Map();
  const element = html("div", { class: "keys" }, rows.map(([label, caps]) =>
    html("span", {}, caps.map(([cap, codes, action]) => {
      const node = html("kbd", { pointerdown: () => press(action) }, cap);
      for (const code of codes) keys.set(code, { node, action });
      return node;
    }), ` ${label}`)));
  let held = null;
  const release = () => {
    clearTimeout(held?.timer);
    held = null;
  };
  const repeat = (action, delay) => {
    held.timer = setTimeout(() => {
      press(action);
      repeat(action, interval());
    }, delay);
  };
  addEventListener("keydown", (event) => {
    const key = keys.get(event.code);
    const isButtons = event.target.matches("button, a") && ["Space", "Enter"].includes(event.code);
    if (!key || isButtons || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
    event.preventDefault();
    if (event.repeat) return;
    press(key.action);
    key.node.classList.add("down");
    release();
    held = { code: event.code };
    if (repeating.includes(key.action)) repeat(key.action, Math.max(interval(), 220));
  }, { signal });
  addEventListener("keyup", (event) => {
    keys.get(event.code)?.node.classList.remove("down");
    if (held?.code === event.code) release();
  }, { signal });
  addEventListener("blur", release, { signal });
  signal.addEventListener("abort", release);
  return element;
}
