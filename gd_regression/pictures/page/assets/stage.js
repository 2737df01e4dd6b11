// A figure of linked panels. It draws runs whose every place and number were worked out in Python.

const REACH = 28; // how near the pointer must come to a mark, in a panel's pixels
const bytes = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
const deflated = new Blob([bytes(document.getElementById("packed").textContent)]);
const packed = await new Response(deflated.stream().pipeThrough(new DecompressionStream("deflate"))).json();

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

/** Where a pointer is, in the pixels of a panel. */
function pointIn(svg, event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  return [x, y];
}

/** Rows of 16-bit changes, as a function from a row's place to its numbers. The last row serves all later ones. */
function unpacked(text, width) {
  const numbers = new Int16Array(bytes(text).buffer);
  for (let at = width; at < numbers.length; at++) numbers[at] += numbers[at - width];
  return (row) => {
    const first = Math.min(row * width, numbers.length - width);
    return numbers.subarray(first, first + width);
  };
}

/** The place of the last of these rising numbers that is not above a value, or else of the first. */
function placeOf(value, rising) {
  return Math.max(rising.findLastIndex((each) => each <= value), 0);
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

  /** The points that show in a pose, in the groups that are joined. */
  pieces(pose) {
    const [x, y, [count]] = [this.x(pose), this.y(pose), this.count(pose)];
    const pieces = [];
    for (let place = 0; place < count; place++) {
      if (place % this.piece === 0) pieces.push([]);
      if (y[place] !== packed.hidden) pieces.at(-1).push([x[place] / packed.fineness, y[place] / packed.fineness]);
    }
    return pieces.filter((piece) => piece.length);
  }

  draw(pose) {
    // The first point goes twice, so that a lone point too has a segment to carry its marker.
    this.path.setAttribute(
      "d",
      this.pieces(pose)
        .map((piece) => `M${piece[0]} ${piece.join(" ")}`)
        .join(""),
    );
  }

  distance(point, pose) {
    const joined = this.kind === "line" || this.kind === "edges";
    const distances = this.pieces(pose).flatMap((piece) =>
      piece.map((end, place) => distanceToSegment(point, (joined && piece[place - 1]) || end, end)),
    );
    return Math.min(...distances);
  }
}

/** It can stand at any of its moments, and `at` is the place of the one shown. Playing goes from frame to frame. */
class Stage {
  /** `onShow` is told whenever another moment or other runs are shown. */
  constructor(figure, onShow) {
    Object.assign(this, { figure, onShow, runs: [], moments: [], at: 0, timer: null });
    this.panels = [...figure.querySelectorAll(".marks")];
    this.scrub = figure.querySelector(".scrub");
    this.counter = figure.querySelector(".counter input");
    this.tip = figure.querySelector(".tip");

    const on = (selector, type, act) => figure.querySelector(selector).addEventListener(type, act);
    on(".play", "click", () => this.play());
    on(".pause", "click", () => this.pause());
    on(".back", "click", () => this.stopAt(this.at - 1));
    on(".forward", "click", () => this.stopAt(this.at + 1));
    on(".scrub", "input", () => this.stopAt(this.frames[this.scrub.valueAsNumber]));
    on(".counter input", "focus", () => (this.pause(), this.counter.select()));
    on(".counter input", "change", () => this.goTo(parseFloat(this.counter.value.replaceAll(",", ""))));
    on(".scrub", "keydown", (event) => {
      const way = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
      if (!way && event.key !== " ") return;
      event.preventDefault();
      if (way) this.stopAt(this.at + way);
      else this.timer ? this.pause() : this.play();
    });
    this.panels.forEach((panel, place) => {
      for (const type of ["pointermove", "pointerdown"])
        panel.addEventListener(type, (event) => this.hover(place, event));
      panel.addEventListener("pointerleave", (event) => (this.tip.hidden ||= event.pointerType !== "touch"));
    });
  }

  /** Take a timeline and its backdrops. The moment shown stays as it is, or stays the last. */
  set({ unit, moments, frames, pauses, labels, backdrops }) {
    const now = this.at < this.moments.length - 1 ? this.moments[this.at] : Infinity;
    Object.assign(this, { unit, moments, frames, pauses, labels, at: placeOf(now, moments) });
    this.scrub.max = frames.length - 1;
    const end = this.written(moments.at(-1));
    this.figure.querySelector(".counter span").textContent = end;
    this.counter.style.setProperty("--letters", end.length + (unit === "step" ? 0 : 4));
    this.panels.forEach((panel, place) => {
      panel.previousElementSibling.firstElementChild.setAttribute("href", `#${backdrops[place]}`);
      panel.dataset.window = `${backdrops[place]}-window`;
      panel.querySelector(".inside").setAttribute("clip-path", `url(#${panel.dataset.window})`);
    });
  }

