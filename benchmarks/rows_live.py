"""Live networks, against torch.fx and mindspore.rewrite."""

import contextlib
import functools
import importlib
import subprocess
import sys
import tempfile
from typing import Any
from unittest import mock

from measuring import PROJECT, Figures, Row, interleaved


def package(module: str) -> Any:
    """A module of the package that the `benchmarks` preset builds, brought up to date."""
    command = ["cmake", "--build", "--preset", "benchmarks", "--target", "graft-python"]
    subprocess.run(command, cwd=PROJECT, check=True, stdout=subprocess.DEVNULL)
    sys.path.insert(0, str(PROJECT / "build" / "benchmarks" / "python"))
    return importlib.import_module(module)


def against_fx() -> Figures:
    import torchvision
    from torch.fx.experimental import optimization

    graft = package("graft")
    network = torchvision.models.resnet152().eval()

    def peer() -> Any:
        # In place, so that fx copies no weights either. With no arithmetic it leaves the network as it was.
        return optimization.fuse(network, inplace=True)

    def ours() -> Any:
        return graft.optimize(network, rules=["torch.conv_bn"])

    with (
        mock.patch.object(optimization, "fuse_conv_bn_eval", lambda conv, _: conv),
        mock.patch("graft._torch.folded_weights", lambda conv, _: (conv.weight, conv.bias)),
    ):
        for side in (peer, ours):
            if any(type(layer).__name__ == "BatchNorm2d" for layer in side().modules()):
                raise RuntimeError(f"{side.__name__} left a BatchNorm")
        return interleaved(peer, ours, repetitions=15)


def against_mindspore() -> Figures:
    import mindcv
    import mindspore
    import mindspore.rewrite
    import numpy

    def edit(api: Any) -> Any:
        tree = api.SymbolTree.create(networks.pop())
        for node in list(tree.nodes(all_nodes=True)):
            if node.get_instance_type() is mindspore.nn.Conv2d:
                owner, targets = node.get_symbol_tree(), node.get_targets()
                added = api.Node.create_call_cell(mindspore.nn.ReLU(), targets, targets, name="added")
                owner.insert(owner.after(node), added)
        return tree.get_network()

    # mindspore.rewrite changes the network that it is given, so each run has its own.
    repetitions = 3
    networks = [mindcv.create_model("resnet50") for _ in range(2 * repetitions + 4)]
    sides = [functools.partial(edit, api) for api in (mindspore.rewrite, package("graft.rewrite"))]
    weights = {each.name: each for each in networks[-1].get_parameters()}
    mindspore.load_param_into_net(networks[-2], weights)
    x = mindspore.Tensor(numpy.random.default_rng(0).normal(size=(1, 3, 64, 64)), mindspore.float32)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        numpy.testing.assert_allclose(sides[0]()(x).asnumpy(), sides[1]()(x).asnumpy(), rtol=1e-4)
        return interleaved(sides[0], sides[1], repetitions)


ROWS = [Row("live-vs-fx", 3, against_fx), Row("live-vs-mindspore", 10, against_mindspore)]
