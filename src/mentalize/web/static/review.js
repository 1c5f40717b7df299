// Recorded games, with one mind or two side by side.

import { html } from "mentalize/dom.js";
import { Library } from "mentalize/library.js";
import { ask, failure } from "./link.js";
import { choice, fileButton } from "./menus.js";

const PLACES = { yours: "Your game", upload: "Uploaded", folder: "Folder" };

function labelled(source) {
  const [place, ...rest] = source.split("/");
  const name = rest.join("/");
  const when = place === "yours" && name.replace(/^(....)(..)(..)-(..)(..)(..).*/, "$1-$2-$3 $4:$5:$6 UTC");
  return [source, `${PLACES[place]}: ${when || name}`];
}

export async function reviewPage(root, { vocabulary, signal }) {
  const [menu, sources] = await Promise.all([ask("menu"), ask("review/sources", {})]);
  const [stage, picker, status] = [html("div"), html("div"), html("div", { role: "status" })];
  let library;
  const reopen = () => library?.open(library.number, library.player?.transport.step);
  const source = choice("Games", sources.map(labelled), () => open());
  const minds = [choice("Mind", menu.mind, reopen), choice("Beside it", [["", "nothing"], ...menu.mind], reopen)];

  /** Undefined if the work fails; the page then says why. */
  async function patiently(label, work) {
    status.replaceChildren(html("p", { class: "muted" }, label));
    try {
      const result = await work();
      status.replaceChildren();
      return result;
    } catch (error) {
      status.replaceChildren(failure(error));
    }
  }

  async function open() {
    const chosen = source.select.value;
    library?.close();
    library = null;
    for (const part of [stage, picker]) part.replaceChildren();
    const games = await patiently("Reading the games…", () => ask("review/games", { source: chosen }));
    if (!games || chosen !== source.select.value) return;
    library = new Library(games, vocabulary, (number) =>
      patiently("Inferring goals…", () => ask("review/game", { source: chosen, number, minds: minds.map(({ select }) => select.value).filter(Boolean) })));
    picker.replaceChildren(library.controls);
    stage.replaceChildren(library.element);
    await library.open(0);
  }

  const upload = fileButton("Open a file…", ".jsonl,.csv,.json", async (file) => {
    const kept = await patiently("Uploading…", () => ask(`review/upload?name=${encodeURIComponent(file.name)}`, file));
    if (!kept) return;
    source.offer((await ask("review/sources", {})).map(labelled), kept.source);
    await open();
  });
  root.append(html("div", { class: "review" },
    html("div", { class: "toolbar" }, source.element, upload, minds.map(({ element }) => element), picker), status, stage));
  addEventListener("keydown", (event) => library?.onKey(event), { signal });
  signal.addEventListener("abort", () => library?.close());
  if (sources.length) await open();
  else stage.append(html("p", { class: "lead" }, "There are no games yet. Cook one, or open a file."));
}
