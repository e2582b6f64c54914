"""Rewrites live PyTorch and MindSpore networks."""
