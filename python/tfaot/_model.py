"""A loaded model."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy.typing as npt

from ._abi import decode
from ._arrays import TensorSpec
from ._error import Error, ErrorCode
from ._fetches import Fetcher
from ._handle import Handle
from ._library import load_library
from ._session import Session
from ._signature import Signature


class Model:
    """What `load` returns. Threads may share it, and a pickle carries its library and its state."""

    def __init__(self, session: Session, signature: str | None) -> None:
        api, info = session.library.api, session.library.info
        signatures = [Signature(session, index) for index in range(info.signature_count)]
        self._session = session
        self.name = decode(info.name)
        self.targets = tuple(decode(api.target(index)) for index in range(info.target_count))
        self.signatures: Mapping[str, Signature] = {each.name: each for each in signatures}
        if signature is not None and signature not in self.signatures:
            raise Error(
                f"the model has no signature '{signature}'; it has {[*self.signatures]}",
                ErrorCode.MISUSE,
            )
        self._candidates = signatures if signature is None else [self.signatures[signature]]
        self._fetcher = Fetcher(self._candidates)

    @property
    def inputs(self) -> tuple[TensorSpec, ...]:
        return self._default().inputs

    @property
    def outputs(self) -> tuple[TensorSpec, ...]:
        return self._default().outputs

    @property
    def operations(self) -> tuple[str, ...]:
        """What was compiled as an output and yields no tensor, such as a training op."""
        return self._default().operations

    @property
    def device(self) -> str:
        """Where it runs now. Under "auto" it moves on from a GPU that fails."""
        return self._session.use(Handle.device)

    def __call__(self, /, *values: npt.ArrayLike | Mapping[str, Any], **named: Any) -> Any:
        """Takes the inputs in order, as keywords, or as one dict by name.

        Returns the output if there is just one, and otherwise a dict by name.
        """
        return self._default()._call_all(values, named)

    def run(self, fetches: Any, feed_dict: Mapping[Any, Any] | None = None) -> Any:
        """As TensorFlow 1's Session.run, for the inputs and outputs that were compiled.

        `fetches` is a tensor's name, or lists, tuples and dicts of names, and the result is nested
        alike. An operation, such as a training op, gives None. Only what the fetches need runs, and
        only that must be fed.
        """
        return self._fetcher.run(fetches, feed_dict or {})

    def reset(self) -> None:
        """Goes back to the state that was compiled."""
        self._session.use(Handle.reset)

    def save_state(self, path: str | PathLike[str]) -> None:
        """Writes the file that `load_state`, and an executable's --load-state, read."""
        self._session.use(Handle.save_state, Path(path))

    def load_state(self, path: str | PathLike[str]) -> None:
        self._session.use(Handle.load_state, Path(path))

    def close(self) -> None:
        """Frees the threads and the device now, rather than with the last reference."""
        self._session.close()

    def __enter__(self) -> "Model":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<tfaot.Model {self.name} for {', '.join(self.targets)}>"

    def _default(self) -> Signature:
        if len(self._candidates) == 1:
            return self._candidates[0]
        if "serving_default" in self.signatures:
            return self.signatures["serving_default"]
        raise Error(
            f"choose among {[*self.signatures]} with signatures[...] or load(signature=...)",
            ErrorCode.MISUSE,
        )


def load(
    path: str | PathLike[str],
    *,
    device: str | None = None,
    threads: int | None = None,
    signature: str | None = None,
    seed: int | None = None,
) -> Model:
    """Loads a library that was compiled with --emit=shared, as the file is now.

    `device` and `threads` are the executable's --device and --threads. `signature` is the one that
    calling the model runs, by default its only one or serving_default. `seed` makes the random ops
    repeatable that have no seed of their own.
    """
    if threads is not None and threads < 1:
        raise Error(f"threads must be at least 1, not {threads}", ErrorCode.MISUSE)
    if seed is not None and not 0 <= seed < 2**64:
        raise Error(f"seed must be from 0 to 2**64 - 1, not {seed}", ErrorCode.MISUSE)
    try:
        library = load_library(Path(path).read_bytes())
    except Error as error:
        raise Error(f"cannot load '{path}': {error}") from None
    session = Session(library, device, threads, seed=seed)
    model = Model(session, signature)
    # A device that cannot be used is refused now, rather than at the first call.
    session.use(Handle.device)
    return model
