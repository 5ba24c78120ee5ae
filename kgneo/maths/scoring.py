"""The scoring functions of knowledge graph embeddings.

Each returns its score and, unless `w` is 0, adds `w` times its gradient to `dh`, `dr` and `dt`. Where an entity or
a relation has two vectors, they are the two halves of its row.
"""

from typing import Any

import numpy as np

from kgneo.maths import compiled

MODELS = ("transe", "transh", "transd", "distmult", "complex", "simple", "rotate")
GAMMA = 6.0
ZERO, ONE, HALF = np.float32(0), np.float32(1), np.float32(0.5)


@compiled.fast
def _transe(h: Any, r: Any, t: Any, w: Any, dh: Any, dr: Any, dt: Any) -> Any:
    """-‖h + r - t‖₁ (Bordes and others, 2013)."""
    score = ZERO
    for i in range(len(h)):
        score -= abs(h[i] + r[i] - t[i])
    if w:
        for i in range(len(h)):
            step = -w if h[i] + r[i] - t[i] > 0 else w
            dh[i] += step
            dr[i] += step
            dt[i] -= step
    return score


@compiled.fast
def _transh(h: Any, r: Any, t: Any, w: Any, dh: Any, dr: Any, dt: Any) -> Any:
    """TransE on the relation's hyperplane, whose normal is the second half of `r` (Wang and others, 2014)."""
    n = len(h)
    normal, along, score, back = r[n:], ZERO, ZERO, ZERO
    for i in range(n):
        along += normal[i] * (h[i] - t[i])
    for i in range(n):
        gap = h[i] - t[i] - along * normal[i] + r[i]
        score -= abs(gap)
        back += -normal[i] if gap > 0 else normal[i]
    if w:
        turn = dr[n:]
        for i in range(n):
            step = -w if h[i] - t[i] - along * normal[i] + r[i] > 0 else w
            dh[i] += step - w * back * normal[i]
            dt[i] -= step - w * back * normal[i]
            dr[i] += step
            turn[i] -= step * along + w * back * (h[i] - t[i])
    return score


@compiled.fast
def _transd(h: Any, r: Any, t: Any, w: Any, dh: Any, dr: Any, dt: Any) -> Any:
    """TransE after each entity x moves by (x_p·x)·r_p (Ji and others, 2015)."""
    n = len(h) // 2
    hp, rp, tp, along, score, back = h[n:], r[n:], t[n:], ZERO, ZERO, ZERO
    for i in range(n):
        along += hp[i] * h[i] - tp[i] * t[i]
    for i in range(n):
        gap = h[i] - t[i] + along * rp[i] + r[i]
        score -= abs(gap)
        back += -rp[i] if gap > 0 else rp[i]
    if w:
        dhp, drp, dtp = dh[n:], dr[n:], dt[n:]
        for i in range(n):
            step = -w if h[i] - t[i] + along * rp[i] + r[i] > 0 else w
            dh[i] += step + w * back * hp[i]
            dt[i] -= step + w * back * tp[i]
            dr[i] += step
            drp[i] += step * along
        for i in range(n):
            dhp[i] += w * back * h[i]
            dtp[i] -= w * back * t[i]
    return score


@compiled.fast
def _distmult(h: Any, r: Any, t: Any, w: Any, dh: Any, dr: Any, dt: Any) -> Any:
    """⟨h, r, t⟩ (Yang and others, 2015)."""
    score = ZERO
    for i in range(len(h)):
        score += h[i] * r[i] * t[i]
    if w:
        for i in range(len(h)):
            dh[i] += w * r[i] * t[i]
            dr[i] += w * h[i] * t[i]
            dt[i] += w * h[i] * r[i]
    return score


@compiled.fast
def _complex(h: Any, r: Any, t: Any, w: Any, dh: Any, dr: Any, dt: Any) -> Any:
    """Re⟨h, r, conj(t)⟩, with the imaginary parts second (Trouillon and others, 2016)."""
    n = len(h) // 2
    return (
        _distmult(h[:n], r[:n], t[:n], w, dh[:n], dr[:n], dt[:n])
        + _distmult(h[n:], r[:n], t[n:], w, dh[n:], dr[:n], dt[n:])
        + _distmult(h[:n], r[n:], t[n:], w, dh[:n], dr[n:], dt[n:])
        - _distmult(h[n:], r[n:], t[:n], -w, dh[n:], dr[n:], dt[:n])
    )


@compiled.fast
def _simple(h: Any, r: Any, t: Any, w: Any, dh: Any, dr: Any, dt: Any) -> Any:
    """An entity has a vector as a head and one as a tail, and a relation has an inverse (Kazemi and Poole, 2018)."""
    n = len(h) // 2
    return HALF * (
        _distmult(h[:n], r[:n], t[n:], HALF * w, dh[:n], dr[:n], dt[n:])
        + _distmult(t[:n], r[n:], h[n:], HALF * w, dt[:n], dr[n:], dh[n:])
    )


@compiled.fast
def _rotate(h: Any, r: Any, t: Any, w: Any, dh: Any, dr: Any, dt: Any) -> Any:
    """γ - Σ|h·r - t|, where `r` is kept on the unit circle (Sun and others, 2019)."""
    n = len(h) // 2
    hi, ri, ti, dhi, dri, dti, score = h[n:], r[n:], t[n:], dh[n:], dr[n:], dt[n:], np.float32(GAMMA)
    for i in range(n):
        real, imaginary = h[i] * r[i] - hi[i] * ri[i] - t[i], h[i] * ri[i] + hi[i] * r[i] - ti[i]
        score -= np.sqrt(real * real + imaginary * imaginary)
    if w:
        for i in range(n):
            real, imaginary = h[i] * r[i] - hi[i] * ri[i] - t[i], h[i] * ri[i] + hi[i] * r[i] - ti[i]
            step = -w / (np.sqrt(real * real + imaginary * imaginary) + np.float32(1e-9))
            real, imaginary = step * real, step * imaginary
            dh[i] += real * r[i] + imaginary * ri[i]
            dhi[i] += imaginary * r[i] - real * ri[i]
            dr[i] += real * h[i] + imaginary * hi[i]
            dri[i] += imaginary * h[i] - real * hi[i]
            dt[i] -= real
            dti[i] -= imaginary
    return score


@compiled.fast
def score(model: int, h: Any, r: Any, t: Any, w: Any, dh: Any, dr: Any, dt: Any) -> Any:
    """The function at a place in MODELS."""
    if model == 0:
        return _transe(h, r, t, w, dh, dr, dt)
    if model == 1:
        return _transh(h, r, t, w, dh, dr, dt)
    if model == 2:
        return _transd(h, r, t, w, dh, dr, dt)
    if model == 3:
        return _distmult(h, r, t, w, dh, dr, dt)
    if model == 4:
        return _complex(h, r, t, w, dh, dr, dt)
    if model == 5:
        return _simple(h, r, t, w, dh, dr, dt)
    return _rotate(h, r, t, w, dh, dr, dt)
