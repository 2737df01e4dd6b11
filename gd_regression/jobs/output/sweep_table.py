"""sweep.csv: a row for every run of a sweep."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gd_regression.lab.sweeps.rate_map import RateMap
from gd_regression.lab.sweeps.sweep import Sweep
from gd_regression.lab.verdicts import VERDICTS
from gd_regression.tables.table import open_table


def write_runs(sweeps: Sequence[Sweep], maps: Sequence[RateMap], path: Path) -> None:
    from gd_regression.jobs.output.csv import write_csv

    names, verdicts, rows = [], [], []
    grids: list[Sweep | RateMap] = [*sweeps, *maps]
    for grid in grids:
        for row, plan in enumerate(grid.plans):
            rates, scan = grid.rates, grid.scan
            names += [grid.name] * len(rates)
            verdicts += [VERDICTS[code] for code in scan.codes[row]]
            predicted = plan.theory.arrivals(rates, plan.tolerance) if plan.exact else np.nan
            columns = {"rate": rates, "gap": scan.gaps[row], "arrived_at": scan.arrivals[row]}
            columns |= {"predicted_steps": predicted, "seed": plan.batches.seed if plan.batches else np.nan}
            if maps:
                columns[f"varied {maps[0].vary.key}"] = grid.values[row] if isinstance(grid, RateMap) else np.nan
            rows.append(np.stack(np.broadcast_arrays(*columns.values())))
    numbers = np.nan_to_num(np.hstack(rows), nan=np.nan, posinf=np.nan)
    with path.open("wb") as stream:
        write_csv(stream, open_table({"sweep": names, "verdict": verdicts}), dict(zip(columns, numbers, strict=True)))
