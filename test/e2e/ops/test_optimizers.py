import numpy as np
import tensorflow as tf
from tensorflow.python.framework import op_def_registry

from harness.draw import Draw
from harness.table import Case, table_test
from harness.variables import updated

draw = Draw()
# In the order of `state` below. The mean gradient is small, so that the variance is positive.
SLOTS = {
    "var": 0,
    **dict.fromkeys(["m", "mg", "linear", "gradient_accumulator"], 1),
    **dict.fromkeys(["v", "ms", "accum", "gradient_squared_accumulator"], 2),
    **dict.fromkeys(["vhat", "mom", "accum_update"], 3),
}
SCALARS = {
    "lr": 0.3,
    "alpha": 0.4,
    "momentum": 0.6,
    "rho": 0.7,
    "epsilon": 0.05,
    "beta": 0.55,
    "beta1": 0.8,
    "beta2": 0.9,
    "beta1_power": 0.64,
    "beta2_power": 0.81,
    "l1": 0.15,
    "l2": 0.25,
    "l2_shrinkage": 0.35,
    "lr_power": -0.5,
    "logbase": 1.2,
    "sign_decay": 0.85,
}
FORMS = ["Apply", "ResourceApply", "SparseApply", "ResourceSparseApply"]


def steps(names, forms=FORMS, **settings):
    """One step of each optimizer, in those of the forms that it has."""
    values = {name: settings.get(name, value) for name, value in SCALARS.items()}

    def function(*inputs):
        *state, grad, rows, row_grad = inputs
        scalars = {name: tf.constant(x, grad.dtype) for name, x in values.items()}
        results = []
        for kind in (form + name for name in names for form in forms):
            if definition := op_def_registry.get(kind):
                own = row_grad if "Sparse" in kind else grad
                given = {**scalars, "global_step": 3, "grad": own, "delta": own, "indices": rows}
                names_in = [argument.name for argument in definition.input_arg]
                slots = [state[SLOTS[name]] for name in names_in if name in SLOTS]
                operands = [given[name] for name in names_in[len(slots) :]]
                attrs = {a.name: settings[a.name] for a in definition.attr if a.name in settings}
                results.append(tf.stack(updated(kind, slots, *operands, **attrs)))
        return results

    return function


def operands(*shape, dtype=np.float32, rows=(3, 0, 3)):
    def floats(low, high, shape=shape):
        return draw.floats(*shape, low=low, high=high, dtype=dtype)

    state = [floats(-1, 1), floats(-0.5, 0.5), floats(0.5, 1), floats(0.5, 1)]
    return [*state, floats(-1, 1), np.int32(rows), floats(-1, 1, (len(rows), *shape[1:]))]


MOMENTA = ["Momentum", "KerasMomentum", "Adam"]
VARIANTS = {
    "use_nesterov": True,
    "update_slots": False,
    "multiply_linear_by_lr": True,
    "lr_power": -0.7,
}

test_optimizers = table_test(
    Case("momenta", steps(["GradientDescent", *MOMENTA]), operands(4, 3)),
    Case("adaptive", steps(["AdamWithAmsgrad", "AdaMax", "Adadelta"]), operands(4, 3)),
    Case("adagrads", steps(["Adagrad", "AdagradV2", "AdagradDA"]), operands(4, 3)),
    Case("rms", steps(["RMSProp", "CenteredRMSProp"]), operands(4, 3)),
    Case("ftrl", steps(["Ftrl", "FtrlV2"]), operands(4, 3)),
    Case("proximal", steps(["ProximalGradientDescent", "ProximalAdagrad"]), operands(4)),
    Case("signs", steps(["AddSign", "PowerSign"]), operands(4, dtype=np.float64)),
    Case("variants", steps([*MOMENTA, "Adagrad", "FtrlV2"], FORMS[1::2], **VARIANTS), operands(4)),
    Case("no_rows", steps(["Momentum"], FORMS[2:3]), operands(4, 2, rows=())),
    Case(
        "row_out_of_range",
        steps(["Adagrad"], FORMS[3:]),
        operands(4, 2, rows=(1, 4)),
        only_static="the check is the same",
        refused_at_run="SparseApplyAdagrad.*out of range",
    ),
)
