// The clock, the controls and the captions. Without a stage, it shows the annotated frames as slides.

const ALERT_SECONDS = 4;

function clock(seconds) {
  const tenths = Math.round(seconds * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

class Player {
  constructor(root, cues, motion) {
    Object.assign(this, { root, cues, time: 0, frame: null });
    this.duration = Math.max(motion?.duration ?? 0, ...cues.map((cue) => cue.end), 0.1);
    root.hidden = false;
    try {
      const tampers = cues.filter((cue) => cue.fault === "tamper").map((cue) => cue.start);
      this.stage = motion && new Stage(this.part("canvas"), motion, tampers);
    } catch (error) {
      console.warn("The replay cannot be drawn:", error);
    }
    root.classList.toggle("slides", !this.stage);
    this.part("canvas").addEventListener("webglcontextlost", () => {
      this.stage = this.shown = null;
      root.classList.add("slides");
      this.show(this.time);
    });
    this.mark();
    const scrubber = this.part("input");
    scrubber.max = this.duration;
    scrubber.addEventListener("input", () => this.seek(scrubber.valueAsNumber));
    this.part(".play").addEventListener("click", () => (this.frame === null ? this.play() : this.pause()));
    this.show(0);
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  mark() {
    for (const { kind, start, end } of this.cues.filter((cue) => cue.kind !== "end")) {
      const mark = this.part(".marks").appendChild(document.createElement("i"));
      mark.dataset.kind = kind;
      mark.style.left = `${(100 * start) / this.duration}%`;
      if (kind !== "fault") mark.style.width = `${(100 * (end - start)) / this.duration}%`;
    }
  }

  play() {
    if (this.time >= this.duration) this.time = 0;
    this.part(".play").textContent = "Pause";
    let before;
    const step = (now) => {
      // A tab that was in the background goes on from where it was.
      const elapsed = Math.min((now - (before ?? now)) / 1000, 0.25);
      before = now;
      this.show(this.time + elapsed * Number(this.part("select").value));
      if (this.time < this.duration) this.frame = requestAnimationFrame(step);
      else this.pause();
    };
    this.frame = requestAnimationFrame(step);
  }

  pause() {
    cancelAnimationFrame(this.frame);
    this.frame = null;
    this.part(".play").textContent = "Play";
  }

  /** One cue ends when the next begins, so `anchor` says which of the two is meant. */
  seek(time, anchor) {
    this.pause();
    this.show(time, anchor);
  }

  show(wanted, anchor) {
    const time = (this.time = Math.min(Math.max(wanted, 0), this.duration));
    this.stage?.draw(time);
    this.part("input").value = time;
    this.part("input").ariaValueText = clock(time);
    this.part("output").textContent = `${clock(time)} / ${clock(this.duration)}`;

    const begun = this.cues.filter((cue) => cue.start <= time);
    const doings = begun.filter((cue) => cue.kind !== "fault");
    const current = doings.find((cue) => cue.anchor === anchor) ?? doings.at(-1);
    this.part(".caption").textContent = current?.text ?? "";
    this.part(".caption").dataset.kind = current?.kind ?? "";
    document.querySelector(".now")?.classList.remove("now");
    document.getElementById(anchor || current?.anchor)?.classList.add("now");

    const fault = begun.findLast((cue) => cue.kind === "fault" && time < cue.start + ALERT_SECONDS);
    Object.assign(this.part(".alert"), { hidden: !fault, textContent: fault?.text ?? "" });
    this.showLook(time);
  }

  /** The picture is borrowed from the timeline, so that the page holds it once. */
  showLook(time) {
    const looks = this.cues.filter((cue) => cue.kind === "look");
    const look = looks.findLast((cue) => cue.end <= time) ?? (this.stage ? undefined : looks[0]);
    if (look === this.shown) return;
    this.shown = look;
    const picture = look && document.querySelector(`#${look.anchor} .look > img`);
    this.part(this.stage ? ".inset" : ".slide").hidden = !picture;
    if (!picture) return;
    this.part(this.stage ? ".inset img" : ".slide").src = picture.src;
    this.part("figcaption").textContent = `What it saw: ${look.text.toLowerCase()}`;
  }
}
