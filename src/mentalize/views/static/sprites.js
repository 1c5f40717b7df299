// Every picture, as SVG markup round (0, 0) in a cell of 64 units. Things differ in shape as well
// as in colour, so that they can be told apart without colour vision.

export const CELL = 64;
export const WAYS = [[0, -1], [0, 1], [-1, 0], [1, 0]]; // up, down, left, right

const INK = "#2b3440";
const LINE = `stroke="${INK}" stroke-width="1.8" stroke-linejoin="round" stroke-linecap="round"`;
const BROTH = { onion: "#f0b73f", tomato: "#e0503c", mixed: "#ee8a3a" };

export const at = (x, y, scale, markup) =>
  `<g transform="translate(${x} ${y}) scale(${scale})">${markup}</g>`;

const WHOLE = {
  onion: `<path d="M0-11 -4-19M0-11 4-20" stroke="#4c8a3f" stroke-width="3" stroke-linecap="round"/>
    <path d="M0-14C3-8 15-7 15 4 15 12 8 16 0 16S-15 12-15 4C-15-7-3-8 0-14Z" fill="#f6cf6b" ${LINE}/>
    <path d="M-2-8C-9-2-9 9-4 14M2-8C9-2 9 9 4 14M0-6V14" fill="none" stroke="#c4912b" stroke-width="1.3"/>`,
  tomato: `<ellipse cy="2" rx="16" ry="14" fill="#e0412f" ${LINE}/>
    <path d="M-11 2Q-11-3-8-5" fill="none" stroke="#ffb4a6" stroke-width="2.6" stroke-linecap="round"/>
    <path d="M0-17 2-12 9-13 5-8 8-4 1-6-3-2-4-7-10-9-3-12Z" fill="#79c05a" ${LINE} />`,
  lettuce: `<path d="M0-15Q7-19 10-12 18-11 15-3 21 3 14 8 13 17 4 15 0 19-4 15-13 17-14 8-21 3-15-3-18-11-10-12-7-19 0-15Z" fill="#9ad76b" ${LINE}/>
    <path d="M0 14V-9M0 8-9 0M0 8 9 0M0 0-6-7M0 0 6-7" fill="none" stroke="#3f8a35" stroke-width="1.8" stroke-linecap="round"/>`,
};

const SLICE = {
  onion: `<circle r="8" fill="#fff3cf" ${LINE}/><circle r="4.2" fill="none" stroke="#c4912b" stroke-width="1.6"/>`,
  tomato: `<circle r="8" fill="#e0412f" ${LINE}/>
    <path d="M0-2V-5M2 1 4.5 2.5M-2 1-4.5 2.5" stroke="#ffd9a8" stroke-width="2.4" stroke-linecap="round"/>`,
  lettuce: `<path d="M-9 6Q-10-8 9-7 10 8-9 6Z" fill="#9ad76b" ${LINE}/><path d="M-6 4 5-4" stroke="#3f8a35" stroke-width="1.5"/>`,
};

export const food = (name) => WHOLE[name];

const SPOTS = { 1: [[0, 0]], 2: [[-1, 0], [1, 0]], 3: [[0, -0.95], [-1, 0.7], [1, 0.7]] };

const cluster = (parts, spread, scale) =>
  parts.map((part, n) => at(...SPOTS[parts.length][n].map((v) => v * spread), scale, part)).join("");

const PLATE = `<circle r="20" fill="#fff" ${LINE}/><circle r="13.5" fill="none" stroke="#cdd5dd" stroke-width="1.6"/>`;

const broth = (foods) => BROTH[new Set(foods).size > 1 ? "mixed" : foods[0]];

const soupSurface = (foods, radius) =>
  `<circle r="${radius}" fill="${broth(foods)}"/>${cluster(foods.map((name) => SLICE[name]), 6, 0.66)}`;

/** An item of the vocabulary, in hands or on a counter. */
export function item({ form, foods }) {
  if (form === "raw") return WHOLE[foods[0]];
  if (form === "chopped") return cluster(Array(3).fill(SLICE[foods[0]]), 8, 1);
  if (form === "plate" || form === "dish") {
    return PLATE + cluster(foods.map((name) => SLICE[name]), 7.5, foods.length > 1 ? 0.95 : 1.3);
  }
  return form === "nothing" ? "" : PLATE + soupSurface(foods, 15.5);
}

const crate = (name) =>
  `<rect x="-26" y="-26" width="52" height="50" rx="6" fill="#c48f55" ${LINE}/>
   <rect x="-21" y="-21" width="42" height="40" rx="3" fill="#7c5230"/>
   ${cluster(Array(3).fill(WHOLE[name]), 10, 0.72)}`;

export const BELL = `<path d="M-16 8A16 16 0 0 1 16 8Z" fill="#ffd966" ${LINE}/>
  <circle cy="-11" r="3" fill="#ffd966" ${LINE}/><rect x="-20" y="8" width="40" height="5" rx="2.5" fill="#fff" ${LINE}/>
  <path d="M-10 3Q-9-2-4-4" fill="none" stroke="#fff" stroke-width="2.2" stroke-linecap="round"/>`;

