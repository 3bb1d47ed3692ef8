"use strict";

const form = document.querySelector("#entries form");
const entries = [...document.querySelectorAll("#entries details")].map((element) => ({
  element,
  tags: JSON.parse(element.dataset.tags),
  text: element.textContent.toLowerCase(),
}));

function filter() {
  const chosen = [...form.querySelectorAll("select")].filter((select) => select.value);
  const words = form.querySelector("input").value.toLowerCase().split(/\s+/);
  for (const { element, tags, text } of entries) {
    const fits = chosen.every(({ name, value }) => tags[name] === value);
    element.hidden = !(fits && words.every((word) => text.includes(word)));
  }
  form.querySelector("output").value = `${entries.filter(({ element }) => !element.hidden).length} shown`;
}

form?.addEventListener("input", filter);
form?.addEventListener("submit", (event) => event.preventDefault());

// After Back, the browser fills the form in again, and tells no one.
if (form) {
  addEventListener("pageshow", () => setTimeout(() => { filter(); showLinked(); }));
}

function showLinked() {
  const linked = entries.find(({ element }) => `#${element.id}` === location.hash)?.element;
  if (!linked) return;
  if (linked.hidden) {
    form.reset();
    filter();
  }
  linked.open = true;
  linked.scrollIntoView();
}

addEventListener("hashchange", showLinked);
showLinked();

// A file has none of the page's styles, so each shape takes its own along, in the light scheme's ink.
const KEPT = ["fill", "stroke", "stroke-width", "opacity", "font-family", "font-size"];

function asFile(chart) {
  const copy = chart.cloneNode(true);
  const shapes = chart.querySelectorAll("*");
  document.documentElement.classList.add("light");
  copy.querySelectorAll("*").forEach((shape, at) => {
    const style = getComputedStyle(shapes[at]);
    for (const name of KEPT) shape.setAttribute(name, style.getPropertyValue(name));
  });
  document.documentElement.classList.remove("light");
  return `data:image/svg+xml;charset=utf-8,${encodeURIComponent(new XMLSerializer().serializeToString(copy))}`;
}

for (const link of document.querySelectorAll("a.save")) {
  link.addEventListener("click", () => { link.href = asFile(link.previousElementSibling); });
}
