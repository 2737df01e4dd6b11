"""sweep.csv: a row for every run of a sweep."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gd_regression.jobs.output.records import write_records
from gd_regression.lab.sweeps.rate_map import RateMap
from gd_regression.lab.sweeps.sweep import Sweep
from gd_regression.lab.verdicts import VERDICTS


def write_runs(sweeps: Sequence[Sweep], maps: Sequence[RateMap], path: Path) -> None:
    groups = []
    grids: list[Sweep | RateMap] = [*sweeps, *maps]
    for grid in grids:
        for row, plan in enumerate(grid.plans):
            rates, scan = grid.rates, grid.scan
            predicted = plan.theory.arrivals(rates, plan.tolerance) if plan.exact else np.nan
            columns = {"rate": rates, "gap": scan.gaps[row], "arrived_at": scan.arrivals[row]}
            columns |= {"predicted_steps": predicted, "seed": plan.batches.seed if plan.batches else np.nan}
            if any(sweep.plan.is_costly for sweep in sweeps):
                columns["passes"] = scan.passes[row]
            if maps:
                columns[f"varied {maps[0].vary.key}"] = grid.values[row] if isinstance(grid, RateMap) else np.nan
            numbers = np.nan_to_num(np.column_stack(np.broadcast_arrays(*columns.values())), nan=np.nan, posinf=np.nan)
            groups += [([grid.name, VERDICTS[code]], numbers[[run]]) for run, code in enumerate(scan.codes[row])]
    write_records(path, ["sweep", "verdict", *columns], groups)
