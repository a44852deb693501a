import os

# TensorFlow reads these when it is imported. Its own kernels define the results; oneDNN's treat
# NaN differently, and are on or off by processor.
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