  /** Show these runs, the first at the bottom. */
  cast(runs) {
    this.runs = runs.map(({ name, pen, poses, over, ending, strokes, readings }) => ({
      poses: unpacked(poses, 1),
      over,
      ending,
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
    this.show(this.at);
  }

  show(at) {
    this.at = Math.min(Math.max(at, 0), this.moments.length - 1);
    for (const run of this.runs) for (const stroke of run.strokes.flat()) stroke.draw(run.poses(this.at)[0]);
    this.scrub.value = placeOf(this.at, this.frames);
    this.scrub.style.setProperty("--done", this.scrub.value / this.scrub.max);
    this.counter.value = this.written(this.moments[this.at]);
    this.scrub.setAttribute("aria-valuetext", `${this.unit} ${this.counter.value}`);
    this.tip.hidden = true;
    this.onShow(this);
  }

  written(moment) {
    return moment.toLocaleString("en", { maximumFractionDigits: 3 });
  }

  /** A run's numbers at a moment, each with its label. It has none once it has ended or overflowed. */
  readings(run, at = this.at) {
    return at < run.over ? this.labels.map((label, place) => [label, run.readings[place][run.poses(at)[0]]]) : [];
  }

  play() {
    const advance = (at) => {
      this.show(at);
      if (this.at === this.moments.length - 1) return this.pause();
      const next = () => advance(this.frames.find((frame) => frame > this.at) ?? Infinity);
      this.timer = setTimeout(next, this.pauses[this.scrub.value]);
    };
    clearTimeout(this.timer);
    this.setPlaying(true);
    advance(this.at % (this.moments.length - 1));
  }

  pause() {
    clearTimeout(this.timer);
    this.timer = null;
    this.setPlaying(false);
  }

  stopAt(at) {
    this.pause();
    this.show(at);
  }

  /** Stop at the nearest moment. What is no number leaves the stage where it is. */
  goTo(moment) {
    const before = placeOf(moment, this.moments);
    const nearer = this.moments[before + 1] - moment < moment - this.moments[before];
    this.stopAt(Number.isNaN(moment) ? this.at : before + nearer);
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

  /** The run and moment of the mark nearest a point. Along a trail, that may be an earlier moment. */
  nearest(place, point) {
    let best = { distance: REACH };
    for (const run of this.runs) {
      const [strokes, latest] = [run.strokes[place], Math.min(this.at, run.over - 1)];
      const earliest = strokes.some(({ kind }) => kind === "trail" || kind === "scribble") ? 0 : latest;
      for (const stroke of strokes.filter(({ kind }) => ["dots", "line", "edges", "cloud"].includes(kind))) {
        for (let at = latest; at >= earliest; at--) {
          // Where marks coincide, a dot wins over a line, and the present over the past.
          const distance = stroke.distance(point, run.poses(at)[0]) - (stroke.kind === "dots" && at === latest ? 2 : 0);
          if (distance < best.distance) best = { distance, run, at };
        }
      }
    }
    return best;
  }

  hover(place, event) {
    const { run, at } = this.nearest(place, pointIn(this.panels[place], event));
    this.tip.hidden = !run;
    if (!run) return;
    const list = element("dl", "");
    for (const [label, text] of new Map([[this.unit, this.written(this.moments[at])], ...this.readings(run, at)])) {
      list.append(element("dt", "", label), element("dd", "", text));
    }
    this.tip.className = `tip pen-${run.pen}`;
    this.tip.replaceChildren(element("b", "", run.name), list, this.at < run.over ? "" : run.ending);

    const area = this.tip.parentElement.getBoundingClientRect();
    const beside = (at, size, room) => `${Math.max(at + 16 + size < room ? at + 16 : at - 16 - size, 0)}px`;
    this.tip.style.left = beside(event.clientX - area.left, this.tip.offsetWidth, area.width);
    this.tip.style.top = beside(event.clientY - area.top, this.tip.offsetHeight, area.height);
  }
}
