import numpy as np
import tensorflow as tf

from harness.draw import Draw
from harness.table import Case, table_test

draw = Draw()
raw = tf.raw_ops


def spectrograms(samples):
    return [
        raw.AudioSpectrogram(input=samples, window_size=100, stride=33),
        raw.AudioSpectrogram(input=samples, window_size=16, stride=40, magnitude_squared=True),
        raw.AudioSpectrogram(input=samples, window_size=301, stride=1),
    ]


def narrow_bands(power):
    """Some lie between two bins, and so are silent."""
    return raw.Mfcc(
        spectrogram=power,
        sample_rate=8000,
        lower_frequency_limit=0,
        upper_frequency_limit=3700,
        filterbank_channel_count=24,
        dct_coefficient_count=24,
    )


def cepstrum(power, rate):
    return raw.Mfcc(spectrogram=power, sample_rate=rate)


def features(samples):
    """The logarithm makes the quietest bins count as much as the loudest."""
    power = raw.AudioSpectrogram(input=samples, window_size=400, stride=160, magnitude_squared=True)
    return tf.math.log(power), cepstrum(power, 16000)


TONE = np.float32(np.sin(np.arange(800) * 0.1)[:, None])
POWER = draw.floats(2, 3, 257, low=0) ** 4

test_audio = table_test(
    Case("spectrograms", spectrograms, [draw.floats(300, 2)]),
    Case("pure_tone", features, [TONE]),
    Case("fed_rate", cepstrum, [POWER, np.int32(22050)]),
    Case("up_to_the_last_bin", cepstrum, [POWER, np.int32(8000)]),
    Case("past_the_last_bin", cepstrum, [POWER, np.int32(7000)]),
    Case("narrow_bands", narrow_bands, [draw.floats(1, 3, 33, low=0)]),
    Case(
        "no_rate",
        cepstrum,
        [POWER, np.int32(0)],
        only_static="one refusal is enough",
        refused_at_run="Mfcc.*sample rate must be positive",
    ),
)
