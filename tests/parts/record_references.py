"""Record what PyTorch and optax do, so that the tests need neither.

    pip install -e '.[peers]' && python tests/parts/record_references.py

Each case is named by the options that should reproduce it. Nothing here imports gd_regression.
"""

import json
from functools import partial
from pathlib import Path

import jax
import optax
import torch
from torch import nn, optim
from torch.optim import lr_scheduler as lrs

STEPS = 100
# Each step builds on all before it, so the first ten and every fifth are enough to keep.
KEPT = [*range(1, 10), *range(10, STEPS + 1, 5)]
X = [[0.5, -1.2], [1.5, 0.3], [-0.7, 0.8], [2.1, -0.4], [0.2, 1.9], [-1.4, -0.6], [0.9, 1.1]]
Y = [3.1, 2.4, -1.3, 5.2, -2.0, 0.4, 0.7]
START = [0.3, -0.8, 0.5]
RATE = 0.1

OPTIMIZERS = {
    "gd": optim.SGD,
    "momentum": partial(optim.SGD, momentum=0.9),
    "momentum:beta=0.5": partial(optim.SGD, momentum=0.5),
    "nesterov": partial(optim.SGD, momentum=0.9, nesterov=True),
    "nesterov:beta=0.6": partial(optim.SGD, momentum=0.6, nesterov=True),
    "adagrad": optim.Adagrad,
    "adagrad:eps=0.1": partial(optim.Adagrad, eps=0.1),
    "rmsprop": optim.RMSprop,
    "rmsprop:alpha=0.9,eps=0.3": partial(optim.RMSprop, alpha=0.9, eps=0.3),
    "adadelta": optim.Adadelta,
    "adadelta:rho=0.7,eps=0.01": partial(optim.Adadelta, rho=0.7, eps=0.01),
    "adam": optim.Adam,
    "adam:beta1=0.7,beta2=0.95,eps=0.01": partial(optim.Adam, betas=(0.7, 0.95), eps=0.01),
    "adamw": optim.AdamW,
    "adamw:beta1=0.7,beta2=0.95,eps=0.01,weight_decay=0.2": partial(
        optim.AdamW, betas=(0.7, 0.95), eps=0.01, weight_decay=0.2
    ),
    "amsgrad": partial(optim.Adam, amsgrad=True),
    "amsgrad:beta1=0.7,beta2=0.8,eps=0.01": partial(optim.Adam, amsgrad=True, betas=(0.7, 0.8), eps=0.01),
    "adamax": optim.Adamax,
    "adamax:beta1=0.7,beta2=0.95,eps=0.01": partial(optim.Adamax, betas=(0.7, 0.95), eps=0.01),
    "nadam": optim.NAdam,
    "nadam:beta1=0.7,beta2=0.95,eps=0.01,momentum_decay=0.1": partial(
        optim.NAdam, betas=(0.7, 0.95), eps=0.01, momentum_decay=0.1
    ),
    "radam": optim.RAdam,
    "radam:beta1=0.7,beta2=0.9,eps=0.01": partial(optim.RAdam, betas=(0.7, 0.9), eps=0.01),
    "radam:beta2=0.5": partial(optim.RAdam, betas=(0.9, 0.5)),
}
LIONS = {
    "lion": partial(optax.lion, weight_decay=0.0),
    "lion:weight_decay=0.001": optax.lion,
    "lion:beta1=0.7,beta2=0.9,weight_decay=0.2": partial(optax.lion, b1=0.7, b2=0.9, weight_decay=0.2),
}
LOSSES = {
    "half-mse": nn.HuberLoss(delta=1e9),
    "sse": nn.MSELoss(reduction="sum"),
    "mae": nn.L1Loss(),
    "huber": nn.HuberLoss(),
    "huber:delta=0.3": nn.HuberLoss(delta=0.3),
    "log-cosh": lambda prediction, y: torch.log(torch.cosh(prediction - y)).mean(),
    "quantile:q=0.8": lambda prediction, y: torch.maximum(0.8 * (y - prediction), 0.2 * (prediction - y)).mean(),
}


def warmed(updates, schedule):
    def make(optimizer):
        ramp = lrs.LinearLR(optimizer, start_factor=1 / updates, total_iters=updates - 1)
        return lrs.SequentialLR(optimizer, [ramp, schedule(optimizer)], milestones=[updates])

    return make


