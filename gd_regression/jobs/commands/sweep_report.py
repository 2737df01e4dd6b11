"""What a sweep prints."""

from collections.abc import Sequence
from math import ceil

import numpy as np

from gd_regression.lab.scan import Band
from gd_regression.lab.summary import loss_text, traits
from gd_regression.lab.sweeps.range_test import RAMP_STEPS, RangeTest
from gd_regression.lab.sweeps.rate_map import HELD_OUT_DIGITS, RateMap
from gd_regression.lab.sweeps.sweep import MARGIN, Sweep, differ_in_cost
from gd_regression.optimizers import GD
from gd_regression.penalties import KINDS
from gd_regression.support.display import Block, Facts, Grid, counted, number

MAP_ROWS = 8


def findings(sweep: Sweep) -> list[Block]:
    """What was tried, and the verdicts along the rates."""
    plan, problem = sweep.plan, sweep.plan.problem
    seeds = f", over {len(sweep.plans)} seeds" if len(sweep.plans) > 1 else ""
    budget = f"{counted(len(sweep.rates), 'rate')} of {counted(plan.steps, 'step')} each{seeds}"
    facts = [
        ("Sweep", f"{', '.join(traits(plan))}; {budget}"),
        ("Loss", loss_text(problem)),
        *(plan.options.selection.facts() if plan.options.selection else []),
    ]
    if not sweep.curvature.measured:
        facts.append(("Theory", _theory(sweep)))
    facts.append(("Measured", _limit(sweep)))
    rows = [_band_row(sweep, band) for band in sweep.bands]
    best = "typical at best" if plan.batches else "at best"  # a noisy run's last gap can be lucky
    return [Facts(facts), Grid(["verdict", "from rate", "to rate", best], rows)]


def recommendation(sweeps: Sequence[Sweep], options: str) -> list[Block]:
    sweep, run = sweeps[0], sweeps[0].recommended
    if sweep.all_diverge:
        return [f"No rate to recommend: even the lowest diverges. {run.advice}"]
    choice = f"{sweep.name} with {run.options}" if len(sweeps) > 1 else run.options
    if run.verdict == "converged":
        text = f"Use {choice}. {run.advice}{_prediction(sweep)}{_margin(sweep)}"
    else:
        text = _short_of_arriving(sweep, choice)
        if sweep.obstacle:
            text += f" A higher rate does not help: at {number(sweep.obstacle.lr)} it is {sweep.obstacle.verdict}."
            text += f" {sweep.obstacle.finding}"
    if sweep.plan.options.lr != ("good",) and sweep.best in (0, len(sweep.rates) - 1) and sweep.costs[sweep.best]:
        text += " The best rate lies at an end of --lr-range, so a better one may lie beyond."
    parts = (run.plan.optimizer, run.plan.schedule, run.plan.problem.loss)
    if not all(part.is_built_in() for part in parts):
        text += " On the command line, keep your --plugin with these options."
    # A table is never wrapped, so its one cell can be pasted whole.
    return [text, Grid(["options for run"], [[options]])]


def _short_of_arriving(sweep: Sweep, choice: str) -> str:
    run = sweep.recommended
    if run.plan.batches and run.plan.steady and run.gap < 0.05:
        off = f"{number(100 * run.gap, 2)}% of y's spread"
        if run.model.classes:
            off = f"{number(run.gap, 2)} in log-odds"
        return (
            f"Use {choice}. It ends about {off} from the best fit. No rate "
            f"arrives exactly, as is usual with batches at a constant rate. {run.advice}"
        )
    none = "No rate arrives reliably" if sweep.arrives else "No rate arrives"
    return f"{none} in {counted(run.steps, 'step')}. The best safe choice is {choice}. {run.advice}"


def race_blocks(sweeps: Sequence[Sweep]) -> list[Block]:
    if len(sweeps) == 1:
        return []
    uneven = differ_in_cost(sweeps)
    rows = [
        [
            sweep.name,
            "–" if sweep.all_diverge else number(sweep.rates[sweep.best], 3),
            _outcome(sweep.arrivals[sweep.best], sweep.typical_gaps[sweep.best]),
            *[_passes(sweep.passes[sweep.best])] * uneven,
            *_working(sweep),
            "–" if sweep.all_diverge else number(sweep.recommended.lr),
        ]
        for sweep in sweeps
    ]
    intro = f"A race, with {counted(len(sweeps[0].rates), 'rate')} tried for each, and each ranked at its own best"
    if uneven:
        intro += ". Their steps differ in cost, so the ranking is by passes over the data"
    names = ["optimizer", "best rate", "result", *["passes"] * uneven, "rates that arrive", "width", "use"]
    return [f"{intro}:", Grid(names, rows)]


def map_blocks(rate_map: RateMap) -> list[Block]:
    """A few values of the setting, the best among them."""
    key, best = rate_map.vary.label, rate_map.best
    places = {*np.linspace(0, len(rate_map.values) - 1, MAP_ROWS - 1).round().astype(int), *(best or ())[:1]}
    limits = {"held_out_loss": "held-out loss", "measured_limit": "measured limit", "limit": "in theory"}
    found = [rate_map.row(place) for place in sorted(places)]
    limits = {name: label for name, label in limits.items() if any(np.isfinite(row[name]) for row in found)}
    searches = rate_map.plans[0].schedule.searches
    rows = [
        [
            number(row["value"], 3) + " (best)" * bool(best and place == best[0]),
            "–" if row["verdict"] == "diverged" else number(row["lr"], 3),
            _outcome(row["arrived_at"], row["gap"]),
            *[_passes(row["passes"])] * searches,
            *(number(row[name], HELD_OUT_DIGITS if name == "held_out_loss" else 3) for name in limits),
        ]
        for place, row in zip(sorted(places), found, strict=True)
    ]
    intro = f"{rate_map.name} at {len(rate_map.values):,} values of {key}, with {len(rate_map.rates):,} rates for each:"
    blocks: list[Block] = [intro, Grid([key, "best rate", "result", *["passes"] * searches, *limits.values()], rows)]
    if rate_map.moves_minimum:
        blocks.append(f"Each {key} has its own minimum, so arriving sooner makes none better.{_ranking(rate_map)}")
    if best:
        blocks.append(f"For a safe rate at the best {key}, sweep again with {rate_map.option(best[0])}.")
    return blocks


