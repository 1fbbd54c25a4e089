"""Everything in a Llama but its large matrix products, fused into loops that Numba turns into vector code.

Numba has no bfloat16, so such arrays arrive as uint16; `_widen` and `_narrow` take that or float32.
Loops that sum hold no stores, so their order of addition cannot depend on where arrays lie in memory.
This is one file because Numba's cache does not notice edits to a function inlined from another.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic
from numpy import float32, ndarray

kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath={"nsz", "arcp", "contract", "reassoc"})
_INT32, _FLOAT = ir.IntType(32), ir.FloatType()
_ZERO, _ONE, _LOWEST = float32(0), float32(1), float32(-1e30)


@intrinsic
def _widen(_: Any, value: Any) -> Any:
    """A stored value as float32."""

    def build(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        if value == types.float32:
            return arguments[0]
        return builder.bitcast(builder.shl(builder.zext(arguments[0], _INT32), _INT32(16)), _FLOAT)

    return types.float32(value), build


@intrinsic
def _narrow(_: Any, value: Any, array: Any) -> Any:
    """A float32, rounded to what `array` stores."""

    def build(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        if array.dtype == types.float32:
            return arguments[0]
        rounded = builder.add(builder.bitcast(arguments[0], _INT32), _INT32(0x8000))
        return builder.trunc(builder.lshr(rounded, _INT32(16)), ir.IntType(16))

    return array.dtype(types.float32, array), build


@intrinsic
def _larger(_: Any, first: Any, second: Any) -> Any:
    """Unlike Python's `max`, this can be vectorised."""

    def build(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        maximum = builder.module.declare_intrinsic("llvm.maxnum", [_FLOAT], ir.FunctionType(_FLOAT, [_FLOAT] * 2))
        return builder.call(maximum, arguments, fastmath=["nnan", "nsz"])

    return types.float32(types.float32, types.float32), build


@intrinsic
def _power_of_two(_: Any, whole: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        exponent = builder.add(builder.fptosi(arguments[0], _INT32), _INT32(127))
        return builder.bitcast(builder.shl(exponent, _INT32(23)), _FLOAT)

    return types.float32(types.float32), build


@njit(fastmath={"contract"}, forceinline=True)
def _exp(x: float32) -> float32:
    """exp(x) for x up to 88, to a relative 1e-6 near zero. The C library's cannot be vectorised.

    It stops falling at 2**-60: products of smaller values would be denormal, which is very slow.
    """
    power = _larger(x * float32(1.442695041), float32(-60))
    whole = np.floor(power + float32(0.5))
    rest = (power - whole) * float32(0.6931471806)
    series = float32(1 / 24) + rest * (float32(1 / 120) + rest * float32(1 / 720))
    series = _ONE + rest * (_ONE + rest * (float32(1 / 2) + rest * (float32(1 / 6) + rest * series)))
    return series * _power_of_two(whole)


@njit(fastmath={"contract"}, forceinline=True, error_model="numpy")
def _sigmoid(x: float32) -> float32:
    return _ONE / (_ONE + _exp(-_larger(x, float32(-40))))


@kernel
def add_to(totals: ndarray, values: ndarray) -> None:
    flat_totals, flat_values = totals.reshape(-1), values.reshape(-1)
    for i in range(len(flat_totals)):
        flat_totals[i] += _widen(flat_values[i])


@kernel
def add_rows(totals: ndarray, places: ndarray, values: ndarray) -> None:
    for row, place in enumerate(places):
        for i in range(totals.shape[1]):
            totals[place, i] += values[row, i]


@kernel
def add_and_normalise(
    residual: ndarray, branch: ndarray, gain: ndarray, epsilon: float, unit: ndarray, scales: ndarray, out: ndarray
) -> None:
    """Add a branch's output to the residual stream, then apply RMSNorm. `unit` is `out` before the gain."""
    n_rows, width = residual.shape
    for row in range(n_rows):
        for i in range(width):
            residual[row, i] += _widen(branch[row, i])
        squares = _ZERO
        for i in range(width):
            squares += residual[row, i] * residual[row, i]
        scales[row] = scale = _ONE / np.sqrt(squares / float32(width) + float32(epsilon))
        for i in range(width):
            unit[row, i] = value = residual[row, i] * scale
            out[row, i] = _narrow(value * gain[i], out)


@kernel
def normalise_backward(
    d_out: ndarray,
    gain: ndarray,
    unit: ndarray,
    scales: ndarray,
    d_gain: ndarray,
    d_residual: ndarray,
    d_branch: ndarray,
) -> None:
    """Add to `d_gain` and `d_residual`; `d_branch` is the latter in the matrix products' precision."""
    n_rows, width = unit.shape
    for row in range(n_rows):
        along = _ZERO
        for i in range(width):
            along += _widen(d_out[row, i]) * gain[i] * unit[row, i]
        along, scale = along / float32(width), scales[row]
        for i in range(width):
            d_gain[i] += _widen(d_out[row, i]) * unit[row, i]
        for i in range(width):
            total = d_residual[row, i] + scale * (_widen(d_out[row, i]) * gain[i] - along * unit[row, i])
            d_residual[row, i] = total
            d_branch[row, i] = _narrow(total, d_branch)


@kernel
def gated(gate_and_up: ndarray, out: ndarray) -> None:
    """SwiGLU: silu(gate) * up."""
    n_rows, width = out.shape
    for row in range(n_rows):
        gates, ups = gate_and_up[row, :width], gate_and_up[row, width:]
        for i in range(width):
            gate = _widen(gates[i])
            out[row, i] = _narrow(gate * _sigmoid(gate) * _widen(ups[i]), out)


@kernel
def gated_backward(gate_and_up: ndarray, d_out: ndarray) -> None:
    """Replace `gate_and_up` with its gradient."""
    n_rows, width = d_out.shape
    for row in range(n_rows):
        gates, ups = gate_and_up[row, :width], gate_and_up[row, width:]
        for i in range(width):
            gate = _widen(gates[i])
            sigmoid = _sigmoid(gate)
            passed = _widen(d_out[row, i]) * sigmoid
            gates[i] = _narrow(passed * _widen(ups[i]) * (_ONE + gate - gate * sigmoid), gates)
            ups[i] = _narrow(passed * gate, ups)


@kernel
def cross_entropy(logits: ndarray, targets: ndarray, scale: float, nats: ndarray) -> None:
    """Write each row's loss to `nats`, and replace its logits with the gradient of `scale` times that."""
    size = logits.shape[1]
    odds = np.empty(size, float32)
    for row in range(len(targets)):
        top, total, target = _LOWEST, _ZERO, targets[row]
        for i in range(size):
            top = _larger(top, _widen(logits[row, i]))
        for i in range(size):
            odds[i] = _exp(_widen(logits[row, i]) - top)
        for i in range(size):
            total += odds[i]
        nats[row] = np.log(total) + (top - _widen(logits[row, target]))
        odds[target] -= total
        factor = float32(scale) / total
        for i in range(size):
            logits[row, i] = _narrow(odds[i] * factor, logits)


@kernel
def attend(
    qkv: ndarray, bounds: ndarray, cosines: ndarray, sines: ndarray, heads: ndarray, weights: ndarray, out: ndarray
) -> None:
    """Causal attention with rotary positions inside each window.

    The cosines and sines carry the softmax's scale, its square root each. Kept for the backward pass are
    `heads` [(query, key, value) x head, row, size] and the softmax's `weights`.
    """
    n_heads, size = len(heads) // 3, heads.shape[2]
    half, used = size // 2, 0
    for window in range(len(bounds) - 1):
        start, stop = bounds[window], bounds[window + 1]
        length = stop - start
        for position in range(length):
            row = start + position
            for head in range(2 * n_heads):
                for i in range(half):
                    a, b = _widen(qkv[row, head * size + i]), _widen(qkv[row, head * size + half + i])
                    heads[head, row, i] = a * cosines[position, i] - b * sines[position, i]
                    heads[head, row, half + i] = b * cosines[position, i] + a * sines[position, i]
            for head in range(2 * n_heads, 3 * n_heads):
                for i in range(size):
                    heads[head, row, i] = _widen(qkv[row, head * size + i])
        mixed = np.empty((length, size), float32)
        for head in range(n_heads):
            scores = weights[used : used + length * length].reshape(length, length)
            used += length * length
            np.dot(heads[head, start:stop], heads[n_heads + head, start:stop].T, scores)
            _causal_softmax(scores)
            np.dot(scores, heads[2 * n_heads + head, start:stop], mixed)
            for position in range(length):
                for i in range(size):
                    out[start + position, head * size + i] = _narrow(mixed[position, i], out)


@kernel
def _causal_softmax(scores: ndarray) -> None:
    length = len(scores)
    for query in range(length):
        top = _LOWEST
        for key in range(query + 1):
            top = _larger(top, scores[query, key])
        for key in range(length):
            scores[query, key] = scores[query, key] - top if key <= query else _LOWEST
    flat = scores.reshape(-1)
    for i in range(len(flat)):
        flat[i] = _exp(flat[i]) if flat[i] > _LOWEST else _ZERO
    for query in range(length):
        total = _ZERO
        for key in range(length):
            total += scores[query, key]
        for key in range(length):
            scores[query, key] /= total


@kernel
def attend_backward(
    d_out: ndarray, bounds: ndarray, cosines: ndarray, sines: ndarray, heads: ndarray, weights: ndarray, d_qkv: ndarray
) -> None:
    n_heads, size = len(heads) // 3, heads.shape[2]
    half, used = size // 2, 0
    for window in range(len(bounds) - 1):
        start, stop = bounds[window], bounds[window + 1]
        length = stop - start
        d_mixed, d_scores = np.empty((length, size), float32), np.empty((length, length), float32)
        d_heads = np.empty((3 * n_heads, length, size), float32)
        for head in range(n_heads):
            shares = weights[used : used + length * length].reshape(length, length)
            used += length * length
            for position in range(length):
                for i in range(size):
                    d_mixed[position, i] = _widen(d_out[start + position, head * size + i])
            np.dot(shares.T, d_mixed, d_heads[2 * n_heads + head])
            np.dot(d_mixed, heads[2 * n_heads + head, start:stop].T, d_scores)
            for query in range(length):
                mean = _ZERO
                for key in range(length):
                    mean += shares[query, key] * d_scores[query, key]
                for key in range(length):
                    d_scores[query, key] = shares[query, key] * (d_scores[query, key] - mean)
            np.dot(d_scores, heads[n_heads + head, start:stop], d_heads[head])
            np.dot(d_scores.T, heads[head, start:stop], d_heads[n_heads + head])
        for position in range(length):
            row = start + position
            for head in range(2 * n_heads):
                for i in range(half):
                    a, b = d_heads[head, position, i], d_heads[head, position, half + i]
                    d_qkv[row, head * size + i] = _narrow(a * cosines[position, i] + b * sines[position, i], d_qkv)
                    d_qkv[row, head * size + half + i] = _narrow(b * cosines[position, i] - a * sines[position, i], d_qkv)
            for head in range(2 * n_heads, 3 * n_heads):
                for i in range(size):
                    d_qkv[row, head * size + i] = _narrow(d_heads[head, position, i], d_qkv)
