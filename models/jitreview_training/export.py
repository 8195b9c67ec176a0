"""Writes a checkpoint as the int8 ONNX model that jitreview ships, and reads one back for a warm start."""

import argparse
import json
import shutil
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import torch
from onnx import numpy_helper
from torch.export import Dim

from jitreview.inference.line_model import MODEL_FILE
from jitreview.inference.runtime import onnxruntime
from jitreview.inference.vocabulary import LISTS_FILE, PIECES_FILE, SPELLING_LENGTH, WINDOW
from jitreview_training.batches import Batch
from jitreview_training.checkpoint import Checkpoint
from jitreview_training.network import LineNetwork, Shape


def _trace(network: LineNetwork) -> onnx.ModelProto:
    sizes = [(40, SPELLING_LENGTH), (1, 30), (1, 30), (1, 20), (1, 10)]
    length = Dim("length", max=WINDOW)
    program = torch.onnx.export(
        network.eval(),
        tuple(torch.zeros(size, dtype=torch.int64) for size in sizes),
        input_names=Batch._fields,
        output_names=["word_odds", "glue_odds", "suspicion"],
        dynamic_shapes=(
            {0: Dim("candidates")},
            {1: length},
            {1: length},
            {1: Dim("asked")},
            {1: Dim("glued")},
        ),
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


def _quantise(model: onnx.ModelProto, scratch: Path) -> onnx.ModelProto:
    from onnxruntime.quantization import QuantType, quantize_dynamic

    quantize_dynamic(
        model,
        scratch / "int8.onnx",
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
    options.optimized_model_filepath = str(scratch / "folded.onnx")
    onnxruntime.InferenceSession(str(scratch / "int8.onnx"), options)
    return onnx.load(scratch / "folded.onnx")


def _has_large_weight(node: onnx.NodeProto) -> bool:
    return any(name.endswith((".weight", "_table")) for name in node.input)


def export(checkpoint: Checkpoint, vocabulary: Path, folder: Path) -> None:
    with TemporaryDirectory() as scratch:
        model = _quantise(_trace(checkpoint.network()), Path(scratch))
    onnx.helper.set_model_props(
        model, {"shape": json.dumps(checkpoint.shape), "words_seen": str(checkpoint.words_seen)}
    )
    folder.mkdir(parents=True, exist_ok=True)
    onnx.save(model, folder / MODEL_FILE)
    if vocabulary.resolve() != folder.resolve():
        for name in (PIECES_FILE, LISTS_FILE):
            shutil.copyfile(vocabulary / name, folder / name)


def import_weights(folder: Path) -> Checkpoint:
    model = onnx.load(folder / MODEL_FILE)
    notes = {note.key: note.value for note in model.metadata_props}
    stored = {array.name: torch.tensor(numpy_helper.to_array(array)) for array in model.graph.initializer}
    shape = Shape(**json.loads(notes["shape"]))
    weights = {
        name: stored[name]
        if name in stored
        else (stored[f"{name}_quantized"].float() - stored[f"{name}_zero_point"]) * stored[f"{name}_scale"]
        for name in LineNetwork(shape).state_dict()
    }
    return Checkpoint(asdict(shape), weights, int(notes["words_seen"]))


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="the folder that `prepare` wrote")
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("folder", type=Path, help="where to put the model and its vocabulary")
    options = parser.parse_args(arguments)
    export(Checkpoint.load(options.checkpoint), options.cache, options.folder)


if __name__ == "__main__":
    main()