def _passes(passes: float) -> str:
    return f"{ceil(passes):,}" if passes < np.inf else "–"


def _ranking(rate_map: RateMap) -> str:
    if rate_map.winners > 1:
        return f" Nor do the held-out rows, on which {rate_map.winners:,} of them tie for the least loss."
    if rate_map.winners:
        return " They are ranked by the held-out loss at that minimum, which flatters the winner a little."
    if rate_map.vary.key in KINDS:
        return f" To rank them, add --test-size, or give fit --{rate_map.vary.key} auto."
    return ""


def range_test_blocks(tests: Sequence[RangeTest]) -> list[Block]:
    if not tests:
        return []
    rows = [
        [
            test.sweep.name,
            *(number(rate, 3) for rate in (test.suggestion, test.tenth_of_lowest, test.took_off)),
            number(test.sweep.theory_limit or test.sweep.measured_limit, 3),
        ]
        for test in tests
    ]
    intro = (
        f"The range test is one run whose rate rises over {RAMP_STEPS} steps. Its usual suggestion is the rate at "
        "which the loss falls most steeply, or a tenth of that at its lowest point:"
    )
    return [intro, Grid(["range test", "steepest fall", "tenth of lowest", "takes off at", "true limit"], rows)]


def _theory(sweep: Sweep) -> str:
    curvature = sweep.curvature
    marks = {"always safe below": curvature.safe, "zig-zag above": curvature.zigzag}
    marks |= {"fastest at": curvature.fastest_to_print, "limit": curvature.limit}
    rates = ", ".join(f"{name} {number(rate, 5)}" for name, rate in marks.items() if rate)
    return f"{rates}; condition number {number(curvature.condition_number, 5)}"


def _limit(sweep: Sweep) -> str:
    measured, theory = sweep.measured_limit, sweep.theory_limit
    if sweep.plan.floor_limit and sweep.working:
        return f"runs arrive up to {number(sweep.working[1], 4)}; above the limit none can settle at the minimum"
    if measured is None:
        return "the limit lies below every rate tried" if sweep.all_diverge else "no limit among the rates tried"
    if theory is None:
        return f"runs grow above about {number(measured, 3)}; theory gives no limit here"
    off = abs(measured / theory - 1)
    agreement = "within 0.01% of theory" if off < 1e-4 else f"{number(100 * off, 2)}% from theory"
    short = ", as slow growth takes more steps to show" if measured > 1.02 * theory else ""
    return f"runs grow above {number(measured, 5)}, {agreement}{short}"


def _band_row(sweep: Sweep, band: Band) -> list[str]:
    inside = np.flatnonzero((sweep.rates >= band.low) & (sweep.rates <= band.high))
    best = inside[sweep.costs[inside].argmin()]
    name = band.verdict if band.share == 1 else f"{band.verdict} ({min(band.share, 0.99):.0%} of runs)"
    outcome = "" if band.verdict == "diverged" else _outcome(sweep.arrivals[best], sweep.typical_gaps[best])
    return [name, number(band.low, 4), number(band.high, 4), outcome]


def _outcome(arrival: float, gap: float) -> str:
    if np.isfinite(arrival):
        return counted(int(arrival), "step")
    return f"gap {number(gap, 2)}" if np.isfinite(gap) else "diverged"


def _working(sweep: Sweep) -> list[str]:
    """The rates that arrive, and the ratio of their ends. A + says that they go on past the rates tried."""
    if sweep.working is None:
        return ["none", "–"]
    low, high = sweep.working
    beyond = "+" if low == sweep.rates[0] or high == sweep.rates[-1] else ""
    return [f"{number(low, 2)} to {number(high, 2)}", f"×{number(high / low, 2)}{beyond}"]


def _prediction(sweep: Sweep) -> str:
    predicted = sweep.recommended.predicted_steps
    if not predicted or not np.isfinite(predicted):
        return ""
    return f" Theory says {'' if type(sweep.plan.optimizer) is GD else 'at most '}{predicted:,.0f}."


def _margin(sweep: Sweep) -> str:
    run, limit = sweep.recommended, sweep.theory_limit or sweep.measured_limit
    if not run.arrived_at:
        return ""
    text = f" The rate is {number(100 * run.lr / limit, 2)}% of the limit." if limit else ""
    if (fewest := sweep.arrivals[sweep.best]) < 0.95 * run.arrived_at:
        best = number(sweep.rates[sweep.best], 3)
        text += f" The best one tried, {best}, takes {counted(int(fewest), 'step')}, but leaves less margin."
    if sweep.working and sweep.working[1] < MARGIN * sweep.working[0] and sweep.plan.options.lr == ("good",):
        text += " Only a narrow range of rates arrives in these steps, so the margin is thin."
    return text
