const filters = document.getElementById("filters");
function filter() {
  const { kind, status, words } = filters.elements;
  const findings = [...document.querySelectorAll(".finding")];
  for (const finding of findings)
    finding.hidden =
      (kind.value && finding.dataset.kind !== kind.value) ||
      (status.value && finding.dataset.status !== status.value) ||
      !finding.textContent.toLowerCase().includes(words.value.toLowerCase());
  filters.elements.shown.value = `${findings.filter((f) => !f.hidden).length} of ${findings.length} shown`;
}
filters?.addEventListener("input", filter);
filters?.addEventListener("submit", (event) => event.preventDefault());
