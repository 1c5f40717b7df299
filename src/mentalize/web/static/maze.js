// Draws the maze with a belief about it. The truth is a belief that is sure. North is up.

import { html, paint, percent, svg } from "mentalize/dom.js";
import { CELL, WALL, at } from "mentalize/sprites.js";

const TURNS = { N: 0, E: 90, S: 180, W: 270 };
const LEAST_SHOWN = 0.02;
const INK = 'stroke="#2b3440" stroke-width="1.8" stroke-linejoin="round" stroke-linecap="round"';
export const WALKER = `<path d="M0-22 17 17 0 8-17 17Z" fill="currentColor" stroke="#fff" stroke-width="2.5" stroke-linejoin="round"/>`;
const FLAG = `<path d="M-10 20V-20" ${INK}/><path d="M-10-20H18L12-9 18 2H-10Z" fill="#f0e442" ${INK}/>`;
const HAZARD = `<path d="M0-19 21 17H-21Z" fill="#fff" stroke="#d55e00" stroke-width="4" stroke-linejoin="round"/><path d="M0-6V5M0 10V11" stroke="#2b3440" stroke-width="3.5" stroke-linecap="round"/>`;

const door = (closed) =>
  `<rect x="-26" y="-26" width="52" height="52" rx="4" fill="none" stroke="#7c5230" stroke-width="4" stroke-dasharray="7 5"/>
   <g opacity="${closed}"><rect x="-26" y="-26" width="52" height="52" rx="4" fill="#b9824a" ${INK}/>
   <path d="M-9-26V26M9-26V26" stroke="#7c5230" stroke-width="2"/><circle cx="17" r="3" fill="#ffd966" ${INK}/></g>`;

export const certain = (state) => Object.fromEntries(Object.entries(state).map(([aspect, value]) => [aspect, { [value]: 1 }]));

export class MazeView {
  constructor(scene, cook = 0) {
    this.scene = scene;
    const open = new Set(scene.cells.map(String));
    const ground = [];
    for (let x = 0; x < scene.width; x++) {
      for (let y = 0; y < scene.height; y++) {
        const floor = `<rect class="floor${(x + y) % 2 ? "" : " odd"}" x="-32" y="-32" width="64" height="64"/>`;
        ground.push(at(...this.centre([x, y]), 1, open.has(`${x},${y}`) ? floor : WALL));
      }
    }
    [this.things, this.labels] = [svg("g"), svg("g")];
    const picture = svg("svg", { viewBox: `0 0 ${scene.width * CELL} ${scene.height * CELL}`, role: "img", "aria-label": "The maze" },
      paint(svg("g"), ground.join("")), this.things, this.labels);
    this.element = html("div", { class: `kitchen maze cook-${cook}` }, picture);
    this.element.style.setProperty("--aspect", scene.width / scene.height);
    this.element.style.setProperty("--columns", scene.width);
  }

  centre([x, y]) {
    return [(x + 0.5) * CELL, (this.scene.height - y - 0.5) * CELL];
  }

  draw(belief) {
    const [things, labels] = [[], []];
    const put = (cell, markup) => things.push(at(...this.centre(cell), 1, markup));
    const label = (cell, dy, text, kind = "note") => {
      const [x, y] = this.centre(cell);
      labels.push(svg("text", { x, y: y + dy, class: kind }, text));
    };
    const chance = (p) => (p < 0.99 ? `${percent(p)} ` : "");
    for (const [name, cell] of Object.entries(this.scene.doors)) {
      const closed = belief[name].closed ?? 0;
      put(cell, door(closed));
      label(cell, 22, closed > 0.5 ? `${chance(closed)}closed` : `${chance(1 - closed)}open`);
    }
    for (const [name, cell] of Object.entries(this.scene.hazards)) {
      const dangerous = belief[name].dangerous ?? 0;
      put(cell, `<g opacity="${0.12 + 0.88 * dangerous}">${HAZARD}</g>`);
      label(cell, 29, dangerous > 0.5 ? `${chance(dangerous)}danger` : `${chance(1 - dangerous)}safe`);
    }
    for (const [name, cell] of Object.entries(this.scene.goals)) {
      const p = belief.goal[name] ?? 0;
      put(cell, `<g opacity="${0.25 + 0.75 * p}">${FLAG}</g>`);
      label(cell, -5, name, "flag");
      if (p >= LEAST_SHOWN) label(cell, 29, `${chance(p)}goal`);
    }
    const cells = new Map();
    for (const [pose, p] of Object.entries(belief.pose)) {
      const [x, y, heading] = pose.split(",");
      if (p < LEAST_SHOWN / 4) continue;
      const size = 0.3 + 0.7 * Math.sqrt(p);
      put([+x, +y], `<g class="walker" opacity="${0.45 + 0.55 * p}" transform="rotate(${TURNS[heading]})">${at(0, -26 * (1 - size), size, WALKER)}</g>`);
      cells.set(`${x},${y}`, p + (cells.get(`${x},${y}`) ?? 0));
    }
    for (const [cell, p] of cells) if (p >= 0.1 && p < 0.99) label(cell.split(",").map(Number), -22, percent(p));
    paint(this.things, things.join(""));
    this.labels.replaceChildren(...labels);
  }
}

/** What she senses ahead and to each side, with herself facing up. */
export function senses(sees) {
  const side = (way, x, y) =>
    at(x, y, 0.94, sees[way] ? '<rect class="floor odd" x="-32" y="-32" width="64" height="64" rx="6"/>' : WALL) +
    `<text class="note" x="${x}" y="${y + 4}">${sees[way] ? "free" : "blocked"}</text>`;
  const words = Object.entries(sees).map(([way, isFree]) => `${way} ${isFree ? "free" : "blocked"}`).join(", ");
  return paint(svg("svg", { class: "senses", viewBox: "-96 -96 192 128", role: "img", "aria-label": words }),
    `${side("front", 0, -64)}${side("left", -64, 0)}${side("right", 64, 0)}<g class="walker">${WALKER}</g>`);
}
