"""A finding as a teacher would put it: what the loop does, where that first shows, and only then the cure."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from gd_regression.data.equation import fit_text
from gd_regression.lab.advice.remedies import Remedy
from gd_regression.lab.mistakes.drawn_rows import Drawn
from gd_regression.lab.mistakes.finding import FEW, Departure, Finding
from gd_regression.lab.mistakes.habits import Habit
from gd_regression.lab.mistakes.match import Match
from gd_regression.lab.runs import Run, Runs
from gd_regression.optimizers import GD
from gd_regression.support.display import Block, Facts, Grid, Heading, Shown, counted, exact, number
from gd_regression.support.errors import listing
from gd_regression.support.spelling import as_word

MOST_PARAMETERS = 12
Lines = Iterator[tuple[str, str]]


@dataclass(frozen=True, eq=False, repr=False)
class Review(Shown):
    found: Finding
    hint: bool = False
    """Stop before the cure."""

    @property
    def finding(self) -> str:
        """`correct`, `unknown`, a mistake's name, or two joined by a plus."""
        return self.found.name

    @property
    def loss(self) -> str:
        return str(self.found.match.loop.problem.loss)

    @property
    def lr(self) -> float:
        return self.found.match.lr

    @property
    def departs_at(self) -> int | None:
        return self.found.departure.update if self.found.departure else None

    @property
    def runs(self) -> Runs:
        return self.found.runs

    @property
    def notes(self) -> tuple[str, ...]:
        match = self.found.match
        notes = match.reading.columns.printout.notes
        if "start" in self.found.stated and match.reading.start is None and self.found.explanations:
            notes += ("The history does not follow from --start, so its own rows were taken for where it began.",)
        return notes

    @property
    def proven(self) -> bool:
        """Whether the rows show an update, and rule out every other finding that was tried."""
        match = self.found.match
        updated = bool(match.updates[len(match.values) - 1] > 0) and not self._at_rest
        return len(self.found.explanations) == 1 and updated

    @property
    def _at_rest(self) -> bool:
        """Whether the rows show only where the loop ended, and so nothing of its route."""
        return self.found.match.reading.columns.flat and self.found.match.reading.start is None

    @property
    def _judged(self) -> Run | None:
        return self.found.right if self.finding == "correct" and not self._at_rest else None

    @property
    def remedy(self) -> Remedy | None:
        """For a right loop that does not arrive, as `run.remedy`."""
        return self._judged.remedy if self._judged else None

    @property
    def sentence(self) -> str:
        if self.finding == "unknown":
            return "Your numbers are not those of the right loops that were tried, nor of any known mistake."
        if self.finding == "correct":
            claim = "Your loop is right." if self.proven else "Nothing in these rows is wrong."
            return f"{claim} {_doing(self.found.match)}"
        return _doing(self.found.match)

    @property
    def cure(self) -> str | None:
        return None if self.hint else " ".join(each.cure for each in self.found.match.loop.mistakes) or None

    def to_dict(self) -> dict[str, Any]:
        match, departure, loop = self.found.match, self.found.departure, self.found.match.loop
        right = self._judged
        return {
            "finding": self.finding,
            "loss": self.loss,
            "lr": self.lr,
            "departs_at": self.departs_at,
            "sentence": self.sentence,
            "mistakes": [each.name for each in loop.mistakes],
            "also_fits": self.found.names[1:],
            "hint": " ".join(each.hint for each in loop.mistakes) or None,
            "cure": self.cure,
            "verdict": right and right.verdict,
            "advice": right and right.advice,
            "remedy": self.remedy and self.remedy.to_dict(),
            "optimizer": str(loop.optimizer),
            "batch_size": loop.batches and loop.batches.size,
            "parameters": self._parameters,
            "columns": [place + 1 for place in match.reading.columns.places],
            "start": match.start.tolist(),
            "off": self._off(departure) if departure else [],
            "theirs": departure and [float(value) if np.isfinite(value) else None for value in departure.theirs],
            "right": departure and [float(value) if np.isfinite(value) else None for value in departure.right],
        }

    @np.errstate(all="ignore")
    def blocks(self) -> list[Block]:
        found = self.found
        blocks: list[Block] = [Heading(f"Finding: {self.finding}"), self.sentence, Facts(list(self._facts()))]
        if found.worked:
            blocks += [
                "A right loop goes like this. Here a is the intercept, b a slope, and r = prediction − y.",
                *found.worked.working(),
            ]
        if found.departure:
            blocks += self._side_by_side(found.departure)
        return [*blocks, Facts([*self._ending(), *self._rivals()])]

    @property
    def _parameters(self) -> list[str]:
        data = self.found.search.data
        return ["intercept"] * data.recipe.intercept + (["slope"] if len(data.features) == 1 else list(data.features))

    def _off(self, departure: Departure) -> list[str]:
        return [name for name, off in zip(self._parameters, departure.off, strict=True) if off]

    def _facts(self) -> Lines:
        found, match = self.found, self.found.match
        columns, loop = match.reading.columns, match.loop
        if found.call:
            yield "Function", str(found.call)
        else:
            names = columns.printout.names
            labels = [
                names[at] if names[at] and names.count(names[at]) == 1 else f"column {at + 1}" for at in columns.places
            ]
            roles = [
                label if label == name else f"{label} as the {name}"
                for label, name in zip(labels, self._parameters, strict=True)
            ]
            span = f"updates {found.mended.updates[0]:,} to {found.mended.updates[-1]:,}"
            apart = f", taken to be {match.reading.stride} apart" if match.reading.stride > 1 else ""
            yield "History", f"{counted(len(match.updates), 'row')}, {span}{apart}; {listing(roles, 6)}"
        yield (
            "Start",
            listing((f"{name} {number(p)}" for name, p in zip(self._parameters, match.start, strict=True)), 6),
        )
        yield "Loss", f"{loop.problem.loss} = {loop.problem.formula}"
        if found.search.lr is not None or not found.explanations or columns.flat or match.reading.stride > 1:
            yield "Rate", number(self.lr) + ", a guess: give --lr" * (found.search.lr is None)
            return
        proportional = "loss" not in found.stated and loop.optimizer.limit(1.0) is not None and not loop.batches
        others = (
            f". That is {number(2 * self.lr)} under half-mse; a loop that forgot to divide by n would look the same at "
            f"{number(self.lr / len(found.search.data))}, so give --lr to rule that out"
        )
        yield "Rate", f"{number(self.lr)}, found from the rows" + others * proportional

    def _side_by_side(self, departure: Departure) -> list[Block]:
        rows = []
        for name, theirs, right, off in zip(
            self._parameters, departure.theirs, departure.right, departure.off, strict=True
        ):
            digits = next((n for n in range(6, 17) if number(theirs, n) != number(right, n)), 6) if off else 6
            rows.append([name, number(theirs, digits), number(right, digits), "differs" if off else "agrees"])
        rows = (
            sorted(rows, key=lambda row: row[-1] == "agrees")[:MOST_PARAMETERS] if len(rows) > MOST_PARAMETERS else rows
        )
        wrong = self._off(departure)
        unseen = f" The history skips from update {departure.after:,} to it." * (departure.update - departure.after > 1)
        return [
            Grid([f"after update {departure.update:,}", "yours", "right", ""], rows),
            f"Update {departure.update:,} is the first {'seen to differ' if unseen else 'that differs'}, "
            f"in the {' and the '.join(wrong) if len(wrong) == 2 else listing(wrong, 6)}." + unseen,
        ]

    def _ending(self) -> Lines:
        found = self.found
        if self.finding == "correct":
            if self._judged:
                yield "Verdict", f"{found.right.verdict}. {found.right.advice}"
            yield "Ends at", fit_text(found.right.model)
            yield "Exact fit", fit_text(found.right.problem.minimum)
        elif found.departure and self.finding == "unknown":
            yield from self._clues(found.departure)
        for mistake in found.match.loop.mistakes:
            if self.hint:
                yield "Hint", mistake.hint
                continue
            advice, colon, code = mistake.cure.partition(": ")
            yield "Change", advice + colon.strip()
            if code:
                yield "", code
        if found.match.loop.mistakes and not self.hint and found.right.verdict != "converged":
            yield "Then", f"Once mended, its verdict is {found.right.verdict}. {found.right.advice}"

    def _clues(self, departure: Departure) -> Lines:
        match = self.found.match
        if match.reading.columns.flat:
            yield "Clue", "The rows never change. Give --lr, and print the start and the first updates in full."
            return
        if other := self.found.search.at_another_rate():
            times = f"{number(other.lr / self.lr, 4)} times the {exact(self.lr)} that you gave"
            yield (
                "Clue",
                f"They are a right loop's at the rate {number(other.lr)}, {times}. Check --lr, then your factors.",
            )
            return
        (before,) = match.path(np.array([departure.after]))
        ratios = (departure.theirs - before) / (departure.right - before)
        for name, ratio, off in list(zip(self._parameters, ratios, departure.off, strict=True))[:MOST_PARAMETERS]:
            if off and np.isfinite(ratio):
                yield "Clue", f"The {name} moved {number(ratio, 4)} times as far as it should."
        yield (
            "Next",
            "Print your predictions, errors and gradient for the update worked above, and compare. A right loop "
            "also differs if it has other data, shuffles, skips updates without numbering its rows, or needs "
            "--optimizer, --schedule, --loss or --ridge.",
        )

    def _rivals(self) -> Lines:
        rivals = self.found.explanations[1:]
        if self.finding == "correct" and rivals:
            yield (
                "Unproven",
                f"These rows cannot tell it from a loop with the mistake {listing(self.found.names[1:], 4)}.",
            )
        elif self.finding == "correct" and not self.proven:
            seen = "The rows never change" if self._at_rest else "Only the start is finite, and many a loop overflows"
            yield "Unproven", f"{seen}. Print the start and the first updates."
        elif rivals:
            yield from (("Or", f"{each.loop.finding} gives the same rows. {_doing(each)}") for each in rivals[:3])
        if rivals and self.found.parting:
            start, other_data = self.found.parting
            change = "Add 1 to every x, leave out the last row, start" if other_data else "Start"
            order = listing(self._parameters, 6)
            yield (
                "To tell",
                f"{change} from {as_word(tuple(start.tolist()))} ({order}), and print {FEW} updates in full.",
            )


def _doing(match: Match) -> str:
    """What the loop does, in a sentence."""
    loop = match.loop
    if loop.mistakes:
        return f"Your loop {'. It also '.join(mistake.does for mistake in loop.mistakes)}."
    method = "gradient descent" if type(loop.optimizer) is GD else str(loop.optimizer)
    if loop.batches:
        rows = "one row at a time" if loop.batches.size == 1 else f"batches of {loop.batches.size:,} rows"
        method += f" on {rows}, {'shuffled' if loop.batches.shuffle else 'in order'}"
    ways = [change.does for change in loop.changes if isinstance(change, Habit)]
    if loop.share != 1:
        ways.append("keeps its velocity as an average, beta·v + (1 − beta)·g")
    if loop.problem.scale != "none":
        ways.append(f"trains with --scale {loop.problem.scale}")
    if isinstance(loop.batches, Drawn):
        ways.append("draws its own rows, so the verdict is that of a run with other draws")
    digits = "to the digits given" if match.exact else "to within the last digit, or the precision of 32-bit numbers"
    return f"It follows {method}, {digits}." + "".join(f" It {way}." for way in ways)
