"""Each peer, and the settings of which it gets the best. load.py has a loader for each."""

from dataclasses import dataclass

GRAPH = "graph.pb"
# The forms that a model is converted to, and what each is made from.
SOURCES = {
    "graph.tflite": GRAPH,
    "graph.xml": GRAPH,
    "nchw.onnx": GRAPH,
    "nchw.xml": "nchw.onnx",
    "nchw.vmfb": "nchw.onnx",
    "fused.onnx": GRAPH,
    "fused.xml": "fused.onnx",
    "fused.vmfb": "fused.onnx",
    "while.pb": GRAPH,
}
# The forms that are written by hand, and the models that have them.
PORTS = {"fused": ("bert_base", "lstm"), "while": ("lstm",)}
# A small model may be fastest on fewer threads than it is offered.
ONE_THREAD = "one-thread"


@dataclass(frozen=True)
class Setting:
    loader: str
    form: str
    option: str = "default"

    def __str__(self) -> str:
        return f"{self.form}, {self.option}"


@dataclass(frozen=True)
class Peer:
    name: str
    loader: str
    # It reads the forms whose names end in this.
    suffix: str
    options: tuple[str, ...] = ("default",)
    # These make a difference only with several threads.
    threaded_options: tuple[str, ...] = ()

    def settings(self, model: str) -> list[Setting]:
        return [
            Setting(self.loader, form, option)
            for form in (GRAPH, *SOURCES)
            if form.endswith(self.suffix) and model in PORTS.get(form.split(".")[0], [model])
            for option in self.options
        ]


PEERS = {
    peer.loader: peer
    for peer in (
        Peer("TensorFlow", "tensorflow", ".pb", threaded_options=("parallel-ops",)),
        Peer("XLA", "xla", ".pb", ("default", "no-thunks")),
        Peer("LiteRT", "litert", ".tflite", threaded_options=(ONE_THREAD,)),
        Peer("ONNX Runtime", "onnxruntime", ".onnx", threaded_options=("pinned", ONE_THREAD)),
        Peer("OpenVINO", "openvino", ".xml", threaded_options=("unpinned", ONE_THREAD)),
        Peer("IREE", "iree", ".vmfb"),
    )
}
