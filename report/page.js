"use strict";
const form = document.getElementById("filters");
const rows = document.querySelectorAll("#index li[data-status]");
const findings = [...document.querySelectorAll("article")].map((article, index) => ({
  article,
  row: rows[index],
  kinds: article.dataset.kinds.split(" "),
  // The commands are left out, since each has the words "bug" and "expected".
  text: [...article.querySelectorAll(":scope > :not(.command)")].map(textOf).join(" ").toLowerCase(),
}));

function textOf(node) {
  return node.nodeType === Node.TEXT_NODE ? node.data : [...node.childNodes].map(textOf).join(" ");
}

// The filters belong to the entry of the history, so Back restores them with the list.
function filter() {
  const chosen = Object.fromEntries(new FormData(form));
  const words = chosen.words.toLowerCase().split(/\s+/);
  for (const { article, row, kinds, text } of findings)
    article.hidden = row.hidden =
      (chosen.kind && !kinds.includes(chosen.kind)) ||
      (chosen.status && article.dataset.status !== chosen.status) ||
      !words.every((word) => text.includes(word));
  for (const row of document.querySelectorAll("#index .past"))
    row.hidden = Object.values(chosen).some((value) => value.trim());
  const shown = findings.filter(({ article }) => !article.hidden);
  form.elements.shown.value = `${shown.length} of ${findings.length} shown`;
  history.replaceState(chosen, "");
}

// A link leads to its target even if that is folded or filtered out, or has another id by now.
function arrive() {
  const id = location.hash.slice(1);
  const target = document.getElementById(id);
  const heir = findings.find(({ article }) => id && article.dataset.aliases.split(" ").includes(id));
  if (!target && heir) return location.replace(`#${heir.article.id}`);
  const restored = history.state;
  if (target instanceof HTMLDetailsElement) target.open = true;
  if (!form) return;
  for (const [name, value] of Object.entries(restored ?? {})) form.elements[name].value = value;
  filter();
  if (target?.hidden && !restored) {
    form.reset();
    filter();
    target.scrollIntoView();
  }
}

function addCopyButton(command) {
  const button = document.createElement("button");
  button.textContent = "Copy";
  button.addEventListener("click", () => {
    getSelection().selectAllChildren(command);
    navigator.clipboard?.writeText(command.textContent).then(() => (button.textContent = "Copied"));
  });
  button.addEventListener("blur", () => (button.textContent = "Copy"));
  command.after(button);
}

document.querySelectorAll(".command code").forEach(addCopyButton);
addEventListener("pageshow", arrive);
addEventListener("hashchange", arrive);
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open], #functions)");
  const unfold = (open) => folded.forEach((details) => (details.open = open));
  unfold(true);
  addEventListener("afterprint", () => unfold(false), { once: true });
});
if (form) {
  form.hidden = false;
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
}
