// Fit it by hand. The line is kept as its offset from the best one; Python's maps turn that into all that is shown.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const FARTHEST = 1e7; // in pixels: about where the table of costs ends
const SUREST = 0.001; // how near to 0 or 1 a sigmoid can be dragged
const MOST_SQUARES = 20; // more would hide the points

function mapped({ base, matrix }, [u, v]) {
  return base.map((value, row) => value + matrix[row][0] * u + matrix[row][1] * v);
}

function unmapped({ base, matrix: [[a, b], [c, d]] }, values) {
  const [p, q] = values.map((value, row) => value - base[row]);
  return [(d * p - b * q) / (a * d - b * c), (a * q - c * p) / (a * d - b * c)];
}

/** What an error costs: the parabola through the three entries of Python's table that lie nearest to it. */
function cost({ first, ratio, costs }, error) {
  const [size, table] = [Math.abs(error), costs[Number(error > 0)]];
  const middle = Math.min(Math.max(Math.round(Math.log(size / first) / Math.log(ratio)), 1), table.length - 2);
  const [x0, x1, x2] = [-1, 0, 1].map((side) => first * ratio ** (middle + side));
  const [y0, y1, y2] = table.slice(middle - 1, middle + 2);
  const [before, after] = [(y1 - y0) / (x1 - x0), (y2 - y1) / (x2 - x1)];
  return y1 + (size - x1) * (before + ((after - before) / (x2 - x0)) * (size - x0));
}

/** How far the loss of the line at an offset lies above the least. */
function excessAt({ errors, weights, table, ridge, lasso, tilt }, offset) {
  const rise = (map, price) =>
    mapped(map, offset).reduce((sum, value, row) => sum + (price(value, row) - price(map.base[row], row)), 0);
  const ofRows = rise(errors, (error, row) => weights[row] * cost(table, error));
  const ofPenalty = rise(ridge, (value) => value ** 2) + rise(lasso, Math.abs);
  return Math.max(ofRows + ofPenalty - tilt[0] * offset[0] - tilt[1] * offset[1], 0);
}

function written(value, digits = 6) {
  const short = Number(value.toPrecision(digits));
  return (Math.abs(short) < 1e15 ? String(short) : short.toExponential()).replace("e+", "e");
}

/** The nearest point inside a panel's window. */
function keptIn(svg, point) {
  const box = document.getElementById(svg.dataset.window).firstElementChild;
  const [x, y, width, height] = ["x", "y", "width", "height"].map((name) => Number(box.getAttribute(name)));
  return [Math.min(Math.max(point[0], x), x + width), Math.min(Math.max(point[1], y), y + height)];
}

/** `grab` is given the point where a drag begins, and returns what to do with each later one. */
function draggable(target, svg, grab) {
  // A finger on it must not scroll the page. Browsers ignore `touch-action` on the parts of a picture.
  target.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
  target.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    event.stopPropagation();
    target.focus({ preventScroll: true });
    target.setPointerCapture(event.pointerId);
    const move = grab(keptIn(svg, pointIn(svg, event)));
    target.onpointermove = (moved) => move(keptIn(svg, pointIn(svg, moved)));
  });
  target.addEventListener("lostpointercapture", () => (target.onpointermove = null));
}

/** The arrow keys move by two pixels, or by a fifth of one with Shift. */
function steerable(target, nudge) {
  target.addEventListener("keydown", (event) => {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    nudge(ARROWS[event.key].map((way) => way * (event.shiftKey ? 0.2 : 2)));
  });
}

/** A line's heights are pixels already. For two classes they are scores, and `sigmoid` holds the pixels of 0 and 1. */
function verticalScale(sigmoid) {
  if (!sigmoid) return { toPixel: (height) => height, fromPixel: (y) => y };
  const [zero, one] = sigmoid;
  return {
    toPixel: (score) => zero + (one - zero) / (1 + Math.exp(-score)),
    fromPixel(y) {
      const chance = Math.min(Math.max((y - zero) / (one - zero), SUREST), 1 - SUREST);
      return Math.log(chance / (1 - chance));
    },
  };
}

