"""Folding against torch.fx, on real models."""

import mindcv
import mindspore
import pytest
import timm
import torch
import torchvision
from networks import folded, randomised
from torch.fx.experimental import optimization

pytestmark = pytest.mark.full

TORCHVISION = """alexnet convnext_tiny densenet121 efficientnet_b0 efficientnet_v2_s googlenet inception_v3 maxvit_t
mnasnet0_5 mobilenet_v2 mobilenet_v3_small regnet_x_400mf regnet_y_400mf resnet18 resnet50 resnext50_32x4d
shufflenet_v2_x0_5 squeezenet1_1 swin_t swin_v2_t vgg11_bn vit_b_32 wide_resnet50_2"""
TIMM = """resnet10t res2net50_48w_2s resnest14d seresnet18 skresnet18 dla34 hrnet_w18_small ghostnet_050 legacy_xception
selecsls42 legacy_seresnet18 levit_128s efficientvit_m0 repghostnet_050 tiny_vit_5m_224 efficientformer_l1 repvit_m0_9
visformer_tiny xcit_nano_12_p16_224 hgnetv2_b0 mobilenetv3_small_050 densenet121"""
KNOWN = {"resnet18": 20, "resnet50": 53, "mobilenet_v2": 52, "densenet121": 59}


def fx_pairs(network, monkeypatch):
    """None if fx cannot trace it."""
    pairs = set()
    monkeypatch.setattr(optimization, "fuse_conv_bn_eval", lambda conv, norm: pairs.add(norm) or conv)
    monkeypatch.setattr(optimization, "fuse_linear_bn_eval", lambda linear, _: linear)
    try:
        optimization.fuse(network, inplace=True)
    except Exception:
        return None
    return len(pairs)


def check(network, size, monkeypatch):
    _, report = folded(randomised(network), torch.randn(1, 3, size, size))
    count, peer = len(report.rewrites), fx_pairs(network, monkeypatch)
    print(f"graft {count}, fx {peer}, fixed {len(report.fixed)}")
    assert count >= (1 if peer is None else peer), report.refusals[:3]
    return count


@pytest.fixture(autouse=True)
def seeded():
    """With some weights, a model's attention magnifies float32 rounding past the tolerance."""
    torch.manual_seed(0)


@pytest.fixture(autouse=True)
def quick_weights(monkeypatch):
    """Drawing from a truncated normal distribution takes longer than all the rest."""
    monkeypatch.setattr(torch.nn.init, "trunc_normal_", lambda values, **_: torch.nn.init.uniform_(values, -0.05, 0.05))


@pytest.mark.parametrize("name", TORCHVISION.split())
def test_torchvision(name, monkeypatch):
    options = {"init_weights": False} if name in ("googlenet", "inception_v3") else {}
    size = 224 if "vit" in name else 96
    count = check(torchvision.models.get_model(name, **options), size, monkeypatch)
    assert name not in KNOWN or count == KNOWN[name]


@pytest.mark.parametrize("name", TIMM.split())
def test_timm(name, monkeypatch):
    check(timm.create_model(name), 224 if "vi" in name or "former" in name else 64, monkeypatch)


@pytest.mark.parametrize(("name", "count"), [("resnet18", 20), ("mobilenet_v2_035_96", 52)])
def test_mindcv(name, count):
    x = mindspore.Tensor(torch.randn(1, 3, 64, 64).numpy())
    assert len(folded(randomised(mindcv.create_model(name)), x)[1].rewrites) == count
