// The runs themselves, with a switch for each.

function startPlayer(figure, player) {
  const switches = [...figure.querySelectorAll(".chip input")];

  const stage = new Stage(figure, player, (shown) => {
    for (const row of figure.querySelectorAll(".readings tbody tr")) {
      const run = shown.runs.find(({ pen }) => pen === Number(row.dataset.pen));
      row.hidden = !run;
      if (run) shown.readings(run).forEach(([, text], place) => (row.cells[place + 1].textContent = text));
    }
  });
  const cast = () => stage.cast(player.runs.filter(({ pen }) => switches[pen].checked));
  for (const each of switches) each.addEventListener("change", cast);
  cast();

  // It plays once, on coming into view, unless the reader wants no motion or has already taken the controls.
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const watcher = new IntersectionObserver(
    (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      watcher.disconnect();
      stage.play();
    },
    { threshold: 0.5 },
  );
  watcher.observe(stage.panels[0]);
  for (const type of ["click", "input"]) figure.addEventListener(type, () => watcher.disconnect());
}

startPlayer(document.getElementById("player"), packed.player);
