"""Options that make no sense together, refused by name."""

import numpy as np

from gd_regression.active_set import ActiveSet
from gd_regression.lab.options import Options
from gd_regression.losses import Loss
from gd_regression.schedules import Constant
from gd_regression.second_order import Conjugate, Newton
from gd_regression.support.errors import InputError
from gd_regression.vertex import Vertex, is_straight

TRIAL_ERRORS = np.outer([-1.0, 1.0], np.logspace(-100, 100, 201)).ravel()


def bends(loss: Loss) -> bool:
    """Whether it gives Newton's method a second derivative to use."""
    with np.errstate(all="ignore"):
        return bool(np.any(loss.bend(TRIAL_ERRORS) > 0))


def has_corner(loss: Loss) -> bool:
    """Whether its slope jumps at an error of zero, and is level on either side."""
    with np.errstate(all="ignore"):
        near, nearer = (np.ptp(loss.slope(np.array([-size, size]))) for size in (1e-100, 1e-200))
    return bool(nearer > near / 2)


def clash(options: Options) -> str | None:
    """Why these options cannot be trained, if they cannot."""
    optimizer, schedule, loss = options.optimizer, options.schedule, options.loss
    curved = optimizer.preconditions or isinstance(optimizer, Conjugate)
    method = f"--optimizer {optimizer.name}" if curved else f"--schedule {schedule.name}"
    if isinstance(optimizer, Vertex):
        plain = (options.lr, options.steps, options.batch_size, schedule) == ((1.0,), 1, None, Constant())
        use = "steps to the bottom of mae or quantile loss. It takes --lr 1 --steps 1, and no schedule or batches."
        return None if plain and is_straight(loss) else f"{method} {use}"
    if isinstance(optimizer, ActiveSet):
        plain = (options.lr, options.batch_size, schedule) == ((1.0,), None, Constant())
        use = "is for a smooth loss with --lasso. It takes --lr 1, and no schedule or batches."
        return None if plain and options.lasso and bends(loss) else f"{method} {use}"
    if options.lasso and (curved or schedule.searches):
        return f"{method} cannot be used with --lasso, whose corner at zero has no slope to follow. Use --ridge, or gd."
    if isinstance(optimizer, Newton | Conjugate) or schedule.searches:
        if has_corner(loss):
            trouble = "has no curvature to use" if isinstance(optimizer, Newton) else "jams a search at the first one"
            return (
                f"{method} cannot be used with --loss {loss.name}, which is straight between corners and so {trouble}. "
                "Use --loss huber, or plain descent with --schedule exponential."
            )
        if isinstance(optimizer, Newton) and not bends(loss):
            return f"{method} needs the second derivative of --loss {loss.name}. Give that loss a method called bend."
    return None


def refuse_clash(options: Options) -> None:
    if reason := clash(options):
        raise InputError(reason)
