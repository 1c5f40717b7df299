// Draws a kitchen. It knows no rules: it is given frames, and what to lay over them.
//
// A frame has a state's `floor`, `facing`, `held`, `items` and `timers`. It may also have
// `seesStation`, `seesFloor` and `seesCook`: what is false there is shaded or left out.

import { html, paint, percent, svg } from "mentalize/dom.js";
import * as sprites from "mentalize/sprites.js";

const { CELL, WAYS } = sprites;
const LEAST_SHOWN = 0.05; // smaller beliefs would only clutter the cells
const CORNERS = [[-1, -1], [1, 1], [1, -1], [-1, 1]]; // of a cell, one for each cook

const centre = ([x, y]) => [(x + 0.5) * CELL, (y + 0.5) * CELL];
const placed = (cell, attributes = {}) =>
  svg("g", { transform: `translate(${centre(cell)})`, ...attributes });
const square = ([x, y], kind) =>
  `<rect class="${kind}" x="${x * CELL}" y="${y * CELL}" width="${CELL}" height="${CELL}"/>`;

/** What lies on or in a station. */
export function contents(scene, vocabulary, frame, station) {
  const thing = vocabulary.items[Math.max(frame.items[station], 0)];
  const { tile } = scene.stations[station];
  if (tile !== "pot") return sprites.at(tile === "board" ? -4 : 0, -2, 1, sprites.item(thing));
  const order = scene.orders.find(({ ingredients }) => `${ingredients}` === `${thing.foods}`);
  return sprites.inPot(thing, frame.timers[station], order?.time ?? scene.usualTime);
}

function ground(scene) {
  const floors = scene.floors.map((cell) => square(cell, (cell[0] + cell[1]) % 2 ? "floor" : "floor odd"));
  const stations = scene.stations.map(({ at, tile }) =>
    sprites.at(...centre(at), 1, `
      <rect class="counter-edge" x="-31" y="-31" width="62" height="62" rx="6"/>
      <rect class="counter" x="-31" y="-31" width="62" height="58" rx="6"/>${sprites.TILES[tile]}`),
  );
  const walls = `<rect class="walls" width="${scene.width * CELL}" height="${scene.height * CELL}" rx="10"/>`;
  const bricks = scene.walls.map((cell) => sprites.at(...centre(cell), 1, sprites.WALL));
  return walls + floors.join("") + bricks.join("") + stations.join("");
}

function beliefMark(cook, p) {
  const [dx, dy] = CORNERS[cook];
  const half = 29 - 3 * cook;
  const ring = `<rect x="${-half}" y="${-half}" width="${2 * half}" height="${2 * half}" rx="6" fill="currentColor"
    fill-opacity="${0.08 * p}" stroke="currentColor" stroke-width="${1 + 3 * p}" stroke-opacity="${0.35 + 0.65 * p}"/>`;
  const pill = `<rect x="-17" y="-7.5" width="34" height="15" rx="7.5" fill="currentColor" stroke="#fff" stroke-width="1.2"/>
    <text y="3.6" class="pill">${percent(p)}</text>`;
  return [ring, sprites.at(dx * 15, dy * 24, 0.8 + 0.2 * p, pill)];
}

export class KitchenView {
  constructor(scene, vocabulary) {
    this.scene = scene;
    this.vocabulary = vocabulary;
    this.things = scene.stations.map(({ at }) => placed(at));
    this.shade = svg("g");
    this.marks = svg("g");
    this.trails = svg("g");
    this.cooks = Array.from({ length: scene.cooks }, (_, n) => svg("g", { class: `cook cook-${n}` }));
    this.bubbles = this.cooks.map((_, n) => html("div", { class: `bubble cook-${n}`, role: "status", hidden: true }));
    const picture = svg(
      "svg",
      { viewBox: `0 0 ${scene.width * CELL} ${scene.height * CELL}`, role: "img", "aria-label": `The kitchen ${scene.name}` },
      paint(svg("g"), ground(scene)), this.things, this.shade, this.trails, this.marks, this.cooks,
    );
    this.element = html("div", { class: "kitchen" }, picture, this.bubbles);
    this.element.style.setProperty("--aspect", scene.width / scene.height);
    this.element.style.setProperty("--columns", scene.width);
  }

