// A study. The server keeps each participant's place, so a reload comes back to the same page.

import { html } from "mentalize/dom.js";
import { cookPage } from "./cook.js";
import { ask, failure, participant, workButton } from "./link.js";
import { walkPage } from "./walk.js";

const paragraphs = (text) => text.split(/\n\s*\n/).map((part) => html("p", {}, part.trim()));

const sheet = (heading, ...content) => html("section", { class: "card sheet" }, html("h1", {}, heading), ...content);

function scale({ text, low, high, points }, number) {
  const options = Array.from({ length: points }, (_, n) =>
    html("label", {}, html("input", { type: "radio", name: number, value: n + 1 }), `${n + 1}`));
  return html("fieldset", {}, html("legend", {}, text), html("div", { class: "scale" }, html("small", {}, low), options, html("small", {}, high)));
}

export async function studyPage(root, { study, vocabulary, signal }) {
  const id = participant(study.idParameter);
  if (!id) throw new Error(`The address lacks your id (${study.idParameter}). Please open the whole link that you were given.`);
  let leaving = new AbortController();

  async function go(done = {}) {
    const page = await ask("study", { participant: id, ...done });
    leaving.abort();
    leaving = new AbortController();
    root.replaceChildren();
    scrollTo(0, 0);
    const next = (answers) => go({ page: page.page, ...answers });
    const round = page.round ? `Round ${page.round} of ${page.rounds}` : "Practice";
    if (page.key) {
      const onOver = () => next().catch((error) => root.replaceChildren(failure(error), workButton("Try again", "Saving…", next)));
      const context = { key: page.key, vocabulary, signal: AbortSignal.any([signal, leaving.signal]), onOver, mayStop: !page.round };
      return (page.kind === "cook" ? cookPage : walkPage)(root, context);
    }
    const sheets = {
      consent: () => sheet("Consent", paragraphs(page.text), html("div", { class: "buttons" },
        workButton("I agree", "Saving…", next),
        html("button", { class: "large", click: () => root.replaceChildren(sheet("Thank you", html("p", {}, "Nothing has been recorded. You may close this page."))) }, "I do not agree"))),
      instructions: () => sheet("Instructions", paragraphs(page.text), workButton("Continue", "Saving…", next)),
      ready: () => sheet(round, paragraphs(page.text), workButton("Start", "Getting ready…", next)),
      ratings() {
        const form = html("form", {}, page.questions.map(scale));
        return sheet(`${round}: a few questions`, form, workButton("Continue", "Saving…", async () => {
          const ratings = Object.fromEntries([...new FormData(form)].map(([number, value]) => [number, Number(value)]));
          if (Object.keys(ratings).length < page.questions.length) throw new Error("Please answer every question.");
          await next({ ratings });
        }));
      },
      done: () => sheet("Thank you", html("p", {}, "All your answers are saved. Your completion code is"),
        html("p", { class: "code" }, page.code), page.url && html("p", {}, html("a", { href: page.url }, "Return to complete your submission"))),
    };
    root.append(sheets[page.kind]());
  }

  await go();
}
