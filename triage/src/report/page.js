"use strict";
// Sorts, filters and opens the rows of the table of causes. Each cause is one <tbody>.

const table = document.getElementById("causes");
const causes = [...table.tBodies];
const field = (id) => document.getElementById(id);
const collator = new Intl.Collator("en", { numeric: true });
const texts = new Map();

function textOf(cause) {
  if (!texts.has(cause)) {
    const parts = cause.querySelectorAll("summary, dd, pre, .diff td");
    texts.set(cause, [...parts].map((part) => part.textContent).join("\n").toLowerCase());
  }
  return texts.get(cause);
}

function filter() {
  const words = field("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const allows = (id, values) => field(id).value === "" || values.includes(field(id).value);
  for (const cause of causes) {
    const { severity, status, pass } = cause.dataset;
    const isChosen = allows("severity", [severity]) && allows("status", [status]) && allows("pass", pass.split(" "));
    cause.hidden = !(isChosen && words.every((word) => textOf(cause).includes(word)));
  }
  const shown = causes.filter((cause) => !cause.hidden).length;
  field("shown").value = `${shown} of ${causes.length} causes`;
}

// A second click turns the order round. Ties stay in the order of rank.
function sortBy(heading) {
  const was = heading.getAttribute("aria-sort");
  const descends = was ? was === "ascending" : "descends" in heading.dataset;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descends ? "descending" : "ascending");
  const keyed = causes.map((cause) => {
    const cell = cause.rows[0].cells[heading.cellIndex];
    return { cause, key: cell.dataset.key ?? cell.textContent };
  });
  keyed.sort((one, other) => (descends ? -1 : 1) * collator.compare(one.key, other.key));
  table.append(...keyed.map(({ cause }) => cause));
}

function setOpen(cause, isOpen) {
  cause.classList.toggle("open", isOpen);
  cause.querySelector("[aria-expanded]").setAttribute("aria-expanded", isOpen);
}

// report.html#ID leads to that finding.
function reveal() {
  const finding = document.getElementById(location.hash.slice(1))?.closest(".finding");
  if (!finding) return;
  setOpen(finding.closest(".cause"), true);
  finding.open = true;
  finding.scrollIntoView();
}

table.addEventListener("click", ({ target }) => {
  const heading = target.closest("#causes > thead th");
  const cause = target.closest("tr.summary")?.parentElement;
  if (heading) sortBy(heading);
  if (cause) setOpen(cause, !cause.classList.contains("open"));
});
field("filters").addEventListener("input", filter);
field("filters").addEventListener("change", filter);
field("filters").addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", reveal);
table.tHead.rows[0].cells[0].setAttribute("aria-sort", "ascending");
filter();
reveal();
