// Fit it by hand. The line is kept as its offset from the best one; Python's maps turn that into all that is shown.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const MOST_SQUARES = 20; // more would hide the points

function mapped({ base, matrix }, [u, v]) {
  return base.map((value, row) => value + matrix[row][0] * u + matrix[row][1] * v);
}

function unmapped({ base, matrix: [[a, b], [c, d]] }, values) {
  const [p, q] = values.map((value, row) => value - base[row]);
  return [(d * p - b * q) / (a * d - b * c), (a * q - c * p) / (a * d - b * c)];
}

/** The nearest point inside a panel's window. */
function keptIn(svg, point) {
  const box = document.getElementById(svg.dataset.window).firstElementChild;
  const [x, y, width, height] = ["x", "y", "width", "height"].map((name) => Number(box.getAttribute(name)));
  return [Math.min(Math.max(point[0], x), x + width), Math.min(Math.max(point[1], y), y + height)];
}

/** `grab` is given the point where a drag begins, and returns what to do with each later one. */
function draggable(target, svg, grab) {
  target.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    event.stopPropagation();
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

function startHand(figure, hand) {
  const find = (selector) => figure.querySelector(selector);
  const [fit, contours] = figure.querySelectorAll(".marks");
  const [left, right, spot] = figure.querySelectorAll(".handle");
  const fields = [...figure.querySelectorAll("input")];
  const written = (value, digits = 6) => String(Number(value.toPrecision(digits))).replace("e+", "e");
  const grouped = (value) => (value >= 1e5 && value < 1e15 ? Math.round(value).toLocaleString("en") : written(value));
  let offset = hand.start;

  function drawLine() {
    const heights = mapped(hand.heights, offset);
    const [x0, x1] = hand.across;
    const onLine = (x) => heights[0] + ((heights[1] - heights[0]) * (x - x0)) / (x1 - x0);
    const width = fit.viewBox.baseVal.width;
    for (const name of [".line", ".grip"]) find(name).setAttribute("d", `M0,${onLine(0)} ${width},${onLine(width)}`);
    find(".sticks").setAttribute("d", hand.points.map(([x, y]) => `M${x},${y}V${onLine(x)}`).join(""));
    const squared = hand.points.length <= MOST_SQUARES ? hand.points : [];
    const square = ([x, y]) => `M${x},${y}V${onLine(x)}h${onLine(x) - y}V${y}z`;
    find(".squares").setAttribute("d", squared.map(square).join(""));

    const places = [[x0, heights[0]], [x1, heights[1]], mapped(hand.spot, offset)];
    [left, right, spot].forEach((handle, place) => {
      const kept = keptIn(handle.ownerSVGElement, places[place]);
      handle.setAttribute("transform", `translate(${kept})`);
      handle.classList.toggle("away", String(kept) !== String(places[place]));
    });
  }

  function drawScore(typing) {
    const excess = Math.hypot(...mapped(hand.excess, offset)) ** 2;
    const times = 1 + excess / hand.least;
    find(".sse").textContent = grouped(hand.least + excess);
    find(".meter span").style.width = `${100 * (excess ? 1 / times : 1)}%`;
    if (!excess) find(".ratio").textContent = "This is the best fit.";
    else if (times > 1e9) find(".ratio").textContent = "Far above the least possible.";
    else if (times > 2) find(".ratio").textContent = `${written(times, 3)} times the least possible.`;
    else find(".ratio").textContent = `${written(100 * (times - 1), 2)}% above the least possible.`;
    if (typing) return;
    // What is a billionth of the best value is only the rounding of a zero.
    mapped(hand.params, offset).forEach((value, place) => {
      fields[place].value = Math.abs(value) < 1e-9 * Math.abs(hand.params.base[place]) ? 0 : written(value);
    });
  }

  function moveTo(next, typing = false) {
    // A half-typed or enormous number leaves the line where it is.
    if (!(Math.hypot(...mapped(hand.excess, next)) < 1e150 && Math.hypot(...mapped(hand.heights, next)) < 1e30)) return;
    offset = next;
    drawLine();
    drawScore(typing);
  }

  function setHeight(side, height) {
    const heights = mapped(hand.heights, offset);
    heights[side] = height;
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
    steerable(handle, ([, down]) => setHeight(side, mapped(hand.heights, offset)[side] + down));
  });
  draggable(find(".grip"), fit, ([, from]) => {
    const heights = mapped(hand.heights, offset);
    return ([, y]) =>
      moveTo(
        unmapped(
          hand.heights,
          heights.map((height) => height + y - from),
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
      moveTo(unmapped(hand.params, params), true);
    });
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

  find(".least").textContent = grouped(hand.least);
  moveTo(hand.start);
}

if (packed.hand) startHand(document.getElementById("hand"), packed.hand);
