"""`run_models.py PACKAGE FILE` runs small models, and saves each one's output and its calls of the fused operators."""

import collections
import pickle
import sys
from pathlib import Path

import numpy as np

TEXT = {
    "vocab_size": 64,
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "head_dim": 16,
    "pad_token_id": 0,
}
LANGUAGE_MODELS = """
    Llama Mistral Qwen2 Qwen3 Gemma Gemma2 Phi3 Granite Olmo2 Helium Glm Glm4 SmolLM3 Arcee Mixtral Cohere Cohere2
    Deberta GPT2 Bloom Esm Albert
"""
VISION_MODELS = {
    "convit_tiny": 224,
    "crossvit_tiny_240": 240,
    "tnt_s_patch16_224": 224,
    "volo_d1_224": 224,
    "davit_tiny": 64,
    "shvit_s1": 64,
    "efficientvit_m0": 224,
}
calls = collections.Counter()


def count(module, *names):
    def counted(name, function):
        return lambda *arguments, **keywords: calls.update([name]) or function(*arguments, **keywords)

    for name in names:
        setattr(module, name, counted(name, getattr(module, name)))


def image(size):
    return np.random.default_rng(0).normal(size=(1, 3, size, size)).astype("float32")


def seeded_torch():
    import torch

    count(torch.nn.functional, "silu", "gelu", "rms_norm", "layer_norm", "scaled_dot_product_attention")
    torch.set_grad_enabled(False)
    torch.manual_seed(0)
    return torch


def transformers_outputs():
    torch = seeded_torch()
    import transformers

    for name in LANGUAGE_MODELS.split():
        model = getattr(transformers, f"{name}Model")(getattr(transformers, f"{name}Config")(**TEXT)).eval()
        yield name, model(torch.arange(1, 13)[None])[0].numpy()
    config = transformers.ChameleonVQVAEConfig(
        base_channels=32, channel_multiplier=[1, 1], num_res_blocks=1, resolution=16, latent_channels=32
    )
    encoder = transformers.models.chameleon.modeling_chameleon.ChameleonVQVAEEncoder(config).eval()
    yield "ChameleonVQVAE", encoder(torch.tensor(image(16))).numpy()


def timm_outputs():
    torch = seeded_torch()
    import timm

    for name, size in VISION_MODELS.items():
        yield name, timm.create_model(name).eval().forward_features(torch.tensor(image(size)))[0].numpy()


def mindcv_outputs():
    import mindcv
    import mindspore

    count(mindspore.ops, "silu")
    mindspore.set_seed(0)
    for name in ("mixnet_s", "efficientnet_b0"):
        model = mindcv.create_model(name).set_train(False)
        yield name, model(mindspore.Tensor(image(64))).asnumpy()


if __name__ == "__main__":
    results = {}
    for name, output in globals()[f"{sys.argv[1]}_outputs"]():
        results[name] = output, calls.copy()
        calls.clear()
    Path(sys.argv[2]).write_bytes(pickle.dumps(results))
