"""Rewrites live PyTorch and MindSpore networks."""

from graft._optimize import optimize
from graft._report import FixedBranch, Refusal, Report, Rewrite

__all__ = ["FixedBranch", "Refusal", "Report", "Rewrite", "optimize"]
