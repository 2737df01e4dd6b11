"""What became of the runs of a trace, and what to do about it."""

from dataclasses import dataclass
from functools import cached_property

from gd_regression.data.model import Model
from gd_regression.lab.advice import Adviser
from gd_regression.lab.curvature import Curvature
from gd_regression.lab.plan import Plan
from gd_regression.lab.remedies import Remedies
from gd_regression.lab.trace import Trace
from gd_regression.lab.verdicts import Cause, causes
from gd_regression.support.arrays import Indices


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """Runs that were trained together are judged together. Nothing is worked out until someone asks."""

    curvature: Curvature
    trace: Trace

    @property
    def plan(self) -> Plan:
        return self.curvature.plan

    @cached_property
    def causes(self) -> Indices:
        return causes(self.plan, self.trace)

    @cached_property
    def models(self) -> list[Model]:
        """Where each run ended."""
        return self.trace.problem.models(self.trace.trained[-1])

    @cached_property
    def _remedies(self) -> Remedies:
        return Remedies(self.curvature)

    def advice(self, place: int) -> str:
        return Adviser(self.trace.only(slice(place, place + 1)), self._remedies).advice(Cause(self.causes[place]))
