"""The four rules of examples/onnx on one model, against onnxscript's rewriter. Reading and writing are left out."""

import random
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

from measuring import Figures, Row, built


def workload(nodes: int) -> Any:
    """Two chains, of images and of matrices, with small weights and every type declared."""
    import numpy as np
    import onnx
    from onnx import helper, numpy_helper

    made: list[Any] = []
    weights: list[Any] = []

    def weight(value: float, *shape: int) -> str:
        weights.append(numpy_helper.from_array(np.full(shape, value, np.float32), f"w{len(weights)}"))
        return f"w{len(weights) - 1}"

    def node(operator: str, *inputs: str, **attributes: Any) -> str:
        made.append(helper.make_node(operator, inputs, [f"v{len(made)}"], **attributes))
        return f"v{len(made) - 1}"

    image, matrix = "image", "matrix"
    draw = random.Random(0).randrange
    while len(made) < nodes:
        match draw(5):
            case 0:
                image = node("Conv", image, weight(0.25, 4, 4, 1, 1))
                image = node("Relu", node("BatchNormalization", image, *(weight(1, 4) for _ in range(4))))
            case 1:
                matrix = node("Add", node("MatMul", matrix, weight(0.25, 4, 4)), weight(1, 4))
            case 2:
                gate = node("Add", node("Erf", node("Div", matrix, weight(2**0.5))), weight(1))
                matrix = node("Mul", node("Mul", matrix, gate), weight(0.5))
            case 3:
                matrix = node("Tanh", node("Transpose", node("Transpose", matrix, perm=[1, 0]), perm=[1, 0]))
            case _:
                image = node("Mul", image, node("Sigmoid", image))

    def declare(*names: str) -> list[Any]:
        shapes = ([1, 4, 2, 2], [2, 4])
        return [helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, s) for n, s in zip(names, shapes, strict=True)]

    graph = helper.make_graph(made, "workload", declare("image", "matrix"), declare(image, matrix), weights)
    return onnx.shape_inference.infer_shapes(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)]))


def peer_rules() -> Any:
    from onnxscript.rewriter import pattern
    from onnxscript.rewriter.rules import common

    gelu = pattern.RewriteRule(lambda op, x: x * (op.Erf(x / 2**0.5) + 1.0) * 0.5, lambda op, x: op.Gelu(x))
    shipped = [common.fuse_batchnorm_into_conv_rule, common.matmul_add_to_gemm_rule, common.transpose_transpose_rule]
    return pattern.RewriteRuleSet([*shipped, gelu])


def against_onnxscript() -> Figures:
    import onnx
    from onnxscript import ir

    def operators(nodes: Any) -> Counter[str]:
        # Where transposes cancel, onnxscript leaves an Identity.
        return Counter(node.op_type for node in nodes if node.op_type != "Identity")

    program, rules = built("bench_onnx"), peer_rules()
    peer, graft = [], []
    with tempfile.TemporaryDirectory() as folder:
        given, result = Path(folder, "given.onnx"), Path(folder, "result.onnx")
        onnx.save(workload(10_000), given)
        for _ in range(5):
            model = ir.load(given)
            start = time.perf_counter()
            rules.apply_to_model(model)
            peer.append((time.perf_counter() - start) * 1e3)
            graft.append(float(subprocess.run([program, given, result], check=True, capture_output=True).stdout))
        if operators(model.graph) != operators(onnx.load(result).graph.node):
            raise RuntimeError("the two sides gave different models")
    return Figures(statistics.median(peer), statistics.median(graft), "ms")


ROWS = [Row("onnx-vs-onnxscript", 50, against_onnxscript)]
