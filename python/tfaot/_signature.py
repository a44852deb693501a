"""One function of a model: its inputs and outputs by name, and the call."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy.typing as npt

from ._abi import SignatureInfo, Tensor, decode
from ._arrays import Array, TensorSpec, quote_names, spec_of, to_input, view_as_tensor
from ._error import Error
from ._positions import match_by_type
from ._session import Session

Feeds = Iterable[tuple[str, npt.ArrayLike]]


class Tensors:
    """The inputs or the outputs of a signature."""

    def __init__(self, role: str, specs: list[TensorSpec], positions: list[int]) -> None:
        self.role = role
        self.by_index = specs
        placed = sorted((position, n) for n, position in enumerate(positions) if position >= 0)
        self.positional = [specs[n] for _, n in placed]
        self.unordered = [specs[n] for n, position in enumerate(positions) if position < 0]
        self._indices = {spec.name: n for n, spec in enumerate(specs)}

    def in_order(self) -> tuple[TensorSpec, ...]:
        return (*self.positional, *self.unordered)

    def find(self, name: str) -> int:
        """As on the command line, a node's name stands for its first output."""
        for spelling in name, name.removesuffix(":0"), f"{name}:0":
            if spelling in self._indices:
                return self._indices[spelling]
        raise Error(f"the model has no {self.role} '{name}'; it has {quote_names(self.in_order())}")


class Signature:
    """A callable. The signatures of a model share its state."""

    def __init__(self, session: Session, index: int) -> None:
        def describe(role: str, count: int, describe_one: Any, position: Any) -> Tensors:
            tensors = [Tensor() for _ in range(count)]
            for n, tensor in enumerate(tensors):
                describe_one(index, n, tensor)
            positions = [position(index, n) if position else -1 for n in range(count)]
            return Tensors(role, [spec_of(tensor) for tensor in tensors], positions)

        api, info = session.library.api, SignatureInfo()
        api.describe_signature(index, info)
        self._session, self._index = session, index
        self._inputs = describe("input", info.input_count, api.describe_input, api.input_position)
        self._outputs = describe(
            "output", info.output_count, api.describe_output, api.output_position
        )
        self.name = decode(info.name)
        self.inputs = self._inputs.in_order()
        self.outputs = self._outputs.in_order()

    def __call__(self, /, *values: npt.ArrayLike | Mapping[str, Any], **named: Any) -> Any:
        """Takes the inputs in order, as keywords, or as one dict by name.

        Returns the output if there is just one, and otherwise a dict by name.
        """
        outputs = self._call([*self._name_values(values, named), *named.items()])
        if len(outputs) == 1:
            return outputs[0]
        return {spec.name: outputs[self._outputs.find(spec.name)] for spec in self.outputs}

    def __repr__(self) -> str:
        inputs, outputs = quote_names(self.inputs), quote_names(self.outputs)
        return f"<tfaot.Signature {self.name}: {inputs} -> {outputs}>"

    def _name_values(self, values: Sequence[Any], named: Iterable[str]) -> Feeds:
        if len(values) == 1 and isinstance(values[0], Mapping):
            return list(values[0].items())
        specs = self._inputs.positional
        if rest := values[len(specs) :]:
            taken = {self._inputs.by_index[self._inputs.find(name)] for name in named}
            free = [spec for spec in self._inputs.unordered if spec not in taken]
            if len(rest) > len(free):
                count = len(values) + len(taken)
                raise Error(f"{count} inputs were given; the model has {quote_names(self.inputs)}")
            specs = specs + match_by_type(rest, free)
        return [(spec.name, value) for spec, value in zip(specs, values, strict=False)]

    def _call(self, feeds: Feeds) -> list[Array]:
        specs = self._inputs.by_index
        arrays: dict[int, Array] = {}
        for name, value in feeds:
            index = self._inputs.find(name)
            if index in arrays:
                raise Error(f"input '{name}' is given twice")
            arrays[index] = to_input(value, specs[index])
        if missing := [spec for n, spec in enumerate(specs) if n not in arrays]:
            raise Error(f"no value is given for {quote_names(missing)}")
        tensors = [view_as_tensor(arrays[n], spec) for n, spec in enumerate(specs)]
        with self._session.use() as handle:
            return handle.run(self._index, tensors, len(self.outputs))
