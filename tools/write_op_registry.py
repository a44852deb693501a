"""Writes the compiler's table of op definitions from the installed TensorFlow's registry.

usage: write_op_registry.py [FILE]
"""

import sys
from pathlib import Path

import tensorflow as tf
from google.protobuf import text_format
from tensorflow.core.framework import op_def_pb2, types_pb2
from tensorflow.python.client import pywrap_tf_session

ROOT = Path(__file__).resolve().parent.parent
TABLE = ROOT / "compiler/frontends/tensorflow/schema/Registry.inc"
SEPARATOR = "; "
HEADER = f"""\
// The ops that TensorFlow {tf.__version__} registers. Written by tools/write_op_registry.py.
//
// {{name, inputs, outputs, attributes, is stateful}}, sorted by name. An argument is `name: type`,
// where `&` marks a reference and `N*` a list. The type is a DataType or the name of an attribute.
// An attribute is `name: kind`, or `name: kind = default` with the default in protobuf's text form.

"""


def registered_ops() -> list[op_def_pb2.OpDef]:
    ops = op_def_pb2.OpList()
    ops.ParseFromString(pywrap_tf_session.TF_GetBuffer(pywrap_tf_session.TF_GetAllOpList()))
    return sorted(ops.op, key=lambda op: op.name)


def format_argument(argument: op_def_pb2.OpDef.ArgDef) -> str:
    reference = "&" if argument.is_ref else ""
    count = f"{argument.number_attr}*" if argument.number_attr else ""
    dtype = argument.type_attr or argument.type_list_attr or types_pb2.DataType.Name(argument.type)
    return f"{argument.name}: {reference}{count}{dtype}"


def format_attribute(attribute: op_def_pb2.OpDef.AttrDef) -> str:
    text = f"{attribute.name}: {attribute.type}"
    if attribute.HasField("default_value"):
        text += " = " + text_format.MessageToString(
            attribute.default_value, as_one_line=True, use_short_repeated_primitives=True
        )
    if SEPARATOR in text:
        raise ValueError(f"the attribute `{text}` contains the separator")
    return text


def format_op(op: op_def_pb2.OpDef) -> str:
    fields = [
        op.name,
        SEPARATOR.join(map(format_argument, op.input_arg)),
        SEPARATOR.join(map(format_argument, op.output_arg)),
        SEPARATOR.join(map(format_attribute, op.attr)),
    ]
    literals = [f'R"({field})"' if '"' in field else f'"{field}"' for field in fields]
    return f"{{{', '.join(literals)}, {str(op.is_stateful).lower()}}},\n"


def main() -> None:
    table = Path(sys.argv[1]) if len(sys.argv) > 1 else TABLE
    table.write_text(HEADER + "".join(map(format_op, registered_ops())))


if __name__ == "__main__":
    main()
