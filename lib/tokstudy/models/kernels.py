"""Everything in a Llama but its large matrix products, fused into loops that Numba turns into vector code.

Numba has no bfloat16, so such arrays arrive as uint16; `_widen` and `_narrow` take that or float32.
Loops that sum hold no stores, so their order of addition cannot depend on where arrays lie in memory.
An index cast to uint64 is known not to wrap around, which lets its loop be vectorised.
This is one file because Numba's cache does not notice edits to a function inlined from another.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, njit, types
from numba.core import cgutils
from numpy import float32, ndarray

intrinsic: Any = extending.intrinsic  # its declared type counts an argument that callers do not pass
kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath={"nsz", "arcp", "contract", "reassoc"})
_INT32, _FLOAT = ir.IntType(32), ir.FloatType()
_ZERO, _ONE, _LOWEST = float32(0), float32(1), float32(-1e30)
TILE_ROWS, TILE_COLUMNS = 8, 16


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
    residual: ndarray,
    branch: ndarray,
    gain: ndarray,
    epsilon: float,
    unit: ndarray,
    scales: ndarray,
    out: ndarray,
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


@intrinsic
def _tile(_: Any, out: Any, left: Any, right: Any, row: Any, column: Any, first: Any, stop: Any) -> Any:
    """One tile of `out = left[:, first:stop] @ right[first:stop]`, summed in vector registers.

    Attention's products are so small that BLAS spends longer packing them than multiplying.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        row, column, first, stop = arguments[3:]
        vector = ir.VectorType(_FLOAT, TILE_COLUMNS)
        rows = [builder.add(row, row.type(offset)) for offset in range(TILE_ROWS)]

        def address(argument: int, indices: list[Any], of: Any) -> Any:
            kind = signature.args[argument]
            array = context.make_array(kind)(context, builder, arguments[argument])
            return builder.bitcast(cgutils.get_item_pointer(context, builder, kind, array, indices), of.as_pointer())

        sums = [cgutils.alloca_once_value(builder, vector(None)) for _ in rows]
        with cgutils.for_range(builder, stop, start=first) as loop:
            across = builder.load(address(2, [loop.index, column], vector), align=4)
            for at, total in zip(rows, sums, strict=True):
                lane = builder.insert_element(
                    vector(None), builder.load(address(1, [at, loop.index], _FLOAT)), _INT32(0)
                )
                factor = builder.shuffle_vector(lane, lane, ir.VectorType(_INT32, TILE_COLUMNS)(None))
                product = builder.fmul(factor, across, flags=["contract"])
                builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)
        for at, total in zip(rows, sums, strict=True):
            builder.store(builder.load(total), address(0, [at, column], vector), align=4)

    return types.void(out, left, right, *[types.int64] * 4), build


@kernel
def _pair_products(out: ndarray, queries: ndarray, keys: ndarray, length: int, transposed: ndarray) -> None:
    """`out = queries @ keys.T`, on and below the diagonal."""
    for key in range(length):
        for i in range(len(transposed)):
            transposed[i, key] = keys[key, i]
    for row in range(0, length, TILE_ROWS):
        for column in range(0, row + TILE_ROWS, TILE_COLUMNS):
            _tile(out, queries, transposed, row, column, 0, len(transposed))


@kernel
def _sum_earlier(out: ndarray, weights: ndarray, values: ndarray, length: int) -> None:
    """`out = weights @ values`, for weights that are zero above the diagonal."""
    for row in range(0, length, TILE_ROWS):
        for column in range(0, out.shape[1], TILE_COLUMNS):
            _tile(out, weights, values, row, column, 0, min(row + TILE_ROWS, length))


@kernel
def _sum_later(out: ndarray, weights: ndarray, values: ndarray, length: int) -> None:
    """`out = weights.T @ values`, for weights that are zero above the diagonal."""
    for row in range(0, length, TILE_ROWS):
        for column in range(0, out.shape[1], TILE_COLUMNS):
            _tile(out, weights.T, values, row, column, row, length)


@kernel
def _causal_softmax(scores: ndarray, length: int) -> None:
    for query in range(length):
        top = _LOWEST
        for key in range(query + 1):
            top = _larger(top, scores[query, key])
        for key in range(scores.shape[1]):
            scores[query, key] = scores[query, key] - top if key <= query else _LOWEST
    flat = scores[:length].reshape(-1)
    for i in range(len(flat)):
        flat[i] = _exp(flat[i]) if flat[i] != _LOWEST else _ZERO
    for query in range(length):
        total = _ZERO
        for key in range(scores.shape[1]):
            total += scores[query, key]
        for key in range(scores.shape[1]):
            scores[query, key] /= total


@kernel
def padded(size: int) -> int:
    """Whole tiles."""
    return size + -size % TILE_COLUMNS


