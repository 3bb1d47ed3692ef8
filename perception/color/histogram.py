"""A thing's colours as a histogram, which tells it from others however it lies and is
lit."""

import numpy as np
from scipy import ndimage

from planproof.perception.frame import Floats

BINS = 14


def histogram(pixels: Floats) -> Floats:
    """Over tints, and over dark and light. Its entries add up to 1."""
    totals = pixels.sum(axis=1, dtype=float) + 30
    red = (pixels[:, 0] + 10.0) / totals
    blue = (pixels[:, 2] + 10.0) / totals
    samples = np.column_stack([red.clip(0.05, 0.75), blue.clip(0, 0.7), totals > 150])
    ranges = ((0.05, 0.75), (0, 0.7), (0, 1))
    counts, _ = np.histogramdd(samples, (BINS, BINS, 2), ranges)
    counts = ndimage.gaussian_filter(counts, (0.6, 0.6, 0.5))
    return np.asarray(counts.ravel() / max(counts.sum(), 1e-9))


def likeness(one: Floats, other: Floats) -> float:
    """The share that two histograms have in common."""
    return float(np.minimum(one, other).sum())


def is_plain(colors: Floats) -> bool:
    """Whether a histogram is of one paint."""
    return bool(np.sort(colors)[-12:].sum() > 0.7)
