import pytest

import gd_regression as gd


@pytest.fixture(autouse=True)
def _own_registries(monkeypatch):
    """Parts defined inside a test are forgotten after it."""
    for family in (gd.Loss, gd.Optimizer, gd.Schedule):
        monkeypatch.setattr(family, "registry", dict(family._known()))


@pytest.fixture(scope="session")
def five():
    return gd.load("five-points")


@pytest.fixture(scope="session")
def ten():
    return gd.load("ten-points")


def pytest_generate_tests(metafunc):
    """A test that asks for `each_loss`, `each_optimizer`, `each_schedule` or `each_part` meets every built-in one."""
    families = {"each_loss": [gd.Loss], "each_optimizer": [gd.Optimizer], "each_schedule": [gd.Schedule]}
    families["each_part"] = [gd.Loss, gd.Optimizer, gd.Schedule]
    for argument, wanted in families.items():
        if argument in metafunc.fixturenames:
            parts = [part() for family in wanted for part in family.choices().values() if part.is_built_in()]
            parts = [part for part in parts if part != gd.Logistic()]  # it needs two classes: see tests/logistic
            metafunc.parametrize(argument, parts, ids=str)
