"""onnx-opt's results must pass ONNX's checker and give the same outputs in onnxruntime."""

import json
import subprocess
from collections import Counter

import numpy as np
import onnx
import onnx.parser
import onnxruntime
import pytest
from harness import program
from onnx import numpy_helper


def onnx_opt(*arguments, expect=0):
    run = subprocess.run([program("onnx-opt"), "--rules", "onnx", *arguments], capture_output=True, timeout=200)
    assert run.returncode == expect, run.stderr.decode(errors="replace")
    return run


def outputs(path, feeds):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    return {each.name: value for each, value in zip(session.get_outputs(), session.run(None, feeds), strict=True)}


def random_feeds(model):
    random = np.random.default_rng(0)

    def feed(tensor):
        values = random.uniform(1, 2, [extent.dim_value or 1 for extent in tensor.shape.dim])
        return values.astype(onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type))

    return {each.name: feed(each.type.tensor_type) for each in model.graph.input}


def rewrite(path, feeds=None):
    """Rewrites a file in place and compares it with what it was. Returns the model, and the rules that fired."""
    feeds = feeds or random_feeds(onnx.load(path))
    before = outputs(path, feeds)
    report = path.with_suffix(".json")
    printed = onnx_opt(path).stdout
    onnx_opt("--write", "--report", report, path)
    assert path.read_bytes() == printed
    onnx.checker.check_model(path, full_check=True)
    after = outputs(path, feeds)
    assert list(after) == list(before)
    for name, expected in before.items():
        assert (after[name].shape, after[name].dtype) == (expected.shape, expected.dtype)
        np.testing.assert_allclose(after[name], expected, rtol=1e-4, atol=1e-4)
    onnx_opt("--check", path)
    fired = Counter(each["rule"].removeprefix("onnx.") for each in json.loads(report.read_text())["rewrites"])
    return onnx.load(path), fired


def operators(graph):
    return [node.op_type for node in graph.node]


def parse(text, opset=20, ir=9, **weights):
    model = onnx.parser.parse_model(f'<ir_version: {ir}, opset_import: ["" : {opset}]> {text}')
    random = np.random.default_rng(1)
    for name, shape in weights.items():
        model.graph.initializer.append(numpy_helper.from_array(random.uniform(0.5, 1, shape).astype("f"), name))
    return model


@pytest.fixture
def saved(tmp_path):
    def save(model, **options):
        onnx.save(model, tmp_path / "model.onnx", **options)
        return tmp_path / "model.onnx"

    return save


def export(network, example, path, dynamo):
    import torch

    unoptimised = {"optimize": False, "external_data": False} if dynamo else {"do_constant_folding": False}
    torch.onnx.export(
        network.eval(), (example,), path, input_names=["x"], opset_version=20, dynamo=dynamo, **unoptimised
    )
    return {"x": example.numpy()}


EXPORTERS = [False, pytest.param(True, marks=pytest.mark.full)]


@pytest.mark.parametrize("dynamo", EXPORTERS)
def test_resnet18(tmp_path, dynamo):
    import torch
    import torchvision

    torch.manual_seed(0)
    network = torchvision.models.resnet18()
    for layer in network.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            for tensor in (layer.weight, layer.bias, layer.running_mean, layer.running_var):
                torch.nn.init.uniform_(tensor, 0.5, 1)
    path = tmp_path / "resnet.onnx"
    model, fired = rewrite(path, export(network, torch.randn(1, 3, 64, 64), path, dynamo))
    assert fired == {"conv_bn": 20}
    assert "BatchNormalization" not in operators(model.graph)
    assert not [each.name for each in model.graph.initializer if "running" in each.name]


