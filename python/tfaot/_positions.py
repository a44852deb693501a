"""Finds the inputs for positional arguments where the model has no order for them."""

from collections.abc import Callable, Sequence

import numpy.typing as npt

from ._arrays import TensorSpec, has_shape, has_type, is_convertible, quote_names
from ._error import Error, ErrorCode


def match_by_type(values: Sequence[npt.ArrayLike], specs: Sequence[TensorSpec]) -> list[TensorSpec]:
    """An input for each value, if types and shapes allow just one assignment.

    Conversions count only if the types as given allow none.
    """

    def candidates(fits: Callable[[npt.ArrayLike, TensorSpec], bool]) -> list[set[TensorSpec]]:
        return [{spec for spec in specs if has_shape(x, spec) and fits(x, spec)} for x in values]

    if len(specs) == 1:
        return list(specs)
    if len(values) == len(specs):
        for fits in has_type, is_convertible:
            if matched := _only_matching(candidates(fits)):
                return matched
    raise Error(
        f"the inputs {quote_names(specs)} have no known order, and types and shapes do not say "
        f"which argument is which; pass them by name, as in model({{'{specs[0].name}': ...}})",
        ErrorCode.MISUSE,
    )


def _only_matching(candidates: list[set[TensorSpec]]) -> list[TensorSpec] | None:
    """If there is just one perfect matching, some value always has a single candidate left."""
    matched: dict[int, TensorSpec] = {}
    while forced := [place for place, own in enumerate(candidates) if len(own) == 1]:
        spec = matched[forced[0]] = candidates[forced[0]].pop()
        for own in candidates:
            own.discard(spec)
    return [matched[n] for n in sorted(matched)] if len(matched) == len(candidates) else None
