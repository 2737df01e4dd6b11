"""The built-in schedules as they are written on paper, with their settings filled in."""

from collections.abc import Callable
from typing import Any

from gd_regression import schedules, searches
from gd_regression.schedules import Schedule
from gd_regression.support.display import counted, number


def _between(low: float, share: str) -> str:
    """From `low` up to 1, as the share goes from 0 to 1."""
    return f"({number(low)} + {number(1 - low)}·{share})" if low else share


def _restarts(schedule: schedules.Restarts, length: int) -> str:
    period = schedule.period or (length + 3) // 4
    if schedule.growth == 1:
        return _between(schedule.end, f"(1 + cos(π·mod(k, {period})/{period}))/2")
    periods = (
        f"j of them fall in the present period, whose length T starts at {period} and grows {schedule.growth}-fold"
    )
    return f"{_between(schedule.end, '(1 + cos(π·j/T))/2')}; {periods}"


def _exponential(schedule: schedules.Exponential, length: int) -> str:
    decay = f"{schedule.gamma}^k" if schedule.gamma else f"0.01^(k/{length})"
    return f"max({decay}, {schedule.floor})" if schedule.floor else decay


def _cyclic(schedule: schedules.Cyclic, length: int) -> str:
    period = number(schedule.period or max(length / 4, 2), 12)
    return f"(1 − {number(1 - schedule.low)}·abs(2·mod(k, {period})/{period} − 1))"


def _one_cycle(schedule: schedules.OneCycle, length: int) -> str:
    peak, rest = number(schedule.rise * length - 1, 12), number((1 - schedule.rise) * length, 12)
    up = _between(schedule.low, f"(1 − cos(π·k/{peak}))/2")
    down = _between(schedule.end, f"(1 + cos(π·(k − {peak})/{rest}))/2")
    return f"({up} if k < {peak} else {down})"


def _plateau(schedule: schedules.Plateau, _: int) -> str:
    factor = f"max({schedule.factor}^c, {schedule.floor})" if schedule.floor else f"{schedule.factor}^c"
    wait = f"over {counted(schedule.patience, 'epoch')} without falling by the share {schedule.threshold}"
    return f"{factor}; c counts the times that the loss has gone {wait}"


FACTORS: dict[type, Callable[[Any, int], str]] = {
    schedules.Constant: lambda _, __: "1",
    searches.Exact: lambda _, __: "1",
    searches.Backtracking: lambda _, __: "1",
    schedules.Step: lambda own, length: f"{own.gamma}^floor(k/{own.every or (length + 3) // 4})",
    schedules.Exponential: _exponential,
    schedules.InverseTime: lambda own, _: f"(1 + {own.decay}·k)^(−{number(own.power)})",
    schedules.Linear: lambda own, length: f"(1 − {f'{number(1 - own.end)}·' if own.end else ''}k/{length})",
    schedules.Cosine: lambda own, length: _between(own.end, f"(1 + cos(π·k/{length}))/2"),
    schedules.Restarts: _restarts,
    schedules.Cyclic: _cyclic,
    schedules.OneCycle: _one_cycle,
    schedules.Plateau: _plateau,
    schedules.Silver: lambda _, __: "(1 + (1 + √2)^(v − 1)); v is how many times 2 divides k + 1",
}
"""Of a schedule and its length: what multiplies the rate and, after a semicolon, what any further letters mean."""


def schedule_text(schedule: Schedule, steps: int) -> str:
    """The rate of each update in a run of so many steps. A schedule that is not listed here is only named."""
    if type(schedule) not in FACTORS:
        return f"{schedule} sets the rate of each update"
    warmup, length = schedule.warmup, schedule.length or max(steps - schedule.warmup, 1)
    factor, _, letters = FACTORS[type(schedule)](schedule, length).partition("; ")
    meanings = ["lr is the rate given"]
    if "k" in factor or "j" in factor:
        since = " since the warmup" if warmup else ""
        cap = f", up to {length}" if warmup + length < steps else ""
        meanings.append(f"k is the number of earlier updates{since}{cap}")
    if letters:
        meanings.append(letters)
    climb = f"rate = lr·t/{warmup} in the warmup, for updates t = 1 to {warmup}; then " if warmup else ""
    return f"{climb}rate = {'lr' if factor == '1' else f'lr·{factor}'}, where {'; '.join(meanings)}"