@pytest.mark.parametrize("dynamo", EXPORTERS)
def test_bert(tmp_path, dynamo):
    import torch
    import transformers

    def spelled_out_gelu(x):
        return x * 0.5 * (1.0 + torch.erf(x / 2**0.5))

    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 64}
    config = transformers.BertConfig(vocab_size=99, initializer_range=0.3, return_dict=False, use_cache=False, **sizes)

    class Bert(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.bert = transformers.BertModel(config)
            for layer in self.bert.encoder.layer:
                del layer.intermediate.intermediate_act_fn
                layer.intermediate.intermediate_act_fn = spelled_out_gelu

        def forward(self, x):
            return self.bert(x)

    path = tmp_path / "bert.onnx"
    model, fired = rewrite(path, export(Bert(), torch.randint(99, (2, 8)), path, dynamo))
    assert fired == {"gelu": 2}, "its products have rank 3, so none is a Gemm"
    assert "Erf" not in operators(model.graph)


STATISTICS = {"w": (4, 1, 3, 3), "s": 4, "t": 4, "m": 4, "v": 4}


def conv_bn(inputs="", operands="x, w", outputs="", **weights):
    return parse(
        f"""g (float[1,2,5,5] x {inputs}) => (float[1,4,2,2] y {outputs}) {{
            c = Conv <group = 2, strides = [2, 2]> ({operands})
            y = BatchNormalization <epsilon = 0.25> (c, s, t, m, v) }}""",
        **STATISTICS,
        **weights,
    )


@pytest.mark.parametrize(
    ("model", "left", "initialisers"),
    [
        (conv_bn(), ["Conv"], 2),
        (conv_bn(operands="x, w, b", b=4), ["Conv"], 2),
        (conv_bn(", float[4] b", "x, w, b"), ["Mul", "Add", "Conv"], 3),
        (conv_bn(outputs=", float[4] s"), ["Conv"], 3),
        (conv_bn(outputs=", float[1,4,2,2] c"), ["Conv", "BatchNormalization"], 5),
        (conv_bn(", float[4] m"), ["Conv", "BatchNormalization"], 5),
    ],
    ids=["plain", "bias", "computed-bias", "shared-weight", "escapes", "overridable-weight"],
)
def test_conv_bn(saved, model, left, initialisers):
    result, _ = rewrite(saved(model))
    assert operators(result.graph) == left
    assert len(result.graph.initializer) == initialisers


def test_a_norm_in_training_mode_stays(saved):
    model = conv_bn()
    model.graph.node[1].attribute.append(onnx.helper.make_attribute("training_mode", 1))
    model.graph.node[1].output.extend(["new_mean", "new_variance"])
    assert not rewrite(saved(model))[1]


def test_explain_names_the_node(saved):
    run = onnx_opt("--explain", "--check", saved(conv_bn(outputs=", float[1,4,2,2] c")))
    assert "model.onnx:2:1:" in run.stderr.decode()
    assert "also used outside" in run.stderr.decode()


def test_weights_in_another_file_stay(saved):
    path = saved(conv_bn(), save_as_external_data=True, size_threshold=0)
    assert not rewrite(path)[1]
    assert "not float32 data in this file" in json.loads(path.with_suffix(".json").read_text())["refusals"][0]["reason"]


@pytest.mark.parametrize(
    ("element", "x", "w", "b", "y", "fires"),
    [
        ("float", "N,3", "3,4", "[4]", "N,4", True),
        ("double", "2,3", "3,4", "[2,1]", "2,4", True),
        ("float", "2,3", "3,4", "", "2,4", True),
        ("float", "5,2,3", "3,4", "[4]", "5,2,4", False),
        ("float", "3", "3,4", "[4]", "4", False),
        ("float", "2,3", "3,4", "[1,2,4]", "1,2,4", False),
        ("float", "N,3", "3,4", "[2,4]", "2,4", False),
        ("float", "2,3", "3,1", "[4]", "2,4", False),
        ("int32", "2,3", "3,4", "[4]", "2,4", False),
    ],
)
def test_gemm_only_where_ranks_allow(saved, element, x, w, b, y, fires):
    text = f"g (T[{x}] x, T[{w}] w, T{b} b) => (T[{y}] y) {{ p = MatMul(x, w) y = Add(b, p) }}"
    model, _ = rewrite(saved(parse(text.replace("T", element))))
    assert operators(model.graph) == (["Gemm"] if fires else ["MatMul", "Add"])


def test_ranks_are_followed_through_layers(saved):
    text = """g (float[N,3] x) => (float[N,3] y) {
        p = MatMul(x, w) q = Add(p, b) r = Relu(q) t = Transpose(w) u = MatMul(r, t) y = Add(u, c) }"""
    assert rewrite(saved(parse(text, w=(3, 4), b=4, c=3)))[1] == {"gemm": 2}


@pytest.mark.parametrize(
    ("first", "second", "cancels"),
    [("1,2,0", "2,0,1", True), ("", "", True), ("2,1,0", "", True), ("1,2,0", "1,2,0", False), ("", "0,2,1", False)],
)
def test_transposes(saved, first, second, cancels):
    first, second = (f"<perm = [{order}]>" if order else "" for order in (first, second))
    text = f"g (float[3,3,3] x) => (float[3,3,3] y) {{ t = Transpose {first} (x) y = Transpose {second} (t) }}"
    model, _ = rewrite(saved(parse(text)))
    assert operators(model.graph) == (["Identity"] if cancels else ["Transpose", "Transpose"])


@pytest.mark.parametrize(
    ("tail", "half", "opset", "fires"),
    [
        ("m = Mul(x, a) y = Mul(m, h)", "float {0.5}", 20, True),
        ("m = Mul(h, a) y = Mul(x, m)", "float {0.5}", 20, True),
        ("m = Mul(x, h) y = Mul(a, m)", "float {0.5}", 20, True),
        ("m = Mul(x, a) y = Mul(m, h)", "float {0.5}", 18, False),
        ("m = Mul(x, a) y = Mul(m, h)", "float {0.501}", 20, False),
        ("m = Mul(x, a) y = Mul(m, h)", "float[1] {0.5}", 20, False),
        ("m = Mul(e, a) y = Mul(m, h)", "float {0.5}", 20, False),
    ],
)
def test_gelu(saved, tail, half, opset, fires):
    text = f"""g (float[4] x) => (float[4] y) {{
        r = Constant <value_float = 1.4142135> () o = Constant <value = float {{1}}> () h = Constant <value = {half}> ()
        d = Div(x, r) e = Erf(d) a = Add(o, e) {tail} }}"""
    model, _ = rewrite(saved(parse(text, opset)))
    assert operators(model.graph) == ["Gelu"] if fires else "Erf" in operators(model.graph)


def test_subgraphs_are_rewritten_and_keep_what_they_capture(saved):
    text = """g (float[2,2] x, bool c, int64 n) => (float[2,2] y, float[2,2] z) {
        t = Transpose(x) u = Transpose(t)
        y = If (c) <then_branch = a () => (float[2,2] r) { p = Transpose(u) r = Transpose(p) },
                    else_branch = b () => (float[2,2] s) { s = Neg(t) }>
        z = Loop (n, , y) <body = l (int64 i, bool go, float[2,2] x) => (bool on, float[2,2] sum) {
            on = Identity(go) twice = Add(x, x) sum = Sub(twice, u) }> }"""
    feeds = {"x": np.arange(4, dtype="f").reshape(2, 2), "c": np.array(True), "n": np.array(3)}
    model, fired = rewrite(saved(parse(text)), feeds)
    assert fired == {"transposes": 2}
    assert operators(model.graph) == ["Transpose", "If", "Loop"]
    assert operators(model.graph.node[1].attribute[0].g) == ["Identity"]


def test_all_that_no_rule_touches_survives(saved):
    def model(start):
        parsed = onnx.parser.parse_model(f"""
            <ir_version: 10, opset_import: ["" : 21, "mine" : 1], producer_name: "me", metadata_props: ["k": "v"]>
            g (float[2,2] x) => (float[2,1] y, float[2,1] z) <float[1] unused = {{3}}, float top = {{1.5}}> {{
                {start}
                k = Clip(m, , top)
                y, z = Split <axis = 1, num_outputs = 2> (k) }}
            <domain: "mine", opset_import: ["" : 21]> Transpose <note> (a) => (b) {{ b = Neg(a) }}""")
        parsed.graph.node[-1].metadata_props.add(key="newer than", value="the adapter's schema")
        return parsed

    mine = 'l = mine.Transpose <note = "n"> ({}) m = mine.Transpose(l)'
    result, _ = rewrite(saved(model("t = Transpose(x) u = Transpose(t) " + mine.format("u"))))
    assert result == model(mine.format("x"))


def test_an_untouched_model_keeps_its_bytes(saved):
    path = saved(parse("g (float[2] x) => (float[2] y) { y = Relu(x) }"))
    assert onnx_opt(path).stdout == path.read_bytes()


def test_every_truncation_is_an_error(tmp_path):
    whole = conv_bn().SerializeToString()
    for size in range(len(whole)):
        (tmp_path / f"{size}.onnx").write_bytes(whole[:size])
    run = onnx_opt("--write", tmp_path, expect=2)
    assert run.stderr.count(b"truncated") == len(whole)
    assert all(path.read_bytes() == whole[: int(path.stem)] for path in tmp_path.iterdir())


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("y = Relu(t) t = Relu(x)", "'t' is used, but nothing before defines it"),
        ("y = Relu(x) y = Relu(x)", "'y' is defined twice"),
        ("t = Relu(x)", "'y' is used, but nothing before defines it"),
        ("y = mine.Relu(x)", "does not import the domain 'mine'"),
    ],
)
def test_an_invalid_model_gives_an_error_and_no_output(saved, body, message):
    run = onnx_opt(saved(parse(f"g (float[2] x) => (float[2] y) {{ {body} }}")), expect=2)
    assert message in run.stderr.decode()
    assert run.stdout == b""
