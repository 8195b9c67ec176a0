"""Boosted trees as ONNX, so that a review needs no boosting library."""

from collections.abc import Iterator
from typing import Any

import lightgbm
import onnx
from onnx import helper


def _nodes(root: dict[str, Any]) -> Iterator[tuple[int, dict[str, Any], tuple[int, int]]]:
    """Breadth first, each with its number and those of its children."""
    queue = [root]
    for number, node in enumerate(queue):
        is_leaf = "leaf_value" in node
        yield number, node, (0, 0) if is_leaf else (len(queue), len(queue) + 1)
        queue += [] if is_leaf else [node["left_child"], node["right_child"]]


def as_onnx(booster: lightgbm.Booster) -> onnx.ModelProto:
    rows = [
        (tree["tree_index"], *node)
        for tree in booster.dump_model()["tree_info"]
        for node in _nodes(tree["tree_structure"])
    ]
    trees, numbers, nodes, children = zip(*rows, strict=True)
    leaves = [(tree, number, node["leaf_value"]) for tree, number, node, _ in rows if "leaf_value" in node]
    ensemble = helper.make_node(
        "TreeEnsembleRegressor",
        ["features"],
        ["log_odds"],
        domain="ai.onnx.ml",
        n_targets=1,
        nodes_treeids=trees,
        nodes_nodeids=numbers,
        nodes_modes=["LEAF" if "leaf_value" in node else "BRANCH_LEQ" for node in nodes],
        nodes_featureids=[node.get("split_feature", 0) for node in nodes],
        nodes_values=[float(node.get("threshold", 0)) for node in nodes],
        nodes_truenodeids=[left for left, _ in children],
        nodes_falsenodeids=[right for _, right in children],
        target_treeids=[tree for tree, _, _ in leaves],
        target_nodeids=[number for _, number, _ in leaves],
        target_ids=[0] * len(leaves),
        target_weights=[float(value) for _, _, value in leaves],
    )
    inputs, outputs = [
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["rows", width])]
        for name, width in (("features", booster.num_feature()), ("log_odds", 1))
    ]
    opsets = [helper.make_opsetid("", 20), helper.make_opsetid("ai.onnx.ml", 3)]
    return helper.make_model(
        helper.make_graph([ensemble], "trees", inputs, outputs), opset_imports=opsets, ir_version=9
    )
