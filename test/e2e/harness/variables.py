"""Variables for tables of ops. They are assigned before they are read, so need no checkpoint."""

from collections.abc import Callable, Sequence
from typing import Any

import tensorflow as tf


def reference(value: tf.Tensor, kind: str = "VariableV2") -> tf.Tensor:
    """A TensorFlow 1 variable that holds `value`."""
    variable = getattr(tf.raw_ops, kind)(shape=tf.TensorShape(None), dtype=value.dtype)
    return tf.raw_ops.Assign(ref=variable, value=value, validate_shape=False)


def resource(value: tf.Tensor) -> tf.Tensor:
    """The handle of a TensorFlow 2 variable that holds `value`."""
    name = tf.compat.v1.get_default_graph().unique_name("resource")
    handle = tf.raw_ops.VarHandleOp(dtype=value.dtype, shape=None, shared_name=name)
    with tf.control_dependencies([tf.raw_ops.AssignVariableOp(resource=handle, value=value)]):
        return tf.identity(handle)


def updated(
    kind: str, values: Sequence[tf.Tensor], *operands: Any, **attrs: Any
) -> list[tf.Tensor]:
    """What an op makes of variables that hold `values`. They are its first inputs."""
    op: Callable[..., Any] = getattr(tf.raw_ops, kind).__wrapped__
    is_resource = kind.startswith("Resource") or kind.endswith("VariableOp")
    variables = [resource(value) if is_resource else reference(value) for value in values]
    with tf.control_dependencies([op(*variables, *operands, **attrs)]):
        return [
            tf.raw_ops.ReadVariableOp(resource=variable, dtype=value.dtype)
            if is_resource
            else tf.identity(variable)
            for variable, value in zip(variables, values, strict=True)
        ]
