# ruff: noqa: F821 (lit defines config and lit_config)
import os
from pathlib import Path

import lit.formats

config.name = "tfaot"
config.suffixes = [".mlir"]
config.test_format = lit.formats.ShTest()
config.test_source_root = str(Path(__file__).parent)
config.test_exec_root = lit_config.params["scratch"]
config.environment["PATH"] = lit_config.params["tools"] + os.pathsep + os.environ["PATH"]
