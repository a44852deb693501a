"""Opens a converted model in each peer. A loader imports its own engine and no other.

Inputs and outputs are bound beforehand where an engine allows it, so that a run copies nothing.
"""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from bench.peers.interface import Interface

# As TensorFlow's inter_op_parallelism_threads, this runs ops on the calling thread.
CALLING_THREAD = -1


@dataclass(frozen=True)
class Job:
    file: Path
    interface: Interface
    threads: int
    option: str


@dataclass(frozen=True)
class Loaded:
    run: Callable[[], Any]
    # Turns what `run` returned into the outputs, in order.
    read: Callable[[Any], Sequence[Any]] = list


def tensorflow(job: Job) -> Loaded:
    os.environ["TF_ENABLE_ONEDNN_OPTS"] = "1"
    import tensorflow as tf
    from tensorflow.python.util import _pywrap_util_port

    if not _pywrap_util_port.IsMklEnabled():
        raise RuntimeError("TensorFlow is not using oneDNN")
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(tf.compat.v1.GraphDef.FromString(job.file.read_bytes()), name="")
    is_parallel = job.option == "parallel-ops"
    config = tf.compat.v1.ConfigProto(
        intra_op_parallelism_threads=job.threads,
        inter_op_parallelism_threads=job.threads if is_parallel else CALLING_THREAD,
    )
    session = tf.compat.v1.Session(graph=graph, config=config)
    feeds = {f"{name}:0": value for name, value in job.interface.inputs.items()}
    return Loaded(partial(session.run, [f"{name}:0" for name in job.interface.outputs], feeds))


def xla(job: Job) -> Loaded:
    os.environ["TF_ENABLE_ONEDNN_OPTS"] = "1"
    if job.option == "no-thunks":
        os.environ["XLA_FLAGS"] = "--xla_cpu_use_thunk_runtime=false"
    import tensorflow as tf

    tf.config.threading.set_intra_op_parallelism_threads(job.threads)
    graph = tf.compat.v1.GraphDef.FromString(job.file.read_bytes())

    imported = tf.compat.v1.wrap_function(lambda: tf.import_graph_def(graph, name=""), [])
    feeds = [f"{name}:0" for name in job.interface.inputs]
    call = imported.prune(feeds, [f"{name}:0" for name in job.interface.outputs])
    inputs = [tf.constant(value) for value in job.interface.inputs.values()]
    compiled = tf.function(lambda *values: call(*values), jit_compile=True, autograph=False)
    return Loaded(partial(compiled.get_concrete_function(*inputs), *inputs))


def litert(job: Job) -> Loaded:
    from ai_edge_litert.interpreter import Interpreter

    model = Interpreter(str(job.file), num_threads=job.threads)
    model.allocate_tensors()
    for details, value in zip(
        model.get_input_details(), job.interface.inputs.values(), strict=True
    ):
        model.set_tensor(details["index"], value)
    outputs = [details["index"] for details in model.get_output_details()]
    return Loaded(model.invoke, lambda _: [model.get_tensor(index) for index in outputs])


def onnxruntime(job: Job) -> Loaded:
    import onnxruntime as ort

    options = ort.SessionOptions()
    options.intra_op_num_threads = job.threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "1")
    options.add_session_config_entry("session.set_denormal_as_zero", "1")
    first, *others = sorted(os.sched_getaffinity(0))
    if job.option == "pinned":
        # It counts cores from 1, and leaves the calling thread to us.
        cores = ";".join(str(core + 1) for core in others)
        options.add_session_config_entry("session.intra_op_thread_affinities", cores)
        os.sched_setaffinity(0, {first})
    session = ort.InferenceSession(job.file, options, providers=["CPUExecutionProvider"])
    binding = session.io_binding()
    for name, value in job.interface.inputs.items():
        binding.bind_cpu_input(name, value)
    for name in job.interface.outputs:
        binding.bind_output(name)
    run = partial(session.run_with_iobinding, binding)
    return Loaded(run, lambda _: binding.copy_outputs_to_cpu())


def openvino(job: Job) -> Loaded:
    import openvino as ov

    config = {
        # Left alone, it computes in bfloat16 on a CPU that has it.
        "INFERENCE_PRECISION_HINT": "f32",
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_NUM_THREADS": job.threads,
        "ENABLE_HYPER_THREADING": True,
        "ENABLE_CPU_PINNING": job.option != "unpinned",
        "CPU_DENORMALS_OPTIMIZATION": True,
    }
    request = ov.Core().compile_model(job.file, "CPU", config).create_infer_request()
    for index, value in enumerate(job.interface.inputs.values()):
        request.get_input_tensor(index).data[...] = value
    # The native method, beneath a Python one that takes as long as a small model does.
    run = partial(ov._pyopenvino.InferRequest.infer, request, {}, True, False)
    return Loaded(run, lambda _: [tensor.data for tensor in request.output_tensors])


def iree(job: Job) -> Loaded:
    import iree.runtime as rt

    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))))
    rt.flags.parse_flags(f"--task_topology_cpu_ids={cores}")
    config = rt.Config("local-task" if job.threads > 1 else "local-sync")
    module = rt.load_vm_module(rt.VmModule.mmap(config.vm_instance, str(job.file)), config)
    inputs = [rt.asdevicearray(config.device, value) for value in job.interface.inputs.values()]

    def read(results: Any) -> list[Any]:
        return [r.to_host() for r in (results if isinstance(results, tuple) else [results])]

    return Loaded(partial(module.main, *inputs), read)


LOADERS = {f.__name__: f for f in (tensorflow, xla, litert, onnxruntime, openvino, iree)}
