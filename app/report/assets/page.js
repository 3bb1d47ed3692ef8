// Bring the page to life. It reads in full without this.

function makeButton(element, press) {
  element.tabIndex = 0;
  element.setAttribute("role", "button");
  element.addEventListener("click", press);
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    press();
  });
}

function startZoom(dialog) {
  dialog.addEventListener("click", () => dialog.close());
  for (const picture of document.querySelectorAll(".zoomable")) {
    makeButton(picture, () => {
      Object.assign(dialog.querySelector("img"), { src: picture.src, alt: picture.alt });
      dialog.querySelector("p").textContent = picture.alt;
      dialog.showModal();
    });
  }
}

function startPlayer(root) {
  const data = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "null");
  const player = new Player(root, data("cues"), data("motion"));
  const seek = ({ dataset }) => player.seek(Number(dataset.seek), dataset.anchor);
  for (const moment of document.querySelectorAll("[data-seek]")) {
    moment.title = "Show this moment in the replay";
    makeButton(moment, () => {
      seek(moment);
      root.scrollIntoView({ block: "nearest" });
    });
  }
  // A click elsewhere on an entry seeks too, but never scrolls away from what is being read.
  for (const entry of document.querySelectorAll(".timeline .entry")) {
    entry.addEventListener("click", (event) => {
      if (!event.target.closest("details, a")) seek(entry.previousElementSibling);
    });
  }
  const linked = location.hash.match(/^#t=(\d+(?:\.\d+)?)$/);
  if (linked) player.seek(Number(linked[1]));
  else if (!matchMedia("(prefers-reduced-motion: reduce)").matches) player.play();
}

startZoom(document.getElementById("zoom"));
if (document.getElementById("player")) startPlayer(document.getElementById("player"));