cyclic = partial(lrs.CyclicLR, max_lr=RATE, cycle_momentum=False)
one_cycle = partial(lrs.OneCycleLR, max_lr=RATE, total_steps=STEPS, cycle_momentum=False)
plateau = partial(lrs.ReduceLROnPlateau, eps=0)
SCHEDULES = {
    "constant": partial(lrs.ConstantLR, factor=1.0),
    "constant:warmup=10": partial(lrs.LinearLR, start_factor=0.1, total_iters=9),
    "step": partial(lrs.StepLR, step_size=25),
    "step:every=7,gamma=0.8": partial(lrs.StepLR, step_size=7, gamma=0.8),
    "step:warmup=20": warmed(20, partial(lrs.StepLR, step_size=20)),
    "exponential": partial(lrs.ExponentialLR, gamma=0.01 ** (1 / STEPS)),
    "exponential:gamma=0.9": partial(lrs.ExponentialLR, gamma=0.9),
    "exponential:gamma=0.9,warmup=5": warmed(5, partial(lrs.ExponentialLR, gamma=0.9)),
    "inverse-time": partial(lrs.LambdaLR, lr_lambda=lambda step: 1 / (1 + 0.01 * step)),
    "inverse-time:decay=0.5,power=0.6": partial(lrs.LambdaLR, lr_lambda=lambda step: (1 + 0.5 * step) ** -0.6),
    "linear": partial(lrs.LinearLR, start_factor=1.0, end_factor=0.0, total_iters=STEPS),
    "linear:end=0.2,length=60": partial(lrs.LinearLR, start_factor=1.0, end_factor=0.2, total_iters=60),
    "cosine": partial(lrs.CosineAnnealingLR, T_max=STEPS),
    "cosine:end=0.2,length=150": partial(lrs.CosineAnnealingLR, T_max=150, eta_min=0.2 * RATE),
    "cosine:warmup=10": warmed(10, partial(lrs.CosineAnnealingLR, T_max=90)),
    "restarts": partial(lrs.CosineAnnealingWarmRestarts, T_0=25),
    "restarts:period=6,growth=2,end=0.1": partial(lrs.CosineAnnealingWarmRestarts, T_0=6, T_mult=2, eta_min=0.1 * RATE),
    "cyclic": partial(cyclic, base_lr=0.1 * RATE, step_size_up=12.5),
    "cyclic:period=14,low=0.3": partial(cyclic, base_lr=0.3 * RATE, step_size_up=7),
    "one-cycle": one_cycle,
    "one-cycle:rise=0.45,low=0.1,end=0.002": partial(one_cycle, pct_start=0.45, div_factor=10, final_div_factor=50),
    "plateau": plateau,
    "plateau:factor=0.5,patience=2,threshold=0.05,floor=0.01": partial(
        plateau, factor=0.5, patience=2, threshold=0.05, min_lr=0.01 * RATE
    ),
    "plateau:factor=0.9,patience=0": partial(plateau, factor=0.9, patience=0),
}


def with_torch(lr, make_optimizer=optim.SGD, make_schedule=None, loss=nn.functional.mse_loss, ridge=0.0):
    x, y, params = torch.tensor(X), torch.tensor(Y), torch.tensor(START, requires_grad=True)

    def objective():
        return loss(params[0] + x @ params[1:], y) + ridge * params[1:].square().sum()

    optimizer = make_optimizer([params], lr=lr)
    schedule = make_schedule(optimizer) if make_schedule else None
    path, rates = [], []
    for _ in range(STEPS):
        optimizer.zero_grad()
        objective().backward()
        rates.append(optimizer.param_groups[0]["lr"])
        optimizer.step()
        path.append(params.tolist())
        if isinstance(schedule, lrs.ReduceLROnPlateau):
            schedule.step(objective().item())
        elif schedule:
            schedule.step()
    return {"path": path, "loss": objective().item()} | ({"rates": rates} if schedule else {})


def with_optax(lr, make_optimizer):
    x, y, params = (jax.numpy.array(values) for values in (X, Y, START))
    optimizer, path = make_optimizer(lr), []
    state = optimizer.init(params)

    def objective(params):
        return ((params[0] + x @ params[1:] - y) ** 2).mean()

    gradient = jax.jit(jax.grad(objective))
    for _ in range(STEPS):
        updates, state = optimizer.update(gradient(params), state, params)
        params = optax.apply_updates(params, updates)
        path.append(params.tolist())
    return {"path": path, "loss": float(objective(params))}


def cases():
    for spec, make in OPTIMIZERS.items():
        lr = 0.03 if ":" in spec else RATE
        yield {"lr": lr, "optimizer": spec}, with_torch(lr, make)
    for spec, make in LIONS.items():
        yield {"lr": 0.03, "optimizer": spec}, with_optax(0.03, make)
    for spec, make in SCHEDULES.items():
        yield {"lr": RATE, "schedule": spec}, with_torch(RATE, make_schedule=make)
    for spec, loss in LOSSES.items():
        yield {"lr": 0.03, "loss": spec}, with_torch(0.03, loss=loss)
    yield {"lr": RATE, "ridge": 0.4}, with_torch(RATE, ridge=0.4)
    yield (
        {"lr": RATE, "optimizer": "adamw", "schedule": "one-cycle", "loss": "huber", "ridge": 0.05},
        with_torch(RATE, optim.AdamW, one_cycle, nn.HuberLoss(), 0.05),
    )


def main():
    torch.set_default_dtype(torch.float64)
    jax.config.update("jax_enable_x64", True)
    head = {"torch": torch.__version__, "optax": optax.__version__, "x": X, "y": Y, "start": START, "kept": KEPT}
    lines = [head]
    for options, record in cases():
        record["path"] = [record["path"][step - 1] for step in KEPT]
        lines.append({"options": options} | record)
    text = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
    Path(__file__).with_name("references.jsonl").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
