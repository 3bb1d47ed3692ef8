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