function startHand(figure, hand) {
  const find = (selector) => figure.querySelector(selector);
  const [fit, contours] = figure.querySelectorAll(".marks");
  const [left, right, spot] = figure.querySelectorAll(".handle");
  const fields = [...figure.querySelectorAll("input")];
  const scored = (value) => (value < 1e6 ? written(value) : value.toExponential(5).replace(/\.?0*e\+/, "e"));
  const { toPixel, fromPixel } = verticalScale(hand.sigmoid);
  let offset = hand.start;

  function drawLine() {
    const heights = mapped(hand.heights, offset);
    const [x0, x1] = hand.across;
    const onLine = (x) => toPixel(heights[0] + ((heights[1] - heights[0]) * (x - x0)) / (x1 - x0));
    const width = fit.viewBox.baseVal.width;
    const along = hand.sigmoid ? Array.from({ length: width + 1 }, (_, x) => x) : [0, width];
    const path = `M${along.map((x) => `${x},${onLine(x)}`).join(" ")}`;
    for (const name of [".line", ".grip"]) find(name).setAttribute("d", path);
    find(".sticks").setAttribute("d", hand.points.map(([x, y]) => `M${x},${y}V${onLine(x)}`).join(""));
    const squared = hand.squared && hand.points.length <= MOST_SQUARES ? hand.points : [];
    const square = ([x, y]) => `M${x},${y}V${onLine(x)}h${onLine(x) - y}V${y}z`;
    find(".squares").setAttribute("d", squared.map(square).join(""));

    const places = [[x0, onLine(x0)], [x1, onLine(x1)], mapped(hand.spot, offset)];
    [left, right, spot].forEach((handle, place) => {
      const kept = keptIn(handle.ownerSVGElement, places[place]);
      handle.setAttribute("transform", `translate(${kept})`);
      handle.classList.toggle("away", String(kept) !== String(places[place]));
    });
  }

  /** With no loss, there is only the remark. */
  function showScore(loss, remark) {
    find(".loss").textContent = loss === null ? "–" : scored(loss);
    if (hand.loss.sse) find(".sse").textContent = loss === null ? "–" : scored(loss * hand.loss.sse);
    find(".meter").style.visibility = loss === null ? "hidden" : "";
    find(".meter span").style.width = `${loss ? (100 * hand.loss.least) / loss : 100}%`;
    find(".ratio").textContent = remark;
  }

  function drawScore() {
    const excess = excessAt(hand.loss, offset);
    const times = 1 + excess / hand.loss.least;
    let remark = `${written(100 * (times - 1), 2)}% above the least possible.`;
    if (times > 2) remark = `${written(times, 3)} times the least possible.`;
    if (times > 1e9) remark = "Far above the least possible.";
    if (!excess || times < 1 + 1e-9) remark = offset.some(Boolean) ? "As low as it goes." : "This is the best fit.";
    showScore(hand.loss.least + excess, remark);
  }

  /** To a thousandth of each field's step, and with the steps counted from the value shown. */
  function fillFields() {
    mapped(hand.params, offset).forEach((value, place) => {
      const digits = Math.ceil(Math.log10(Math.abs(value) / fields[place].step)) + 3;
      const text = digits < -3 ? "0" : written(value, Math.min(Math.max(digits, 6), 15));
      Object.assign(fields[place], { value: text, defaultValue: text });
    });
  }

  function moveTo(next, typing = false) {
    offset = next;
    figure.classList.remove("blank");
    drawLine();
    drawScore();
    if (!typing) fillFields();
  }

  function setHeight(side, y) {
    const heights = mapped(hand.heights, offset);
    heights[side] = fromPixel(y);
    moveTo(unmapped(hand.heights, heights));
  }

  [left, right].forEach((handle, side) => {
    draggable(
      handle,
      fit,
      () =>
        ([, y]) =>
          setHeight(side, y),
    );
    steerable(handle, ([, down]) => setHeight(side, toPixel(mapped(hand.heights, offset)[side]) + down));
  });
  draggable(find(".grip"), fit, ([, from]) => {
    const heights = mapped(hand.heights, offset);
    return ([, y]) =>
      moveTo(
        unmapped(
          hand.heights,
          heights.map((height) => height + fromPixel(y) - fromPixel(from)),
        ),
      );
  });
  const setSpot = (point) => moveTo(unmapped(hand.spot, point));
  draggable(spot, contours, () => setSpot);
  contours.addEventListener("click", (event) => {
    if (!spot.contains(event.target)) setSpot(keptIn(contours, pointIn(contours, event)));
  });
  steerable(spot, (way) => setSpot(mapped(hand.spot, offset).map((at, side) => at + way[side])));
  fields.forEach((field, place) => {
    field.addEventListener("input", () => {
      const params = mapped(hand.params, offset);
      params[place] = field.valueAsNumber;
      const next = unmapped(hand.params, params);
      if (Math.hypot(...mapped(hand.heights, next)) < FARTHEST) return moveTo(next, true);
      figure.classList.add("blank");
      showScore(null, field.value ? "That line is too far off to score." : "Type a number.");
    });
    // A field that is left without a usable number takes the last one back.
    field.addEventListener("blur", () => figure.classList.contains("blank") && moveTo(offset));
  });
  for (const [button, place] of [
    [".solve", [0, 0]],
    [".reset", hand.start],
  ]) {
    find(button).addEventListener("click", () => {
      figure.classList.toggle("solved", button === ".solve");
      moveTo(place);
    });
  }

  find(".least").textContent = scored(hand.loss.least);
  moveTo(hand.start);
}

if (packed.hand) startHand(document.getElementById("hand"), packed.hand);
