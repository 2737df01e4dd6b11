// A pair of axes in an SVG, measured in pixels so that its text keeps its size on any screen.

import { svg } from "dom.js";

const LEFT = 54, RIGHT = 6, TOP = 4, BOTTOM = 40;
const FAR = 20000; // pixels; browsers give up on lines that go much further
export const ARROW_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** About five round values between two ends. */
function ticks([low, high]) {
  const least = (high - low) / 6.5, power = 10 ** Math.floor(Math.log10(least));
  const step = power * [1, 2, 5, 10].find((lead) => lead * power >= least);
  const first = Math.ceil(low / step), count = Math.floor(high / step) - first + 1;
  return Array.from({ length: count }, (_, place) => Number(((first + place) * step).toPrecision(12)));
}

function tickText(value) {
  const size = Math.abs(value), short = value.toExponential().replace("+", "");
  const text = size >= 1e6 || size < 1e-3 ? short : size >= 1e4 && size % 1e3 === 0 ? `${value / 1e3}k` : String(value);
  return value === 0 ? "0" : text.replace("-", "−");
}

const isFar = (place) => Math.hypot(...place) > FAR;
const spelt = (place) => place.map((pixel) => pixel.toFixed(1));

/** A far place is brought nearer, along the line to it from an anchor. */
function drawnIn(place, anchor) {
  const offset = place.map((pixel, axis) => pixel - anchor[axis]);
  const shrink = Math.max(Math.hypot(...offset) / (2 * FAR), 1);
  return offset.map((pixel, axis) => anchor[axis] + pixel / shrink);
}

export class Plot {
  /** `shape` is its width over its height. `draw` is called again whenever its width changes. */
  constructor(element, shape, draw) {
    Object.assign(this, { element, shape });
    this.axes = svg("g");
    this.marks = svg("svg", { x: LEFT, y: TOP }); // an inner SVG clips what it holds
    element.append(this.axes, this.marks);
    new ResizeObserver(([{ contentRect }]) => {
      if (!contentRect.width || contentRect.width === this.outerWidth) return;
      this.outerWidth = contentRect.width;
      requestAnimationFrame(draw);
    }).observe(element);
  }

  /** Set the ends of both axes, and draw them if they have changed. */
  frame(x, y, labels, yText = tickText) {
    const width = Math.max((this.outerWidth ?? 300) - LEFT - RIGHT, 1), height = width / this.shape;
    const drawn = JSON.stringify([x, y, labels, width]);
    if (drawn === this.drawn) return;
    Object.assign(this, { x, y, width, height, drawn });
    this.element.setAttribute("height", TOP + height + BOTTOM);
    this.marks.setAttribute("width", width);
    this.marks.setAttribute("height", height);

    const text = (words, x, y, anchor, more) => svg("text", { x, y, "text-anchor": anchor, ...more }, words);
    const across = ticks(x).map((value) => [value, LEFT + this.place([value, y[0]])[0]]);
    const up = ticks(y).map((value) => [value, TOP + this.place([x[0], value])[1]]);
    const grid = [...across.map(([, at]) => `M${at} ${TOP}v${height}`), ...up.map(([, at]) => `M${LEFT} ${at}h${width}`)];
    this.axes.replaceChildren(
      svg("path", { class: "grid", d: grid.join("") }),
      svg("rect", { class: "frame", x: LEFT - 0.5, y: TOP - 0.5, width: width + 1, height: height + 1 }),
      ...across.map(([value, at]) => text(tickText(value), at, TOP + height + 16, at > LEFT + width - 8 ? "end" : "middle")),
      ...up.map(([value, at]) => text(yText(value), LEFT - 6, Math.max(at + 4, 10), "end")),
      text(labels[0], LEFT + width / 2, TOP + height + 34, "middle", { class: "label" }),
      text(labels[1], -TOP - height / 2, 11, "middle", { class: "label", transform: "rotate(-90)" }),
    );
  }

  #pixels([x, y]) {
    const share = (value, [low, high]) => (value - low) / (high - low);
    return [this.width * share(x, this.x), this.height * (1 - share(y, this.y))];
  }

  /** From the axes' units to pixels. */
  place(point) {
    return drawnIn(this.#pixels(point), [0, 0]);
  }

  /** From pixels to the axes' units, inside the frame, and with no more digits than a pixel can tell. */
  value([u, v]) {
    const along = (share, [low, high]) => {
      const power = Math.floor(Math.log10((high - low) / 300));
      return Number(`${Math.round((low + Math.min(Math.max(share, 0), 1) * (high - low)) / 10 ** power)}e${power}`);
    };
    return [along(u / this.width, this.x), along(1 - v / this.height, this.y)];
  }

  /** Where a pointer or a touch is, in pixels. */
  pointer({ clientX, clientY }) {
    const { left, top } = this.element.getBoundingClientRect();
    return [clientX - left - LEFT, clientY - top - TOP];
  }

  holds([u, v]) {
    return u >= 0 && u <= this.width && v >= 0 && v <= this.height;
  }

  /** A leg between two far points is left out: drawn in, it would cross the plot where the true one does not. */
  line(points, style) {
    const places = points.map((point) => this.#pixels(point));
    const legs = places.slice(1).map((to, leg) => {
      const from = places[leg];
      if (isFar(from)) return isFar(to) ? "" : `M${spelt(drawnIn(from, to))}L${spelt(to)}`;
      return `${leg ? "" : `M${spelt(from)}`}L${spelt(drawnIn(to, from))}`;
    });
    return svg("path", { class: style, d: legs.join("") });
  }

  ring(points, style) {
    return svg("path", { class: style, d: `M${points.map((point) => spelt(this.place(point))).join(" ")}z` });
  }

  beads(points, style) {
    return svg("path", { class: `beads ${style}`, d: points.map((point) => `M${spelt(this.place(point))}h0`).join("") });
  }

  dot(point, style, r = 5.5) {
    const [cx, cy] = this.place(point);
    return svg("circle", { class: style, cx, cy, r });
  }
}

/** The colour of the run in hand is the first; pinned runs take those after it. */
export const pen = (place) => `pen-${place}`;
