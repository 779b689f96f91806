// Runs at the end of a report of the kv-store subject, and writes what it sees into the title.
"use strict";
const seen = [];
const shown = (selector) => document.querySelectorAll(`${selector}:not([hidden])`).length;
const note = (name) => seen.push(`${name} ${shown("article")} ${shown("#index li")}`);

function choose(values) {
  form.reset();
  for (const [name, value] of Object.entries(values)) form.elements[name].value = value;
  form.dispatchEvent(new Event("input"));
}

addEventListener("pageshow", () => {
  const links = [...document.querySelectorAll("a")];
  seen.push(`dead ${links.filter((a) => !document.getElementById(a.hash.slice(1))).length}`);
  choose({ words: " Deadlock  kv_swap " });
  note("words");
  choose({ kind: "data-race" });
  note("cluster");
  choose({ status: "expected" });
  note("expected");
  const before = history.state;
  history.pushState(null, "", `#${document.querySelector("article").id}`);
  dispatchEvent(new Event("hashchange"));
  note("linked");
  history.replaceState(before, "", "#");
  dispatchEvent(new Event("hashchange"));
  note(`back ${form.elements.status.value}`);
  choose({});
  const folded = () => document.querySelectorAll("article details:not([open])").length;
  document.querySelector("article details").open = false;
  const foldedBefore = folded();
  dispatchEvent(new Event("beforeprint"));
  seen.push(`folded in print ${folded()}`);
  dispatchEvent(new Event("afterprint"));
  seen.push(`as before ${folded() === foldedBefore}`);
  document.body.style.width = "384px";
  const wide = [...document.querySelectorAll("article *")].filter(
    (element) => element.getBoundingClientRect().right > document.body.getBoundingClientRect().right,
  );
  document.title = [...seen, `wide ${wide.length}`].join("; ");
});
