"""The conventions of TensorFlow 1's Session.run."""

from collections.abc import Callable, Mapping
from typing import Any

from ._error import Error, ErrorCode
from ._signature import Signature

Names = tuple[str, ...]


class Fetcher:
    """It remembers what each combination of names stands for."""

    def __init__(self, signatures: list[Signature]) -> None:
        self._signatures = signatures
        self._plans: dict[tuple[Names, Names], tuple[Signature, frozenset[int]]] = {}

    def run(self, fetches: Any, feed_dict: Mapping[Any, Any]) -> Any:
        wanted: list[str] = []
        _map_names(wanted.append, fetches)
        if not wanted:
            return fetches
        fed = tuple(map(_name_of, feed_dict))
        key = tuple(wanted), fed
        if (plan := self._plans.get(key)) is None:
            chosen = _choose(self._signatures, *key)
            plan = self._plans[key] = chosen, frozenset(map(chosen._fetches.find, wanted))
        signature, indices = plan
        feeds = zip(fed, feed_dict.values(), strict=True)
        outputs = signature._run(signature._by_name(feeds, {}), indices)

        def result_of(name: str) -> Any:
            array = outputs.get(signature._fetches.find(name))
            # As in TensorFlow, [()] makes a scalar of an array without dimensions.
            return array if array is None or array.ndim else array[()]

        return _map_names(result_of, fetches)


def _name_of(tensor: Any) -> str:
    name = getattr(tensor, "name", tensor)
    if not isinstance(name, str):
        raise Error(f"{tensor!r} is neither a tensor nor a tensor's name", ErrorCode.MISUSE)
    return name


def _map_names(function: Callable[[str], Any], fetches: Any) -> Any:
    """Keeps the nesting."""
    if isinstance(fetches, str):
        return function(fetches)
    if isinstance(fetches, Mapping):
        return {key: _map_names(function, fetch) for key, fetch in fetches.items()}
    if isinstance(fetches, list | tuple):
        rebuild = getattr(fetches, "_make", type(fetches))
        return rebuild([_map_names(function, fetch) for fetch in fetches])
    return function(_name_of(fetches))


def _choose(signatures: list[Signature], wanted: Names, fed: Names) -> Signature:
    """Exactly one must fit, since a signature may change the state."""
    problems = {signature: _misfit(signature, wanted, fed) for signature in signatures}
    fitting = [signature for signature, problem in problems.items() if not problem]
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        names = ", ".join(f"'{signature.name}'" for signature in fitting)
        raise Error(
            f"the signatures {names} all fit; choose one with load(signature=...)", ErrorCode.MISUSE
        )
    if len(signatures) == 1:
        raise Error(problems[signatures[0]], ErrorCode.MISUSE)
    raise Error(
        "\n".join(f"in '{each.name}', {problem}" for each, problem in problems.items()),
        ErrorCode.MISUSE,
    )


def _misfit(signature: Signature, wanted: Names, fed: Names) -> str:
    try:
        fetches = {signature._fetches.find(name) for name in wanted}
        given = {signature._feeds.find(name) for name in fed}
    except Error as error:
        return str(error)
    missing = signature._missing(given, fetches)
    return f"input '{missing[0].name}' is not fed" if missing else ""
