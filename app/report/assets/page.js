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
  for (const link of document.querySelectorAll(".setbacks a")) {
    link.addEventListener("click", () => {
      followed = link.hash;
      seek(link.closest("li").querySelector("[data-seek]"));
    });
  }
  // The address may name a time, as #t=12.5, or an entry.
  let followed = null;
  const followAddress = () => {
    const hasMoved = followed === location.hash;
    followed = null;
    if (hasMoved) return true;
    const time = location.hash.match(/^#t=(\d+(?:\.\d*)?)$/);
    const moment = document.getElementById(location.hash.slice(1))?.querySelector(":scope > [data-seek]");
    if (time) player.seek(Number(time[1]));
    else if (moment) seek(moment);
    return Boolean(time || moment);
  };
  addEventListener("hashchange", followAddress);
  if (!followAddress() && !matchMedia("(prefers-reduced-motion: reduce)").matches) player.play();
  keepInView(root);
}

/** Below the page's head there is less room than further down, and the picture gives way to the controls. */
function keepInView(root) {
  const fit = () => {
    const others = root.offsetHeight - root.querySelector(".screen").offsetHeight;
    const top = getComputedStyle(root).position === "sticky" ? Math.max(root.getBoundingClientRect().top, 0) : 0;
    root.style.setProperty("--room", `${Math.floor(innerHeight - top - others - 12)}px`);
  };
  fit();
  addEventListener("resize", fit);
  addEventListener("scroll", fit, { passive: true });
}

startZoom(document.getElementById("zoom"));
if (document.getElementById("player")) startPlayer(document.getElementById("player"));
