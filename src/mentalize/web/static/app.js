// Chooses the page from the address. A page is a function of (root, context) that fills `root`;
// `context.signal` tells it when it is left.

import { html } from "mentalize/dom.js";
import { cookPage } from "./cook.js";
import { ask, failure, participant } from "./link.js";
import { cookMenu, walkMenu } from "./menus.js";
import { reviewPage } from "./review.js";
import { studyPage } from "./study.js";
import { walkPage } from "./walk.js";

const TABS = { cook: "Cook", walk: "Walk", review: "Review" };
const top = document.querySelector(".top");
const main = document.querySelector("main");
let leaving = new AbortController();

async function joinPage(root, { key }) {
  const seat = await ask("join", { invitation: key, participant: participant() });
  location.replace(`#cook/${seat.key}`);
}

async function show(about) {
  leaving.abort();
  leaving = new AbortController();
  const [name, ...rest] = location.hash.slice(1).split("/");
  const key = rest.join("/");
  const pages = { cook: key ? cookPage : cookMenu, walk: key ? walkPage : walkMenu, review: reviewPage, join: joinPage };
  const tab = Object.hasOwn(pages, name) ? name : "cook";
  const root = html("div");
  main.replaceChildren(root);
  if (about.study) {
    document.title = about.study.title;
    top.replaceChildren(html("span", { class: "brand" }, about.study.title));
  } else {
    const links = Object.entries(TABS).map(([page, label]) => html("a", { href: `#${page}`, "aria-current": page === tab && "page" }, label));
    top.replaceChildren(html("a", { class: "brand", href: "#cook" }, "mentalize"), html("nav", {}, links));
  }
  const page = about.study ? studyPage : pages[tab];
  await page(root, { ...about, key, signal: leaving.signal }).catch((error) => root.replaceChildren(failure(error)));
}

const about = await ask("about");
addEventListener("hashchange", () => show(about));
show(about);
