"""From torch to int8 ONNX, and back for a warm start."""

import argparse
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import onnx
import torch
from onnx import numpy_helper

from jitreview.inference.runtime import onnxruntime
from jitreview_training.checkpoint import Checkpoint


def export_arguments(description: str | None, arguments: list[str] | None) -> tuple[Checkpoint, Path, Path]:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("cache", type=Path, help="the folder with the prepared corpus")
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("folder", type=Path, help="where to put the model and its vocabulary")
    options = parser.parse_args(arguments)
    return Checkpoint.load(options.checkpoint), options.cache, options.folder


def trace(
    network: torch.nn.Module, inputs: dict[str, tuple[torch.Tensor, dict[int, Any]]], outputs: Sequence[str]
) -> onnx.ModelProto:
    """Each input comes with an example, and the axes whose sizes vary."""
    examples, axes = zip(*inputs.values(), strict=True)
    program = torch.onnx.export(
        network.eval(),
        examples,
        input_names=list(inputs),
        output_names=outputs,
        dynamic_shapes=axes,
        opset_version=20,
        verbose=False,
    )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    # The exporter notes a stack trace on every node, with the paths of this machine.
    for part in (model.graph, *model.graph.node, *model.graph.input, *model.graph.output):
        del part.metadata_props[:]
    del model.graph.value_info[:]
    return model


def _has_large_weight(node: onnx.NodeProto) -> bool:
    return any(name.endswith((".weight", "_table")) for name in node.input)


def save_as_int8(model: onnx.ModelProto, checkpoint: Checkpoint, path: Path) -> None:
    from onnxruntime.quantization import QuantType, quantize_dynamic

    with TemporaryDirectory() as scratch:
        quantize_dynamic(
            model,
            Path(scratch, "int8.onnx"),
            op_types_to_quantize=["MatMul", "Gather"],
            nodes_to_exclude=[node.name for node in model.graph.node if not _has_large_weight(node)],
            per_channel=True,
            # Without VNNI, an x86 processor overflows on products of full 8-bit weights.
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )
        # Folding constants now spares every review that time. The basic level holds on any processor.
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(Path(scratch, "folded.onnx"))
        onnxruntime.InferenceSession(str(Path(scratch, "int8.onnx")), options)
        model = onnx.load(options.optimized_model_filepath)
    onnx.helper.set_model_props(model, {"shape": json.dumps(checkpoint.shape), "seen": str(checkpoint.seen)})
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model, path)


def read_checkpoint(paths: Sequence[Path], make: Callable[[dict[str, Any]], torch.nn.Module]) -> Checkpoint:
    """The weights that the files hold together, for the network that `make` builds from a shape."""
    models = [onnx.load(path) for path in paths]
    notes = {note.key: note.value for note in models[0].metadata_props}
    arrays = (array for model in models for array in model.graph.initializer)
    stored = {array.name: torch.tensor(numpy_helper.to_array(array)) for array in arrays}
    shape = json.loads(notes["shape"])
    network = make(shape)
    weights = {
        name: stored[name]
        if name in stored
        else (stored[f"{name}_quantized"].float() - stored[f"{name}_zero_point"]) * stored[f"{name}_scale"]
        for name, _ in network.named_parameters()
    }
    # Buffers are not learned, and the trainer fills them again.
    return Checkpoint(shape, network.state_dict() | weights, int(notes["seen"]))
