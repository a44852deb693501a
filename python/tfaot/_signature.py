"""One function of a model: its inputs and outputs by name, and the call."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy.typing as npt

from ._abi import SignatureInfo, Tensor, decode
from ._arrays import Array, TensorSpec, spec_of, to_input, view_as_tensor
from ._error import Error
from ._session import Session

Feeds = Iterable[tuple[str, npt.ArrayLike]]


class Signature:
    """A callable. The signatures of a model share its state."""

    def __init__(self, session: Session, index: int) -> None:
        def describe(function: Any, position: int) -> TensorSpec:
            tensor = Tensor()
            function(index, position, tensor)
            return spec_of(tensor)

        api, info = session.library.api, SignatureInfo()
        api.describe_signature(index, info)
        self._session, self._index = session, index
        self.name = decode(info.name)
        self.inputs = tuple(describe(api.describe_input, n) for n in range(info.input_count))
        self.outputs = tuple(describe(api.describe_output, n) for n in range(info.output_count))

    def __call__(self, /, *values: npt.ArrayLike | Mapping[str, Any], **named: Any) -> Any:
        """Takes the inputs in order, as keywords, or as one dict by name.

        Returns the output if there is just one, and otherwise a dict by name.
        """
        outputs = self._call([*self._name_values(values), *named.items()])
        if len(outputs) == 1:
            return outputs[0]
        return {spec.name: output for spec, output in zip(self.outputs, outputs, strict=True)}

    def __repr__(self) -> str:
        return f"<tfaot.Signature {self.name}: {_quote(self.inputs)} -> {_quote(self.outputs)}>"

    def _name_values(self, values: Sequence[Any]) -> Feeds:
        if len(values) == 1 and isinstance(values[0], Mapping):
            return list(values[0].items())
        if len(values) > len(self.inputs):
            raise Error(f"{len(values)} inputs were given; the model has {_quote(self.inputs)}")
        return [(spec.name, value) for spec, value in zip(self.inputs, values, strict=False)]

    def _call(self, feeds: Feeds) -> list[Array]:
        arrays: dict[int, Array] = {}
        for name, value in feeds:
            position = find_tensor(self.inputs, name, "input")
            if position in arrays:
                raise Error(f"input '{name}' is given twice")
            arrays[position] = to_input(value, self.inputs[position])
        if missing := [spec for n, spec in enumerate(self.inputs) if n not in arrays]:
            raise Error(f"no value is given for {_quote(missing)}")
        tensors = [view_as_tensor(arrays[n], spec) for n, spec in enumerate(self.inputs)]
        with self._session.use() as handle:
            return handle.run(self._index, tensors, len(self.outputs))


def find_tensor(specs: Sequence[TensorSpec], name: str, role: str) -> int:
    """As on the command line, a node's name stands for its first output."""
    names = [spec.name for spec in specs]
    for spelling in name, name.removesuffix(":0"), f"{name}:0":
        if spelling in names:
            return names.index(spelling)
    raise Error(f"the model has no {role} '{name}'; it has {_quote(specs)}")


def _quote(specs: Iterable[TensorSpec]) -> str:
    return ", ".join(f"'{spec.name}'" for spec in specs) or "none"
