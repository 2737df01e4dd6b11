// The learning-rate slider. Each stop on it is a run that Python has already trained and judged.

function startSlider(figure, slider) {
  const find = (selector) => figure.querySelector(selector);
  const [menu, range, bars] = ["select", "#rate", ".bars"].map(find);
  const sweep = () => slider[menu.selectedIndex];

  const stage = new Stage(figure, (shown) => {
    const readings = shown.readings(shown.runs[0]).map(([label, text]) => {
      const reading = element("span", "", `${label} `);
      reading.append(element("b", "", text));
      return reading;
    });
    find(".now").replaceChildren(...(readings.length ? readings : [`This run ${shown.runs[0].ending}.`]));
  });

  function showRate() {
    const run = sweep().runs[range.valueAsNumber];
    find(".rate").textContent = run.rate;
    Object.assign(find(".verdict"), { textContent: run.verdict, className: `verdict pen-${run.pen}` });
    find(".outcome span").textContent = run.outcome;
    const flags = run.options.split(/ (?=--)/).flatMap((flag) => [" ", element("span", "", flag)]);
    find(".outcome code").replaceChildren(...flags.slice(1));
    range.className = `pen-${run.pen}`;
    range.setAttribute("aria-valuetext", `${run.rate}, ${run.verdict}`);
    [...bars.children].forEach((bar, place) => bar.classList.toggle("chosen", place === range.valueAsNumber));
    stage.cast([run]);
  }

  function showOptimizer() {
    const { runs, first, landmarks, length } = sweep();
    stage.set(sweep());
    find(".length").textContent = `for ${length}`;
    Object.assign(range, { max: runs.length - 1, value: first });
    bars.style.setProperty("--stops", runs.length);
    bars.replaceChildren(
      ...runs.map(({ pen, height }) => {
        const bar = element("span", `pen-${pen}`);
        bar.style.setProperty("--height", height);
        return bar;
      }),
    );
    find(".landmarks").replaceChildren(
      ...landmarks.map(({ at, what, where }) => {
        const [landmark, label] = [element("div", "landmark"), element("span", "")];
        label.append(element("b", "", what), ` ${where}`);
        landmark.append(label);
        landmark.style.setProperty("--at", at);
        return landmark;
      }),
    );
    showRate();
  }

  range.addEventListener("input", showRate);
  menu.addEventListener("change", showOptimizer);
  showOptimizer();
}

if (packed.slider) startSlider(document.getElementById("slider"), packed.slider);