  /**
   * `beliefs[cook]` has a probability for each station, `next[cook]` is the station that she
   * really used next, and `speech[cook]` what she says. A station that is otherwise in the frame
   * `truth` gets a mark. Cooks take `glide` ms to move.
   */
  draw(frame, { beliefs = [], next = [], speech = [], truth = frame, glide = 0 } = {}) {
    const { scene, vocabulary } = this;
    this.element.style.setProperty("--glide", `${glide}ms`);
    this.things.forEach((node, station) => paint(node, contents(scene, vocabulary, frame, station)));
    this.cooks.forEach((_, cook) => this.drawCook(frame, cook, speech[cook]));
    const unseen = [
      ...scene.floors.filter((_, floor) => frame.seesFloor && !frame.seesFloor[floor]),
      ...scene.stations.filter((_, n) => frame.seesStation && !frame.seesStation[n]).map(({ at }) => at),
    ];
    paint(this.shade, unseen.map((cell) => square(cell, "unseen")).join(""));
    this.drawMarks(frame, beliefs, next, truth);
  }

  drawCook(frame, cook, words) {
    const node = this.cooks[cook];
    const cell = this.scene.floors[frame.floor[cook]];
    const isShown = Boolean(cell && (frame.seesCook?.[cook] ?? true));
    node.style.display = isShown ? "" : "none";
    this.drawBubble(cook, isShown ? cell : null, words);
    if (!isShown) return;
    const [x, y] = centre(cell);
    node.style.transform = `translate(${x}px, ${y}px)`;
    const facing = frame.facing[cook];
    const [dx] = WAYS[facing];
    const held = sprites.item(this.vocabulary.items[frame.held[cook]]);
    const inHands = facing === 0 ? sprites.at(18, -8, 0.7, held) : sprites.at(17 * dx, dx ? 12 : 16, 0.7, held);
    paint(node, sprites.pointer(facing) + sprites.at(0, 2, 0.88, sprites.cook(cook, facing)) + inHands);
  }

  /** The words of a cook who is out of sight come from the top of the picture. */
  drawBubble(cook, cell, words) {
    const bubble = this.bubbles[cook];
    bubble.hidden = !words;
    if (!words) return;
    if (bubble.textContent !== words) bubble.textContent = words;
    const { width, height } = this.scene;
    bubble.classList.toggle("from-afar", !cell);
    bubble.style.left = `${100 * (cell ? (cell[0] + 0.5) / width : 0.5)}%`;
    bubble.style.top = `${100 * (cell ? cell[1] / height : 0)}%`;
  }

  drawMarks(frame, beliefs, next, truth) {
    const { stations, floors } = this.scene;
    const [rings, labels, trails] = [[], [], []];
    const mark = (cook, station, markup) =>
      `<g class="cook-${cook}">${sprites.at(...centre(stations[station].at), 1, markup)}</g>`;
    beliefs.forEach((p, cook) =>
      stations.forEach((_, station) => {
        if (!(p?.[station] >= LEAST_SHOWN)) return;
        const [ring, pill] = beliefMark(cook, p[station]);
        rings.push(mark(cook, station, ring));
        labels.push(mark(cook, station, pill));
      }),
    );
    next.forEach((station, cook) => {
      if (!stations[station]) return;
      const [dx, dy] = CORNERS[cook];
      labels.push(mark(cook, station, sprites.at(dx * 22, dy * 7, 0.9, sprites.STAR)));
      const ends = `${centre(floors[frame.floor[cook]])} ${centre(stations[station].at)}`;
      trails.push(`<polyline class="trail cook-${cook}" points="${ends}"/>`);
    });
    stations.forEach((_, station) => {
      if (frame.items[station] !== truth.items[station]) labels.push(mark("none", station, sprites.at(20, -20, 1.2, sprites.DIFFERS)));
    });
    paint(this.trails, trails.join(""));
    paint(this.marks, rings.join("") + labels.join(""));
  }
}