@kernel
def attend(qkv: ndarray, bounds: ndarray, cosines: ndarray, sines: ndarray, out: ndarray) -> tuple[ndarray, ndarray]:
    """Causal attention with rotary positions inside each window.

    The cosines and sines each carry the square root of the softmax's scale. Returned for the backward
    pass are the rotated heads [(query, key, value) x head, row, size] and the softmax's weights.
    """
    half = cosines.shape[1]
    size, n_heads, lengths = 2 * half, out.shape[1] // (2 * half), bounds[1:] - bounds[:-1]
    heads = np.zeros((3 * n_heads, len(qkv) + TILE_ROWS, padded(size)), float32)
    weights = np.zeros(n_heads * sum([padded(length) ** 2 for length in lengths]), float32)
    mixed = np.zeros((padded(len(cosines)), padded(size)), float32)
    transposed = np.zeros((size, padded(len(cosines))), float32)
    parts, out_parts, used = qkv.reshape(len(qkv), 3 * n_heads, size), out.reshape(len(out), n_heads, size), 0
    for start, length in zip(bounds, lengths):  # noqa: B905 (Numba's zip has no `strict`)
        for position in range(length):
            row = start + position
            for head in range(2 * n_heads):
                for i in range(half):
                    a, b = _widen(parts[row, head, i]), _widen(parts[row, head, np.uint64(half + i)])
                    heads[head, row, i] = a * cosines[position, i] - b * sines[position, i]
                    heads[head, row, np.uint64(half + i)] = b * cosines[position, i] + a * sines[position, i]
            for head in range(2 * n_heads, 3 * n_heads):
                for i in range(size):
                    heads[head, row, i] = _widen(parts[row, head, i])
        for head in range(n_heads):
            scores = weights[used : used + padded(length) ** 2].reshape(padded(length), padded(length))
            used += scores.size
            _pair_products(scores, heads[head, start:], heads[n_heads + head, start:], length, transposed)
            _causal_softmax(scores, length)
            _sum_earlier(mixed, scores, heads[2 * n_heads + head, start:], length)
            for position in range(length):
                for i in range(size):
                    out_parts[start + position, head, i] = _narrow(mixed[position, i], out)
    out[bounds[-1] :] = 0
    return heads, weights


@kernel
def attend_backward(
    d_out: ndarray,
    bounds: ndarray,
    cosines: ndarray,
    sines: ndarray,
    heads: ndarray,
    weights: ndarray,
    d_qkv: ndarray,
) -> None:
    half, longest = cosines.shape[1], padded(len(cosines))
    size, n_heads, used = 2 * half, len(heads) // 3, 0
    d_mixed, d_scores = np.zeros((longest, padded(size)), float32), np.zeros((longest, longest), float32)
    d_heads, transposed = (
        np.zeros((3 * n_heads, longest, padded(size)), float32),
        np.zeros((size, longest), float32),
    )
    d_out_parts, d_parts = (
        d_out.reshape(len(d_out), n_heads, size),
        d_qkv.reshape(len(d_qkv), 3 * n_heads, size),
    )
    for start, length in zip(bounds, bounds[1:] - bounds[:-1]):  # noqa: B905
        for head in range(n_heads):
            shares = weights[used : used + padded(length) ** 2].reshape(padded(length), padded(length))
            used += shares.size
            for position in range(length):
                for i in range(size):
                    d_mixed[position, i] = _widen(d_out_parts[start + position, head, i])
            _sum_later(d_heads[2 * n_heads + head], shares, d_mixed, length)
            _pair_products(d_scores, d_mixed, heads[2 * n_heads + head, start:], length, transposed)
            for query in range(length):
                mean = _ZERO
                for key in range(len(shares)):
                    mean += shares[query, key] * d_scores[query, key]
                for key in range(len(shares)):
                    d_scores[query, key] = shares[query, key] * (d_scores[query, key] - mean)
            _sum_earlier(d_heads[head], d_scores, heads[n_heads + head, start:], length)
            _sum_later(d_heads[n_heads + head], d_scores, heads[head, start:], length)
        for position in range(length):
            row = start + position
            for head in range(2 * n_heads):
                for i in range(half):
                    a, b = d_heads[head, position, i], d_heads[head, position, np.uint64(half + i)]
                    cosine, sine = cosines[position, i], sines[position, i]
                    d_parts[row, head, i] = _narrow(a * cosine + b * sine, d_qkv)
                    d_parts[row, head, np.uint64(half + i)] = _narrow(b * cosine - a * sine, d_qkv)
            for head in range(2 * n_heads, 3 * n_heads):
                for i in range(size):
                    d_parts[row, head, i] = _narrow(d_heads[head, position, i], d_qkv)
    d_qkv[bounds[-1] :] = 0
