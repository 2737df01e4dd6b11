// A figure of linked panels. It draws runs whose every place and number were worked out in Python.

const packed = JSON.parse(document.getElementById("packed").textContent);
const REACH = 28; // how near the pointer must come to a mark, in a panel's pixels

document.body.classList.add("live");

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

/** Where a pointer is, in the pixels of a panel. */
function pointIn(svg, event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  return [x, y];
}

/** Rows of 16-bit numbers, as a function from frame to row. The last row serves every later frame. */
function unpacked(text, width) {
  const numbers = new Int16Array(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer);
  return (frame) => {
    const first = Math.min(frame * width, numbers.length - width);
    return numbers.subarray(first, first + width);
  };
}

function distanceToSegment([x, y], [x0, y0], [x1, y1]) {
  const [dx, dy] = [x1 - x0, y1 - y0];
  const share = Math.min(Math.max(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy) || 0, 0), 1);
  return Math.hypot(x - x0 - share * dx, y - y0 - share * dy);
}

/** One mark of one run in one panel. */
class Stroke {
  constructor({ kind, points, piece, x, y, upto, opacity = 1 }, pen) {
    Object.assign(this, { kind, piece, x: unpacked(x, points), y: unpacked(y, points) });
    this.count = upto ? unpacked(upto, 1) : () => [points];
    this.path = document.createElementNS("http://www.w3.org/2000/svg", "path");
    this.path.setAttribute("class", `${kind} pen-${pen}`);
    this.path.setAttribute("stroke-opacity", opacity);
  }

  /** The points that show in a frame, in the groups that are joined. */
  pieces(frame) {
    const [x, y, [count]] = [this.x(frame), this.y(frame), this.count(frame)];
    const pieces = [];
    for (let place = 0; place < count; place++) {
      if (place % this.piece === 0) pieces.push([]);
      if (y[place] !== packed.hidden) pieces.at(-1).push([x[place] / packed.fineness, y[place] / packed.fineness]);
    }
    return pieces.filter((piece) => piece.length);
  }

  draw(frame) {
    // The first point goes twice, so that a lone point too has a segment to carry its marker.
    this.path.setAttribute(
      "d",
      this.pieces(frame)
        .map((piece) => `M${piece[0]} ${piece.join(" ")}`)
        .join(""),
    );
  }

  distance(point, frame) {
    const joined = this.kind === "line" || this.kind === "edges";
    const distances = this.pieces(frame).flatMap((piece) =>
      piece.map((end, place) => distanceToSegment(point, (joined && piece[place - 1]) || end, end)),
    );
    return Math.min(...distances);
  }
}

class Stage {
  /** `onFrame` is told whenever another frame or other runs are shown. */
  constructor(figure, { steps, pauses, labels }, onFrame) {
    Object.assign(this, { figure, steps, pauses, labels, onFrame, runs: [], frame: steps.length - 1, timer: null });
    this.panels = [...figure.querySelectorAll(".marks")];
    this.scrub = figure.querySelector(".scrub");
    this.tip = figure.querySelector(".tip");

    const on = (selector, type, act) => figure.querySelector(selector).addEventListener(type, act);
    on(".play", "click", () => this.play());
    on(".pause", "click", () => this.pause());
    on(".back", "click", () => this.stopAt(this.frame - 1));
    on(".forward", "click", () => this.stopAt(this.frame + 1));
    on(".scrub", "input", () => this.stopAt(this.scrub.valueAsNumber));
    on(".scrub", "keydown", (event) => {
      if (event.key !== " ") return;
      event.preventDefault();
      this.timer ? this.pause() : this.play();
    });
    this.panels.forEach((panel, place) => {
      for (const type of ["pointermove", "pointerdown"])
        panel.addEventListener(type, (event) => this.hover(place, event));
      panel.addEventListener("pointerleave", (event) => (this.tip.hidden ||= event.pointerType !== "touch"));
    });
  }

