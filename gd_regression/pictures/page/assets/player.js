// The runs themselves, with a switch for each.

function startPlayer(figure, player) {
  const switches = [...figure.querySelectorAll(".chip input")];

  const stage = new Stage(figure, (shown) => {
    for (const row of figure.querySelectorAll(".readings tbody tr")) {
      const run = shown.runs.find(({ pen }) => pen === Number(row.dataset.pen));
      row.hidden = !run;
      if (!run) continue;
      const readings = shown.readings(run);
      row.querySelectorAll("[data-label]").forEach((cell, place) => {
        Object.assign(cell, { hidden: !readings.length, textContent: readings[place]?.[1] ?? "" });
      });
      Object.assign(row.querySelector(".ending"), { hidden: readings.length > 0, textContent: run.ending });
    }
  });
  stage.set(player);
  const cast = () => stage.cast(player.runs.filter(({ pen }) => switches[pen].checked));
  for (const each of switches) each.addEventListener("change", cast);
  cast();

  // It plays once, on coming into view, unless the reader wants no motion or has already taken the controls.
  const watcher = new IntersectionObserver(
    (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      watcher.disconnect();
      stage.play();
    },
    { threshold: 0.5 },
  );
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) watcher.observe(stage.panels[0]);
  for (const type of ["click", "input"]) figure.addEventListener(type, () => watcher.disconnect());

  for (const link of document.querySelectorAll("[data-moment]")) {
    link.addEventListener("click", () => {
      watcher.disconnect();
      figure.querySelector("details").open = true;
      stage.goTo(Number(link.dataset.moment));
    });
  }
}

startPlayer(document.getElementById("player"), packed.player);
