"""Short tasks that check themselves. Each sets the scene, and says what the reader may change."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from gd_regression.lab.mistakes.words import Review
from gd_regression.lab.runs import Run
from gd_regression.optimizers import GD
from gd_regression.pictures.playground.state import Json, State, example
from gd_regression.support.display import number

Mark = tuple[bool, str]
"""Whether it is solved, and what to tell the reader."""
NEAR = 0.95
TWO_MISTAKES = """\
history = [(a, b)]
for step in range(steps):
    a = a - lr * 2 * np.sum(a + b * x - y)
    b = b - lr * 2 * np.sum((a + b * x - y) * x)
    history.append((a, b))
"""


@dataclass(frozen=True)
class Challenge:
    title: str
    task: str
    scene: State
    free: tuple[str, ...] = ()
    """The options that the reader may change."""
    judge: Callable[[Run], Mark] | None = None
    """None where the reader's loop is judged, and not the run."""

    def mark(self, state: State, review: Review | None = None) -> Mark | None:
        def fixed(each: State) -> object:
            return each.x, each.y, {key: value for key, value in each.options.items() if key not in self.free}

        if fixed(state) != fixed(self.scene):
            return False, "The points or a fixed option were changed. Begin the challenge again."
        if self.judge:
            return self.judge(state.run)
        return _is_mended(review) if review else None

    def to_dict(self) -> Json:
        return {"title": self.title, "task": self.task, "free": self.free, "scene": self.scene.to_dict()}


def _arrives(run: Run) -> Mark:
    if run.arrived_at is not None:
        return True, f"At the rate {number(run.lr)} it arrives at step {run.arrived_at}."
    if run.verdict == "diverged":
        return False, "It diverges: each step overshoots by more than the last."
    return (
        False,
        f"After {run.steps} steps the gap is {number(run.gap, 2)}. It must get to {number(run.plan.tolerance)}.",
    )


def _is_rescued(run: Run) -> Mark:
    solved, words = _arrives(run)
    plain = run.plan.optimizer == GD() and run.plan.steady
    thin = plain and run.verdict == "slow" and run.problem.valley.condition_number > 1e4
    return solved, words + " This valley is too long and thin for any rate. What would make it round?" * thin


def _is_near_limit(run: Run) -> Mark:
    limit = float(run.plan.stated_limit)
    if run.lr >= limit:
        return False, "That is past the limit: the gap grows."
    if run.lr < NEAR * limit:
        return False, "That is stable. Can you go higher?"
    return True, f"The limit is {number(limit, 4)}: 2 divided by the steepest curvature, {number(2 / limit, 4)}."


def _is_mended(review: Review) -> Mark:
    if review.finding != "correct":
        return False, "Not yet. Read what was found, change the loop, and run it again."
    if not review.proven:
        return False, "That is too little history to be sure. Make all the steps."
    return True, "Your loop gives a right loop's numbers."


def _scene(name: str, lr: float, steps: int) -> State:
    return replace(example(name), options={"lr": lr, "steps": steps, "scale": "none"})


CHALLENGES = {
    "arrive": Challenge(
        "Arrive within 50 steps",
        "Only the rate is yours. Too low and the run crawls; too high and it bounces from wall to wall.",
        replace(_scene("five-points", 0.02, 50), x=(-1.0, 0.0, 1.0, 2.0, 3.0)),
        ("lr",),
        _arrives,
    ),
    "limit": Challenge(
        "Find the limit",
        f"The slider's marks are hidden. Get within {1 - NEAR:.0%} of the highest rate that does not diverge.",
        _scene("ten-points", 0.002, 100),
        ("lr",),
        _is_near_limit,
    ),
    "rescue": Challenge(
        "Rescue this run",
        "House prices, in raw units, and a rate from a textbook. Make the run arrive within its 300 steps.",
        _scene("houses", 0.01, 300),
        ("lr", "optimizer", "schedule", "scale"),
        _is_rescued,
    ),
    "mend": Challenge(
        "Mend this loop",
        "The loop in the editor has two mistakes. Run it, read the hints, and mend it.",
        replace(_scene("five-points", 0.01, 100), code=TWO_MISTAKES),
    ),
}