export const TILES = {
  counter: "",
  onions: crate("onion"),
  tomatoes: crate("tomato"),
  dishes: [7, 1, -5]
    .map((y) => `<ellipse cy="${y}" rx="22" ry="16" fill="#fff" ${LINE}/>`)
    .join("") + `<ellipse cy="-5" rx="14" ry="9.5" fill="none" stroke="#cdd5dd" stroke-width="1.6"/>`,
  pot: `<rect x="-28" y="-28" width="56" height="54" rx="7" fill="#46515e"/>
    <rect x="-27" y="-6" width="54" height="10" rx="4" fill="#aeb9c4" ${LINE}/>
    <circle cy="-1" r="21" fill="#dde4ea" ${LINE}/><circle cy="-1" r="16.5" fill="#5d6a78"/>`,
  serving: `<rect x="-28" y="-28" width="56" height="54" rx="7" fill="#3c4f6b"/>${at(0, -6, 0.92, BELL)}
    <text y="20" class="sign">SERVE</text>`,
  board: `<rect x="-26" y="-22" width="52" height="42" rx="6" fill="#ecd0a0" ${LINE}/>
    <path d="M17-17Q25-10 22 4H17Z" fill="#f4f7fa" ${LINE}/><path d="M19 5V15" stroke="${INK}" stroke-width="4.5" stroke-linecap="round"/>`,
};

export const TICK = `<circle r="9" fill="#fff" ${LINE}/>
  <path d="M-4.5 0-1 4 5-4" fill="none" stroke="#0a7d5a" stroke-width="3" stroke-linecap="round" stroke-linejoin="round"/>`;

/** What is in a pot: whole foods while it waits, a ring and the ticks left while it cooks. */
export function inPot({ form, foods }, left, total) {
  if (form === "nothing") return "";
  if (form === "mix") return at(0, -1, 1, cluster(foods.map(food), 7.5, foods.length > 1 ? 0.52 : 0.7));
  const soup = at(0, -1, 1, soupSurface(foods, 16.5));
  if (!left) return soup + at(-16, 18, 0.95, TICK);
  const done = Math.max(0, 1 - left / Math.max(total, 1));
  return `${soup}<circle r="19" transform="translate(0 -1) rotate(-90)" fill="none" stroke="#e8590c"
    stroke-width="4" pathLength="1" stroke-dasharray="${done} 1"/>
    <rect x="-28" y="13" width="26" height="15" rx="7.5" fill="${INK}"/><text x="-15" y="24.5" class="timer">${Number(left)}</text>`;
}

const EYES = [[], [-5, 5], [-8, -1], [1, 8]];

/** A cook in `currentColor`, with her number on her hat. */
export function cook(number, facing = 1) {
  const eyes = EYES[facing].map((x) => `<circle cx="${x}" cy="1" r="1.9" fill="${INK}"/>`).join("");
  return `<ellipse cy="25" rx="18" ry="5" fill="#000" opacity=".14"/>
    <path d="M-17 22Q-18 6 0 6T17 22Q17 26 0 26T-17 22Z" fill="currentColor" ${LINE}/>
    <circle cy="0" r="13" fill="${facing === 0 ? "#6b4a35" : "#f2c9a0"}" ${LINE}/>${eyes}
    <path d="M-11-14C-21-17-16-29-8-26-5-33 5-33 8-26 16-29 21-17 11-14Z" fill="#fff" ${LINE}/>
    <rect x="-12.5" y="-17" width="25" height="12" rx="3" fill="currentColor" ${LINE}/>
    <text y="-7.3" class="hat">${Number(number)}</text>`;
}

/** The wedge that shows which cell a cook faces. */
export const pointer = (facing) =>
  `<path transform="rotate(${[-90, 90, 180, 0][facing]})" d="M27-7 35 0 27 7Z" fill="currentColor" stroke="#fff" stroke-width="1.5" stroke-linejoin="round"/>`;

/** Marks the cell that a cook really used next. */
export const STAR = `<path d="M0-10 3-3.5 10-2.7 4.8 2 6.2 9 0 5.5-6.2 9-4.8 2-10-2.7-3-3.5Z"
  fill="currentColor" stroke="#fff" stroke-width="1.8" stroke-linejoin="round"/>`;

export const DIFFERS = `<circle r="10" fill="#f0e442" ${LINE}/><path d="M-5-2.5H5M-5 2.5H5M2.5-6-2.5 6" ${LINE}/>`;

export const PAUSE = `<circle r="18" fill="#e4e8ec"/><path d="M-5-7V7M5-7V7" stroke="#66727f" stroke-width="4.5" stroke-linecap="round"/>`;

export const WALL = `<rect x="-32" y="-32" width="64" height="64" fill="#5b6673"/>
  <path d="M-32-16H32M-32 0H32M-32 16H32M-32 31H32M0-32V-16M-16-16V0M16-16V0M0 0V16M-16 16V32M16 16V32" stroke="#48525e" stroke-width="2"/>`;

export const COUNTER = `<rect x="-25" y="-25" width="50" height="50" rx="7" fill="#cbd3db"/>`;
