"""Compiles TensorFlow graphs with tfaot, and calls the result on NumPy arrays.

>>> model = tfaot.load(tfaot.compile("model.pb"))
>>> probabilities = model(photo)
"""

from ._arrays import TensorSpec
from ._compile import compile
from ._error import Error, ErrorCode
from ._model import Model, load
from ._signature import Signature

__all__ = ["Error", "ErrorCode", "Model", "Signature", "TensorSpec", "compile", "load"]
