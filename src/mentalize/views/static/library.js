// A list of games with a player for the chosen one.

import { count, html } from "mentalize/dom.js";
import { Player } from "mentalize/player.js";
import { openRecording } from "mentalize/recording.js";

export class Library {
  /** `games` are summaries; `fetchGame(number)` gives one with its packed steps, if it can. */
  constructor(games, vocabulary, fetchGame = async (number) => games[number]) {
    Object.assign(this, { games, vocabulary, fetchGame, number: 0, player: null, turn: 0 });
    this.picker = html("select", { "aria-label": "Game", change: () => this.open(Number(this.picker.value)) },
      games.map((game, n) => html("option", { value: n }, `${n}. ${game.name.slice(0, 80)} · score ${game.score}`)));
    const neighbour = (label, text, by) =>
      html("button", { "aria-label": label, title: label, click: () => this.open((this.number + by + games.length) % games.length) }, text);
    this.controls = html("div", { class: "picker" }, neighbour("Previous game", "‹", -1), this.picker, neighbour("Next game", "›", 1));
    this.facts = html("p", { class: "facts" });
    this.stage = html("div");
    this.element = html("div", {}, this.facts, this.stage);
  }

  async open(number, step = 0) {
    const turn = ++this.turn;
    this.picker.value = this.number = number;
    const game = await this.fetchGame(number);
    const recording = game && (await openRecording(game));
    if (!recording || turn !== this.turn) return; // another game was chosen meanwhile
    this.close();
    this.player = new Player(recording, this.vocabulary);
    const { scene, steps, minds, keys } = recording;
    const facts = [scene.name, `${scene.rules} rules`, count(steps, "step")];
    if (minds.length === 1 && minds[0].name) facts.push(`mind: ${minds[0].name}`);
    facts.push(...Object.entries(keys).slice(0, 6).map(([key, value]) => `${key}: ${value}`));
    this.facts.replaceChildren(...[...new Set(facts)].map((fact) => html("span", {}, fact)));
    this.stage.replaceChildren(this.player.element);
    this.player.transport.go(step);
  }

  close() {
    this.player?.transport.pause();
  }

  onKey(event) {
    this.player?.transport.onKey(event);
  }
}
