// Walking the maze and, afterwards, what the speaker was thinking.

import { count, html, rounded } from "mentalize/dom.js";
import { bar } from "mentalize/panels.js";
import { Transport } from "mentalize/transport.js";
import { keyboard, notice, takeSeat } from "./link.js";
import { MazeView, certain, senses } from "./maze.js";

const COMPASS = { N: "north", E: "east", S: "south", W: "west" };
const ACTIONS = { forward: "go forward", left: "turn left", right: "turn right" };
const KEYS = [
  ["forward", [["↑", ["ArrowUp", "KeyW"], "forward"]]],
  ["turn", [["←", ["ArrowLeft", "KeyA"], "left"], ["→", ["ArrowRight", "KeyD"], "right"]]],
];

function sentence(scene, { say, value }) {
  if (say === "warning") return "That was not the best move.";
  if (say === "advice") return `Next, ${ACTIONS[value]}.`;
  if (say === "goal") return `The goal is flag ${value}.`;
  if (say === "pose") {
    const [x, y, heading] = value.split(",");
    return `You are at (${x}, ${y}), facing ${COMPASS[heading]}.`;
  }
  const isDoor = say in scene.doors;
  return `The ${isDoor ? "door" : "cell"} at (${(isDoor ? scene.doors : scene.hazards)[say].join(", ")}) is ${value}.`;
}

const messageName = (name) =>
  ({ silent: "stay quiet", all: "tell everything", pose: "tell where you are", warning: "warn", advice: "advise" })[name] ?? `tell ${name.replaceAll("_", " ")}`;

const card = (heading, ...content) => html("section", { class: "card stage" }, html("h3", {}, heading), content);

function debrief(root, scene, { history, score, finished }, signal) {
  const [truth, thought] = [new MazeView(scene), new MazeView(scene, 1)];
  const [values, said] = [html("ol", { class: "bars" }), html("p", { class: "caption" })];
  const transport = new Transport(history.length - 1, (step) => {
    const entry = history[step];
    truth.draw(certain(entry.state));
    thought.draw(entry.belief);
    const ranked = Object.entries(entry.values).sort(([, one], [, other]) => other - one);
    const [best, worst] = [ranked[0]?.[1], ranked.at(-1)?.[1]];
    values.replaceChildren(...ranked.map(([name, value]) => bar({
      label: messageName(name),
      share: best > worst ? 0.1 + (0.9 * (value - worst)) / (best - worst) : 1,
      figure: value.toFixed(1),
      mark: name === (entry.say ?? "silent") && html("b", {}, " ✓"),
    })));
    const words = entry.messages.map((part) => sentence(scene, part)).join(" ");
    said.textContent = `${entry.did ? `You chose to ${ACTIONS[entry.did]}.` : "You looked around."} ${words ? `It said: “${words}”` : "It stayed quiet."}`;
  });
  const outcome = `${finished ? "You reached the goal" : "You stopped"} after ${count(history.length - 1, "step")}, with a return of ${rounded(score)}.`;
  root.replaceChildren(html("div", { class: "play walk" },
    html("div", { class: "play-head" }, html("h2", {}, outcome), html("a", { href: "#walk" }, "Walk again")),
    html("div", { class: "thirds" },
      card("The truth", truth.element),
      card("What it thought you believed", thought.element),
      card("The value of each message", values, html("small", {}, "The return that it expected, net of the message's cost."))),
    said, html("div", { class: "card" }, transport.element)));
  transport.go(Math.max(0, history.findIndex((entry) => entry.say)));
  addEventListener("keydown", (event) => transport.onKey(event), { signal });
  signal.addEventListener("abort", () => transport.pause());
}

export async function walkPage(root, { key, signal, onOver, mayStop = !onOver }) {
  const status = notice();
  const walking = new AbortController();
  const [board, sensed, told, steps] = [html("div", { class: "board" }, status.element), html("div"), html("ol", { class: "told", "aria-live": "polite" }), html("b")];
  let scene, view;
  root.append(html("div", { class: "play walk" },
    html("div", { class: "play-head" },
      html("span", {}, steps, " Reach the goal. Each step costs a point, and your senses sometimes err."),
      html("button", { hidden: !mayStop, click: () => send({ ask: "stop" }) }, onOver ? "End the practice" : "End the walk")),
    html("div", { class: "thirds" },
      card("What you sense", sensed),
      card("Where you may be", board, html("small", {}, "From what you knew, sensed and were told. (0, 0) is the bottom left.")),
      card("The speaker says", told)),
    keyboard(KEYS, (action) => send({ action }), AbortSignal.any([signal, walking.signal]))));

  const send = takeSeat(key, {
    ...status.handlers,
    scene(message) {
      scene = message.scene;
      view = new MazeView(scene);
      board.replaceChildren(view.element, status.element);
    },
    picture(picture) {
      view.draw(picture.belief);
      board.dataset.step = picture.step;
      steps.textContent = `Step ${picture.step}.`;
      sensed.replaceChildren(senses(picture.sees));
      const lines = picture.told.slice(-6).reverse().map((part) =>
        html("li", { class: part.step === picture.step && "new" }, sentence(scene, part), html("small", {}, ` step ${part.step}`)));
      told.replaceChildren(...(lines.length ? lines : [html("li", { class: "muted" }, "Nothing so far.")]));
    },
    clock: () => status.say(),
    over(ending) {
      walking.abort();
      if (onOver) onOver();
      else debrief(root, scene, ending, signal);
    },
  }, signal);
}
