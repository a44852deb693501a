"""One function of a model: its inputs and outputs by name, and the call."""

import ctypes
import itertools
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy.typing as npt

from ._abi import OK, Quantization, SignatureInfo, Tensor, decode
from ._arrays import Array, TensorSpec, quote_names, spec_of, to_input, view_as_tensor
from ._error import Error, ErrorCode
from ._positions import match_by_type
from ._session import Session

Feeds = Iterable[tuple[str, npt.ArrayLike]]


class Tensors:
    """The inputs or the outputs of a signature."""

    def __init__(self, specs: list[TensorSpec], positions: list[int]) -> None:
        self.by_index = specs
        placed = sorted((position, n) for n, position in enumerate(positions) if position >= 0)
        self.positional = [specs[n] for _, n in placed]
        self.unordered = [specs[n] for n, position in enumerate(positions) if position < 0]

    def in_order(self) -> tuple[TensorSpec, ...]:
        return (*self.positional, *self.unordered)


class Names:
    """Finds an index of the C API by name."""

    def __init__(self, role: str, names: Iterable[str]) -> None:
        self._role = role
        self._indices = {name: index for index, name in enumerate(names)}

    def find(self, name: str) -> int:
        """As on the command line, a node's name stands for its first output."""
        for spelling in name, name.removesuffix(":0"), f"{name}:0":
            if spelling in self._indices:
                return self._indices[spelling]
        known = ", ".join(f"'{other}'" for other in self._indices) or "none"
        raise Error(f"the model has no {self._role} '{name}'; it has {known}", ErrorCode.MISUSE)


class Signature:
    """A callable. The signatures of a model share its state."""

    def __init__(self, session: Session, index: int) -> None:
        def describe(count: int, tensor_of: Any, position: Any, quantization_of: Any) -> Tensors:
            specs = []
            for n in range(count):
                tensor_of(index, n, tensor := Tensor())
                quantization = Quantization()
                if quantization_of:
                    quantization_of(index, n, quantization)
                specs.append(spec_of(tensor, quantization))
            return Tensors(specs, [position(index, n) if position else -1 for n in range(count)])

        api, info = session.library.api, SignatureInfo()
        api.describe_signature(index, info)
        self._session, self._index = session, index
        self._inputs = describe(
            info.input_count, api.describe_input, api.input_position, api.input_quantization
        )
        self._outputs = describe(
            info.output_count, api.describe_output, api.output_position, api.output_quantization
        )
        self.name = decode(info.name)
        self.inputs = self._inputs.in_order()
        self.outputs = self._outputs.in_order()
        operations = (api.operation and api.operation(index, n) for n in itertools.count())
        self.operations = tuple(map(decode, itertools.takewhile(bool, operations)))
        self._feeds = Names("input", (spec.name for spec in self._inputs.by_index))
        outputs = (spec.name for spec in self._outputs.by_index)
        self._fetches = Names("output", (*outputs, *self.operations))

    def __call__(self, /, *values: npt.ArrayLike | Mapping[str, Any], **named: Any) -> Any:
        """Takes the inputs in order, as keywords, or as one dict by name.

        Runs everything, training ops too. Returns the output if there is just one, and otherwise a
        dict by name.
        """
        outputs = self._call([*self._name_values(values, named), *named.items()])
        if len(outputs) == 1:
            return outputs[0]
        return {spec.name: outputs[self._fetches.find(spec.name)] for spec in self.outputs}

    def __repr__(self) -> str:
        inputs, outputs = quote_names(self.inputs), quote_names(self.outputs)
        return f"<tfaot.Signature {self.name}: {inputs} -> {outputs}>"

    def _name_values(self, values: Sequence[Any], named: Iterable[str]) -> Feeds:
        if len(values) == 1 and isinstance(values[0], Mapping):
            return list(values[0].items())
        specs = self._inputs.positional
        if rest := values[len(specs) :]:
            taken = {self._inputs.by_index[self._feeds.find(name)] for name in named}
            free = [spec for spec in self._inputs.unordered if spec not in taken]
            if len(rest) > len(free):
                count = len(values) + len(taken)
                raise Error(
                    f"{count} inputs were given; the model has {quote_names(self.inputs)}",
                    ErrorCode.MISUSE,
                )
            specs = specs + match_by_type(rest, free)
        return [(spec.name, value) for spec, value in zip(specs, values, strict=False)]

    def _flags(self, fetches: Collection[int] | None) -> bytes | None:
        """None stands for a run of everything, which is all that an older library can do."""
        if fetches is None or not self._session.library.api.fetch:
            return None
        return bytes(n in fetches for n in range(len(self.outputs) + len(self.operations)))

    def _missing(self, given: Collection[int], fetches: Collection[int] | None) -> list[TensorSpec]:
        """The inputs that the fetches need, and that are not given."""
        specs = self._inputs.by_index
        needed = (ctypes.c_ubyte * len(specs))(*[1] * len(specs))
        if len(given) < len(specs) and (flags := self._flags(fetches)):
            api = self._session.library.api
            if api.needed_inputs(self._index, flags, len(flags), needed, len(needed)) != OK:
                raise Error("out of memory", ErrorCode.OUT_OF_MEMORY)
        return [spec for n, spec in enumerate(specs) if needed[n] and n not in given]

    def _call(self, feeds: Feeds, fetches: Collection[int] | None = None) -> dict[int, Array]:
        """Returns the outputs among the fetches, by index."""
        specs = self._inputs.by_index
        arrays: dict[int, Array] = {}
        for name, value in feeds:
            index = self._feeds.find(name)
            if index in arrays:
                raise Error(f"input '{name}' is given twice", ErrorCode.MISUSE)
            arrays[index] = to_input(value, specs[index])
        if missing := self._missing(arrays, fetches):
            raise Error(f"no value is given for {quote_names(missing)}", ErrorCode.MISUSE)
        tensors = [
            view_as_tensor(arrays[n], spec) if n in arrays else Tensor()
            for n, spec in enumerate(specs)
        ]
        library = self._session.library
        if fetches is not None and not library.api.fetch and library.info.state_bytes:
            message = "this older library makes its updates whatever is fetched; compile it again"
            warnings.warn(message, RuntimeWarning, stacklevel=4)
        outputs = [n for n in range(len(self.outputs)) if fetches is None or n in fetches]
        with self._session.use() as handle:
            handle.run(self._index, tensors, self._flags(fetches))
            return {n: handle.output(n) for n in outputs}
