"""Spreads a compiled model over Ray's workers, on this machine. tools/check-ray runs it."""

import os
import tempfile
from pathlib import Path

import numpy as np
import numpy.typing as npt

import tfaot

SHAPES = Path(__file__).resolve().parents[1] / "shapes"
KINDS = ("circle", "square", "triangle", "cross")
Floats = npt.NDArray[np.float32]


def classify(model: tfaot.Model, photo: Floats) -> tuple[int, Floats]:
    return os.getpid(), model(photo)


def main() -> None:
    # Ray reads these when it is imported: report no usage, and listen only on loopback.
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    import ray

    # The file is gone before a worker starts. Each task has one core, so it takes one thread.
    with tempfile.TemporaryDirectory() as folder:
        model = tfaot.load(tfaot.compile(SHAPES / "model.pb", Path(folder, "shapes.so")), threads=1)
    photo = np.load(SHAPES / "photo.npy")
    photos = [np.roll(photo, shift, axis=2) for shift in range(-4, 4)]

    with ray.init("local", num_cpus=2, include_dashboard=False, _node_ip_address="127.0.0.1"):
        # Pickled once, for all tasks.
        shared = ray.put(model)
        task = ray.remote(classify)
        results = ray.get([task.remote(shared, photo) for photo in photos])

    for photo, (worker, probabilities) in zip(photos, results, strict=True):
        np.testing.assert_allclose(probabilities, model(photo), atol=1e-6)
        print(f"worker {worker} sees a {KINDS[probabilities.argmax()]}")


if __name__ == "__main__":
    main()
