// The pages on which a game is chosen.

import { html } from "mentalize/dom.js";
import { KitchenView } from "mentalize/kitchen.js";
import { ask, failure, participant, workButton } from "./link.js";

const COMPILING = "Getting ready… (the first time takes a while)";
const SCENARIOS = {
  what: "You are unsure where you are, and you think that the door is open.",
  when_not: "You may be wrong about something. Is it worth a message?",
  slip: "Take a wrong turn, and see what the speaker makes of it.",
  danger: "Your way looks safe to you.",
  false_goal: "You may be heading for the wrong goal.",
  maze: "A new start, goal and door every time. You know only the map.",
};

const spaced = (name) => name.replaceAll("_", " ");

/** A labelled list. An option is its value, or [value, label]. */
export function choice(label, options, change) {
  const select = html("select", { change, "aria-label": label });
  const offer = (list, chosen = select.value) =>
    select.replaceChildren(...list.map((option) => {
      const [value, text] = Array.isArray(option) ? option : [option, option];
      return html("option", { value, selected: `${value}` === `${chosen}` }, text);
    }));
  offer(options, null);
  return { select, offer, element: html("label", { class: "field" }, html("span", {}, label), select) };
}

export const fileButton = (label, accept, take) => {
  const input = html("input", { type: "file", accept, change: () => input.files[0] && take(input.files[0]).finally(() => (input.value = "")) });
  return html("label", { class: "file" }, label, input);
};

const tile = (group, pick, ...content) =>
  html("label", { class: "tile" }, html("input", { type: "radio", name: group, change: pick }), content);

const menuPage = (heading, lead, tiles, ...fields) =>
  html("div", { class: "menu" },
    html("section", {}, html("h1", {}, heading), html("p", { class: "lead" }, lead), tiles),
    html("section", { class: "card form" }, fields));

export async function cookMenu(root, { vocabulary }) {
  const menu = await ask("menu");
  let kitchen, scene;
  const partner = choice("Cook with", [...menu.assistant, ["", "a person in another tab"]], () => update());
  const mind = choice("Its mind", menu.mind);
  const speaker = choice("Its speaker", menu.speaker);
  const seat = choice("You are", []);
  const pace = choice("Pace", [["real", "real time"], ["turns", "turn by turn"]]);
  const steps = html("input", { type: "number", min: 1, max: 10000 });
  const note = html("div");

  function update() {
    mind.element.hidden = !partner.select.value;
    speaker.element.hidden = !partner.select.value || !scene.hasSight;
  }

  function kitchenTile(source, preview) {
    const view = new KitchenView(preview.scene, vocabulary);
    view.draw(preview.frame);
    const { name, rules, hasSight, hasTickets } = preview.scene;
    const pick = () => {
      [kitchen, scene] = [source, preview.scene];
      seat.offer(Array.from({ length: scene.cooks }, (_, n) => [n, `cook ${n}`]), 1);
      steps.value = scene.steps;
      update();
    };
    const traits = [rules, hasSight ? "field of view" : hasTickets && "tickets"].filter(Boolean).join(" · ");
    return tile("kitchen", pick, view.element, html("b", {}, spaced(name)), html("small", {}, traits));
  }

  const tiles = html("div", { class: "tiles" }, menu.kitchen.map((name) => kitchenTile(name, menu.previews[name])));
  const upload = fileButton("Upload a kitchen…", ".toml,.layout,.txt", async (file) => {
    try {
      const source = { name: file.name, text: await file.text() };
      tiles.prepend(kitchenTile(source, await ask("kitchen", source)));
      tiles.querySelector("input").click();
      note.replaceChildren();
    } catch (error) {
      note.replaceChildren(failure(error));
    }
  });
  const start = workButton("Start cooking", COMPILING, async () => {
    const { key } = await ask("cook", {
      kitchen,
      assistant: partner.select.value || null,
      mind: mind.select.value,
      speaker: speaker.select.value,
      seat: Number(seat.select.value),
      real_time: pace.select.value === "real",
      steps: Number(steps.value) || null,
      participant: participant(),
    });
    location.hash = `cook/${key}`;
  });
  root.append(menuPage("Cook with an assistant that reads your mind", "It watches you, works out what you are about to do, and does the rest. Choose a kitchen.",
    tiles, ...[partner, mind, speaker, seat, pace].map(({ element }) => element),
    html("label", { class: "field" }, html("span", {}, "Steps"), steps), start, upload, note));
  tiles.querySelector("input").click();
}

export async function walkMenu(root) {
  const menu = await ask("menu");
  let scenario;
  const speaker = choice("Speaker", menu.guide);
  const tiles = html("div", { class: "tiles wide" }, menu.scenario.map((name) =>
    tile("scenario", () => (scenario = name), html("b", {}, spaced(name)), html("small", {}, SCENARIOS[name] ?? ""))));
  const start = workButton("Start walking", COMPILING, async () => {
    const { key } = await ask("walk", { scenario, speaker: speaker.select.value, participant: participant() });
    location.hash = `walk/${key}`;
  });
  root.append(menuPage("Walk a maze while a speaker decides what to tell you",
    "You sense only what is next to you, and not always rightly. The speaker sees the truth, guesses what you believe, and speaks when it is worth the interruption.",
    tiles, speaker.element, start));
  tiles.querySelector("input").click();
}
