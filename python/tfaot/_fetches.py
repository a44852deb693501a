"""The conventions of TensorFlow 1's Session.run."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ._error import Error, ErrorCode
from ._signature import Signature


def run_fetches(signatures: Iterable[Signature], fetches: Any, feed_dict: Mapping[Any, Any]) -> Any:
    feeds = [(_name_of(tensor), value) for tensor, value in feed_dict.items()]
    wanted: list[str] = []
    _map_names(wanted.append, fetches)
    if not wanted:
        return fetches
    signature = _choose(list(signatures), wanted, [name for name, _ in feeds])
    outputs = signature._run(
        signature._by_name(feeds, {}), frozenset(map(signature._fetches.find, wanted))
    )
    # As in TensorFlow, [()] makes a scalar of an array without dimensions.
    results = {index: array[()] for index, array in outputs.items()}
    return _map_names(lambda name: results.get(signature._fetches.find(name)), fetches)


def _name_of(tensor: Any) -> str:
    name = getattr(tensor, "name", tensor)
    if not isinstance(name, str):
        raise Error(f"{tensor!r} is neither a tensor nor a tensor's name", ErrorCode.MISUSE)
    return name


def _map_names(function: Callable[[str], Any], fetches: Any) -> Any:
    """Keeps the nesting."""
    if isinstance(fetches, Mapping):
        return {key: _map_names(function, fetch) for key, fetch in fetches.items()}
    if isinstance(fetches, list | tuple):
        rebuild = getattr(fetches, "_make", type(fetches))
        return rebuild([_map_names(function, fetch) for fetch in fetches])
    return function(_name_of(fetches))


def _choose(signatures: list[Signature], wanted: list[str], fed: list[str]) -> Signature:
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


def _misfit(signature: Signature, wanted: list[str], fed: list[str]) -> str:
    try:
        fetches = {signature._fetches.find(name) for name in wanted}
        given = {signature._feeds.find(name) for name in fed}
    except Error as error:
        return str(error)
    missing = signature._missing(given, fetches)
    return f"input '{missing[0].name}' is not fed" if missing else ""
