"""Fewer channels, with nothing cancelled. Sound comes in pieces of [frames, channels]."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray
lazy from scipy.fft import irfft, rfft

Frames = NDArray[np.float32]

_HOP_SECONDS = 0.01
_LEAST_KEPT = 0.25
"""The share of two sounds' power that their sum must keep. Below it, one is turned over."""
_CANCELLED = 0.1
"""A mean has cancelled where it keeps under this share of what unrelated channels would give."""


def folded(pieces: Iterable[Frames], rate: int, channels: int, count: int) -> Iterator[Frames]:
    """The mix of `channels` in `count`, 1 or 2. Each channel past the second goes to both sides.

    It is the plain mean, but for the moments and frequencies at which a channel would cancel the
    others. There it is added with the opposite sign.
    """
    if channels <= count:
        yield from pieces
        return
    hop = 1 << round(math.log2(_HOP_SECONDS * rate))
    window = np.sin(np.pi * (np.arange(2 * hop) + 0.5) / (2 * hop)).astype(np.float32)[:, None]
    held, tail = np.zeros((hop, channels), np.float32), np.zeros((1, hop, count), np.float32)
    lead, owed = hop, 0
    for piece in chain(pieces, [None]):
        owed += 0 if piece is None else len(piece)
        held = np.concatenate(
            [held, np.zeros((2 * hop, channels), "f4") if piece is None else piece]
        )
        hops = len(held) // hop
        if hops < 2:
            continue
        halves = held[: hops * hop].reshape(hops, hop, channels)
        held = held[(hops - 1) * hop :]
        spectra = rfft(np.concatenate([halves[:-1], halves[1:]], axis=1) * window, axis=1)
        frames = irfft(_mixed(spectra, count), axis=1) * window
        tails = np.concatenate([tail, frames[:, hop:]])
        mixed = (frames[:, :hop] + tails[:-1]).reshape(-1, count)[lead : lead + owed]
        tail, lead, owed = tails[-1:], 0, owed - len(mixed)
        if len(mixed):
            yield mixed


def _mixed(spectra: NDArray[np.complex64], count: int) -> NDArray[np.complex64]:
    total, others = spectra[..., :count], range(count, spectra.shape[-1])
    for number in others:
        added = spectra[..., [number]]
        apart = np.abs(total) ** 2 + np.abs(added) ** 2
        total = total + np.where(np.abs(total + added) ** 2 < _LEAST_KEPT * apart, -added, added)
    return total / np.float32(len(others) + 1)


def mean_cancels(pieces: Iterable[Frames], rate: int) -> bool:
    """Whether a tenth or more of the sound is in moments that the channels' mean would lose."""
    size, lost, whole = max(1, round(_HOP_SECONDS * rate)), 0.0, 0.0
    for piece in pieces:
        starts = np.arange(0, len(piece), size)
        apart = np.add.reduceat(np.square(piece).sum(axis=1), starts)
        together = np.add.reduceat(np.square(piece.sum(axis=1)), starts)
        lost += float(apart[together < _CANCELLED * apart].sum())
        whole += float(apart.sum())
    return lost > whole / 10