  /** Show these runs, the first at the bottom. */
  cast(runs) {
    this.runs = runs.map(({ name, pen, strokes, readings }) => ({
      name,
      pen,
      readings: readings.map((text) => text.split(" ")),
      strokes: strokes.map((panel) => panel.map((stroke) => new Stroke(stroke, pen))),
    }));
    this.panels.forEach((panel, place) => {
      const strokes = this.runs.flatMap((run) => run.strokes[place]);
      const paths = (kinds) =>
        kinds.flatMap((kind) => strokes.filter((each) => each.kind === kind)).map((each) => each.path);
      const lines = strokes.filter((stroke) => !packed.badges.includes(stroke.kind));
      panel.querySelector(".inside").replaceChildren(...lines.map((stroke) => stroke.path));
      panel.querySelector(".badges").replaceChildren(...paths(packed.badges));
    });
    this.show(this.frame);
  }

  show(frame) {
    this.frame = Math.min(Math.max(frame, 0), this.steps.length - 1);
    for (const stroke of this.runs.flatMap((run) => run.strokes.flat())) stroke.draw(this.frame);
    this.scrub.value = this.frame;
    this.scrub.style.setProperty("--done", this.frame / (this.steps.length - 1));
    this.scrub.setAttribute("aria-valuetext", `step ${this.steps[this.frame]}`);
    this.figure.querySelector(".counter b").textContent = this.steps[this.frame];
    this.tip.hidden = true;
    this.onFrame(this);
  }

  /** A run's numbers in a frame, each with its label. */
  readings(run, frame = this.frame) {
    return this.labels.map((label, place) => [label, run.readings[place][frame]]);
  }

  play() {
    const advance = (frame) => {
      this.show(frame);
      if (frame < this.steps.length - 1) this.timer = setTimeout(advance, this.pauses[frame], frame + 1);
      else this.pause();
    };
    clearTimeout(this.timer);
    this.setPlaying(true);
    advance(this.frame % (this.steps.length - 1));
  }

  pause() {
    clearTimeout(this.timer);
    this.timer = null;
    this.setPlaying(false);
  }

  stopAt(frame) {
    this.pause();
    this.show(frame);
  }

  /** Play and pause take turns in one place, and hand the keyboard's focus to each other. */
  setPlaying(playing) {
    const [leaving, coming] = (playing ? [".play", ".pause"] : [".pause", ".play"]).map((name) =>
      this.figure.querySelector(name),
    );
    const focused = document.activeElement === leaving;
    this.figure.classList.toggle("playing", playing);
    if (focused) coming.focus({ preventScroll: true });
  }

  /** The run and frame of the mark nearest a point. Along a trail, that may be an earlier frame. */
  nearest(place, point) {
    let best = { distance: REACH };
    for (const run of this.runs) {
      const strokes = run.strokes[place];
      const earliest = strokes.some(({ kind }) => kind === "trail" || kind === "scribble") ? 0 : this.frame;
      for (const stroke of strokes.filter(({ kind }) => ["dots", "line", "edges", "cloud"].includes(kind))) {
        for (let frame = this.frame; frame >= earliest; frame--) {
          // Where marks coincide, a dot wins over a line, and the present over the past.
          const distance = stroke.distance(point, frame) + (stroke.kind === "dots" && frame === this.frame ? -2 : 0);
          if (distance < best.distance) best = { distance, run, frame };
        }
      }
    }
    return best;
  }

  hover(place, event) {
    const { run, frame } = this.nearest(place, pointIn(this.panels[place], event));
    this.tip.hidden = !run;
    if (!run) return;
    const list = element("dl", "");
    for (const [label, text] of [["step", this.steps[frame]], ...this.readings(run, frame)]) {
      list.append(element("dt", "", label), element("dd", "", text));
    }
    this.tip.className = `tip pen-${run.pen}`;
    this.tip.replaceChildren(element("b", "", run.name), list);

    const area = this.tip.parentElement.getBoundingClientRect();
    const beside = (at, size, room) => `${Math.max(at + 16 + size < room ? at + 16 : at - 16 - size, 0)}px`;
    this.tip.style.left = beside(event.clientX - area.left, this.tip.offsetWidth, area.width);
    this.tip.style.top = beside(event.clientY - area.top, this.tip.offsetHeight, area.height);
  }
}
