"""The one error for bad input, and help in wording it."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy."""


def listing(items: Iterable[object], most: int = 12) -> str:
    """Join items with commas, cutting a long list short."""
    words = [str(item) for item in items]
    if len(words) <= most + 1:  # "and 1 more" would save no room
        return ", ".join(words)
    return f"{', '.join(words[:most])} and {len(words) - most:,} more"


def suggestion(typed: str, valid: Iterable[str], most: int = 20) -> str:
    """Offer the valid spelling nearest to `typed`, then the choices."""
    spellings = {name.casefold(): name for name in valid}
    close = get_close_matches(typed.casefold(), spellings)
    # Swapped letters are the commonest slip, and the one that difflib sees worst.
    nearest = [name for name in spellings if sorted(name) == sorted(typed.casefold())] + close
    guess = f"Did you mean {spellings[nearest[0]]!r}? " if nearest else ""
    if "," in typed and all(piece.strip() in spellings for piece in typed.casefold().split(",")):
        guess = "Give one name at a time; an option that takes several is repeated. "
    return f"{guess}Choose from: {listing(spellings.values(), most)}."


def refuse_above(limit: int, asked: float, what: str, remedy: str) -> None:
    """Refuse work past a stated limit, giving both sizes."""
    if asked > limit:
        raise InputError(f"{asked:,.0f} {what} is over the limit of {limit:,}. {remedy}")
