"""One function of a model: its inputs and outputs by name, and the call."""

import ctypes
import itertools
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from ._abi import OK, Quantization, SignatureInfo, Tensor, decode
from ._arrays import Array, TensorSpec, quote_names, spec_of, to_input
from ._call import Call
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
        if name in self._indices:
            return self._indices[name]
        for spelling in name.removesuffix(":0"), f"{name}:0":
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
        # A single input without a position leaves no doubt.
        ordered = self.inputs if len(self._inputs.unordered) == 1 else self._inputs.positional
        self._order = [self._feeds.find(spec.name) for spec in ordered]
        self._named_outputs = [(spec.name, self._fetches.find(spec.name)) for spec in self.outputs]
        self._idle_calls: dict[frozenset[int] | None, Call] = {}

    def __call__(self, /, *values: npt.ArrayLike | Mapping[str, Any], **named: Any) -> Any:
        """Takes the inputs in order, as keywords, or as one dict by name.

        Runs everything, training ops too. Returns the output if there is just one, and otherwise a
        dict by name.
        """
        return self._call_all(values, named)

    def __reduce__(self) -> tuple[type["Signature"], tuple[Session, int]]:
        return Signature, (self._session, self._index)

    def __repr__(self) -> str:
        inputs, outputs = quote_names(self.inputs), quote_names(self.outputs)
        return f"<tfaot.Signature {self.name}: {inputs} -> {outputs}>"

    def _call_all(self, values: Sequence[Any], named: dict[str, Any]) -> Any:
        first = values[0] if len(values) == 1 else None
        if type(first) is not np.ndarray and isinstance(first, Mapping):
            arrays = self._by_name(first.items(), {})
        else:
            arrays, specs = {}, self._inputs.by_index
            order = self._order if len(values) <= len(self._order) else self._place(values, named)
            for n, value in enumerate(values):
                arrays[order[n]] = to_input(value, specs[order[n]])
        outputs = self._run(self._by_name(named.items(), arrays) if named else arrays, None)
        if len(outputs) == 1:
            return outputs[0]
        return {name: outputs[n] for name, n in self._named_outputs}

    def _place(self, values: Sequence[Any], named: Iterable[str]) -> list[int]:
        """An input's index for each value, where some have no known position."""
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
        return [self._feeds.find(spec.name) for spec in specs]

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

    def _by_name(self, feeds: Feeds, arrays: dict[int, Array]) -> dict[int, Array]:
        """Adds the feeds to `arrays`."""
        for name, value in feeds:
            index = self._feeds.find(name)
            if index in arrays:
                raise Error(f"input '{name}' is given twice", ErrorCode.MISUSE)
            arrays[index] = to_input(value, self._inputs.by_index[index])
        return arrays

    def _run(self, arrays: dict[int, Array], fetches: frozenset[int] | None) -> dict[int, Array]:
        """Returns the outputs among the fetches, by index."""
        if len(arrays) < len(self.inputs) and (missing := self._missing(arrays, fetches)):
            raise Error(f"no value is given for {quote_names(missing)}", ErrorCode.MISUSE)
        # While it is out of the table, no other thread has it.
        call = self._idle_calls.pop(fetches, None) or self._make_call(fetches)
        outputs = self._session.use(call.run, arrays)
        self._idle_calls[fetches] = call
        return outputs

    def _make_call(self, fetches: frozenset[int] | None) -> Call:
        library = self._session.library
        if fetches is not None and not library.api.fetch and library.info.state_bytes:
            message = "this older library makes its updates whatever is fetched; compile it again"
            warnings.warn(message, RuntimeWarning, stacklevel=5)
        inputs, outputs = self._inputs.by_index, self._outputs.by_index
        wanted = range(len(outputs)) if fetches is None else fetches
        return Call(self._index, inputs, outputs, wanted, self._flags(fetches))
