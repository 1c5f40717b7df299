// Play, pause, step and scrub, with the keyboard too.

import { html, icon } from "mentalize/dom.js";

const STEPS_A_SECOND = 6; // about the pace at which people play
const SHAPES = {
  play: "M-6-9 10 0-6 9Z",
  pause: "M-8-9h6V9h-6ZM2-9h6V9H2Z",
  back: "M-8-7h3V7h-3ZM8-7V7L-4 0Z",
  on: "M8-7h-3V7h3ZM-8-7V7L4 0Z",
};
const shape = (name) => icon(`<path d="${SHAPES[name]}" fill="currentColor"/>`, 14);

export class Transport {
  /** `show(step, glide)` draws a step from 0 to `last`. `above` is shown over the slider. */
  constructor(last, show, above = null) {
    Object.assign(this, { last, show, step: 0, timer: null });
    const button = (label, name, click) => html("button", { class: "round", "aria-label": label, title: label, click }, shape(name));
    this.playButton = button("Play", "play", () => this.toggle());
    this.playButton.classList.add("primary");
    this.slider = html("input", { type: "range", min: 0, max: last, value: 0, "aria-label": "Step", input: () => this.jump(Number(this.slider.value)) });
    this.speed = html("select", { "aria-label": "Speed", change: () => this.timer && this.play() },
      [0.25, 0.5, 1, 2, 4].map((times) => html("option", { value: times, selected: times === 1 }, `${times}×`)));
    this.counter = html("span", { class: "counter-text" });
    this.element = html("div", { class: "transport" },
      button("Step back", "back", () => this.jump(this.step - 1)),
      this.playButton,
      button("Step on", "on", () => this.jump(this.step + 1, 120)),
      html("div", { class: "timeline" }, above, this.slider), this.counter, this.speed);
  }

  go(step, glide = 0) {
    this.step = Math.max(0, Math.min(step, this.last));
    this.slider.value = this.step;
    this.counter.textContent = `${this.step} / ${this.last}`;
    this.show(this.step, glide);
  }

  jump(step, glide) {
    this.pause();
    this.go(step, glide);
  }

  play() {
    this.pause();
    if (this.step === this.last) this.go(0);
    const interval = 1000 / STEPS_A_SECOND / this.speed.value;
    this.timer = setInterval(() => (this.step < this.last ? this.go(this.step + 1, Math.min(interval, 200)) : this.pause()), interval);
    this.label("Pause", "pause");
  }

  pause() {
    clearInterval(this.timer);
    this.timer = null;
    this.label("Play", "play");
  }

  toggle() {
    if (this.timer) this.pause();
    else this.play();
  }

  label(text, name) {
    this.playButton.replaceChildren(shape(name));
    this.playButton.title = this.playButton.ariaLabel = text;
  }

  onKey(event) {
    const isOwn = event.target.matches("select, textarea, input:not([type=range])") || (event.key === " " && event.target.matches("button, a"));
    if (isOwn || event.ctrlKey || event.metaKey || event.altKey) return;
    const stride = event.shiftKey ? 10 : 1;
    const act = {
      " ": () => this.toggle(),
      ArrowLeft: () => this.jump(this.step - stride),
      ArrowRight: () => this.jump(this.step + stride, event.shiftKey ? 0 : 120),
      Home: () => this.jump(0),
      End: () => this.jump(this.last),
    }[event.key];
    if (!act) return;
    event.preventDefault();
    act();
  }
}
