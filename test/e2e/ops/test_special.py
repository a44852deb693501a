import numpy as np
import tensorflow as tf

from harness.graphs import in_float64
from harness.table import Case, table_test

raw = tf.raw_ops

EDGES = np.float32([0, 1, -1, 2, -2, 0.5, np.inf, -np.inf, np.nan])
POSITIVE = np.float32([1e-20, 1e-3, 0.3, 0.5, 0.9, 1.5, 1.99, 2.1, 2.5, 3.9, 4.1, 8.9, 9.7, 19, 60])
SIGNED = np.concatenate([POSITIVE, -POSITIVE[POSITIVE % 1 != 0]])
SHAPES = np.float32([0.01, 0.5, 1, 2.5, 9, 11, 40])
SHARES = np.float32([1e-30, 1e-5, 0.02, 0.24, 0.3, 0.48, 0.5001, 0.8, 0.9999])

GAMMAS = raw.Lgamma, raw.Digamma
QUANTILES = raw.Ndtri, raw.Erfinv
MODIFIED = raw.BesselI0, raw.BesselI1, raw.BesselI0e, raw.BesselI1e
DECAYING = raw.BesselK0, raw.BesselK1, raw.BesselK0e, raw.BesselK1e
WAVES = raw.BesselJ0, raw.BesselJ1, raw.BesselY0, raw.BesselY1
INTEGRALS = raw.Dawsn, raw.Expint, raw.FresnelCos, raw.FresnelSin, raw.Spence


def each(*functions):
    return lambda x: [function(x=x) for function in functions]


@in_float64
def precise_quantiles(x):
    """TensorFlow's Erfinv adds its argument to 1, and so loses the digits of a small one."""
    series = np.sqrt(np.pi) / 2 * x * (1 + np.pi / 12 * x**2)
    return raw.Ndtri(x=x), tf.where(tf.abs(x) < 1e-4, series, raw.Erfinv(x=x))


def incomplete_gammas(a, x):
    return [raw.Igamma(a=a[:, None], x=x), raw.Igammac(a=a[:, None], x=x)]


def zetas(s, q):
    return [raw.Zeta(x=s[:, None], q=q), raw.Polygamma(a=s[:, None], x=q)]


def betas(a, x):
    a, b, x = tf.meshgrid(a, a, x)
    return raw.Betainc(a=a, b=b, x=x)


def neighbors(x):
    after = raw.NextAfter(x1=x[:, None], x2=x)
    return [
        tf.bitcast(after, f"int{8 * x.dtype.size}"),
        raw.ApproximateEqual(x=x, y=x[::-1], tolerance=0.5),
        raw.ApproximateEqual(x=x, y=x + 1e-4),
        raw.Xlog1py(x=x[:, None], y=x),
        raw.Inv(x=x),
    ]


def in_both_precisions(name, function, *inputs, **options):
    return [
        Case(f"{name}_{dtype}", function, [np.asarray(x, dtype) for x in inputs], **options)
        for dtype in ("float32", "float64")
    ]


def with_edges(values):
    return np.concatenate([values, EDGES])


test_special = table_test(
    *in_both_precisions("gammas", each(*GAMMAS), with_edges([*SIGNED, 1e30, -1e30])),
    *in_both_precisions(
        "quantiles", each(*QUANTILES), with_edges([*SHARES, -0.7]), reference=precise_quantiles
    ),
    *in_both_precisions("modified_bessels", each(*MODIFIED, *DECAYING), with_edges(SIGNED)),
    *in_both_precisions("waves", each(*WAVES), [*SIGNED, *EDGES[1:]]),
    *in_both_precisions("integrals", each(*INTEGRALS), with_edges([*SIGNED, 6, 37])),
    *in_both_precisions("incomplete", incomplete_gammas, with_edges(SHAPES), with_edges(POSITIVE)),
    *in_both_precisions("zetas", zetas, with_edges([1.01, 3, 7.5]), with_edges([1e-3, 40, -2.3])),
    *in_both_precisions("betas", betas, [*SHAPES, 0, np.nan], [*SHARES, 0, 1, 2, np.nan]),
    *in_both_precisions("neighbors", neighbors, [*EDGES[:-1], 1.5, -0.0, 0.5]),
    Case("scalar_beta", lambda a, x: tf.math.betainc(a, 2.0, x), [np.float32(3), SHARES]),
)
