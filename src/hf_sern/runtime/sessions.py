"""ONNX Runtime sessions that take the place of modules."""

from typing import Any

import onnx
import onnxruntime
import torch
from torch import Tensor, nn

from .graphs import context_graph, probe, reader_graph

MAX_EXPORT_ERROR = 1e-3
MAX_QUANTISATION_ERROR = 0.04  # of a vector; on MELD the worst probability moved about as much
# Up to this width, threads lose more to each other than they gain on one product. They take a group of texts each.
ONE_THREAD_SIZE = 512


class OnnxModule:
    """It is called as `module` is, and has its other attributes."""

    def __init__(self, module: nn.Module, graph: onnx.ModelProto, threads: int = 1) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self.threads = threads
        options.enable_mem_pattern = False  # it keeps a plan for every shape that it meets
        options.log_severity_level = 3
        self.module = module
        self.session = onnxruntime.InferenceSession(graph.SerializeToString(), options, ["CPUExecutionProvider"])
        self.inputs = [value.name for value in self.session.get_inputs()]
        self.outputs = [value.name for value in self.session.get_outputs()]

    def __call__(self, *inputs: Any) -> list[Tensor]:
        feed = {name: tensor.detach().numpy() for name, tensor in zip(self.inputs, inputs, strict=False)}
        return list(map(torch.from_numpy, self.session.run(self.outputs, feed)))

    def __getattr__(self, name: str) -> Any:
        return getattr(self.module, name)

    def error(self, inputs: tuple[Tensor, ...], then: nn.Module) -> float:
        """How far the first output is from the module's, relative to its size, once both have passed through `then`."""
        with torch.no_grad():
            expected = then(self.module(*inputs)[0])
        return float((then(self(*inputs)[0]) - expected).norm() / expected.norm().clamp(min=1e-6))


def checked_reader(model: Any, quantised: bool) -> tuple[OnnxModule, onnx.ModelProto]:
    """Only a pretrained encoder is quantised, and one that int8 would distort stays in fp32."""
    quantised = quantised and model.text_encoder.is_pretrained
    graph = reader_graph(model, quantised)
    threads = torch.get_num_threads() if model.text_encoder.output_size > ONE_THREAD_SIZE else 1
    session = OnnxModule(model.text_encoder.reader, graph, threads)
    # Standardising takes away what all vectors share, which would make an error look small.
    standardiser = model.context.standardiser if hasattr(model, "context") else nn.Identity()
    error = session.error(probe(model, seed=1), standardiser)
    if quantised and not error <= MAX_QUANTISATION_ERROR:
        return checked_reader(model, quantised=False)
    if not quantised and not error <= MAX_EXPORT_ERROR:
        raise ValueError(f"the exported encoder is off by {error:.2g} on another shape than it was traced with")
    return session, graph


def context_session(model: Any) -> OnnxModule:
    return OnnxModule(model.context, context_graph(model))
