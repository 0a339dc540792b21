"""PA and PAm, compiled. Dense and sparse rows advance one and the same state.

Each binary problem has a ``table`` with a row for each feature, so that a sparse row visits
one place in memory for each of its entries, and a vector of ``scalars``. With k running over
the negative and the positive class::

    weights      w = table[:, W] + sum(scalars[OWED_W + k] * table[:, SUM + k])
    their lag    u = table[:, LAG] + sum(scalars[OWED_LAG + k] * table[:, SUM + k])
    average      w - u / scalars[MASS]
    class mean   table[:, ORIGIN] + table[:, SUM + k] / scalars[TOTAL + k]

A pull adds a multiple of each class sum to w. The sparse loop only notes the multiple as owed,
which takes constant time. The lag is the sum of all changes to w, each multiplied by the
averaging mass of the rounds that came too early to see it.

Class sums are measured from an origin, the first row, so that a large offset never enters them.
A sparse row that lacks a column moves that column's origin to zero for good. This keeps the
difference between a row and the origin as sparse as the row, and it costs little accuracy: a
column that holds a zero has a mean of at most sqrt(n) standard deviations.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from olkcore._base.checks import Array
from olkcore._base.jit import jit

# Columns of a table. SUM and SQUARES (of deviations from the mean) are pairs, negative first.
W = 0
LAG = 1
SUM = 2
ORIGIN = 4
SQUARES = 5
#: A table's width says which proximal model it serves.
WIDTHS = {None: 2, "mean": 5, "qlda": 7}

# Scalars. PULLED adds up the pulls, and SHIFTED counts the columns whose origin is not zero.
BIAS, BIAS_LAG, ROUNDS, MASS, PULLED, SHIFTED = range(6)
# Pairs: each class's rows, their weight, its mean's squared distance from the origin, its debts.
COUNT, TOTAL, NORM, OWED_W, OWED_LAG = range(6, 16, 2)
N_SCALARS = 16

# A sparse row's gap is the row less the origin. Its ``products`` have a row for the gap and one
# for the origin, and a column for each class sum and then one for the gap.
OF_GAP = 0
OF_ORIGIN = 1
WITH_GAP = 2

VARIANTS = ("hard", "I", "II")
#: A loss below this is what rounding left of the last step on the same row, and earns no pull.
ROUNDING = 1e-9
#: Dense rows and wide tables outgrow the cache, so the loops ask for them this many entries early.
AHEAD = 128


def mirror(tables: Array, scalars: Array) -> tuple[Array, Array]:
    """Return the state that the opposite labels would have produced."""
    columns = [W, LAG, SUM + 1, SUM, ORIGIN, SQUARES + 1, SQUARES][: tables.shape[2]]
    tables = tables.take(columns, axis=2)
    scalars = scalars.copy()
    tables[:, :, [W, LAG]] *= -1
    for pair in (COUNT, TOTAL, NORM, OWED_W, OWED_LAG):
        scalars[:, [pair, pair + 1]] = scalars[:, [pair + 1, pair]]
    scalars[:, [BIAS, BIAS_LAG, OWED_W, OWED_W + 1, OWED_LAG, OWED_LAG + 1]] *= -1
    return tables, scalars


def readout(tables: Array, scalars: Array, average: bool) -> tuple[Array, Array]:
    """Return the mixture of table columns that gives each problem's weights, and its intercept."""
    mass = scalars[:, MASS]
    lag = np.divide(float(average), mass, out=np.zeros(len(mass)), where=mass > 0)
    mix = np.zeros((len(mass), max(tables.shape[2], SUM + 2)))
    mix[:, W] = 1.0
    mix[:, LAG] = -lag
    for k in range(2):
        mix[:, SUM + k] = scalars[:, OWED_W + k] - lag * scalars[:, OWED_LAG + k]
    return mix[:, : tables.shape[2]], scalars[:, BIAS] - lag * scalars[:, BIAS_LAG]


@intrinsic
def _prefetch(_: Any, address: Any) -> Any:
    """Ask the processor to start loading an address. This hint can change no result."""

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> None:
        pointer = ir.IntType(8).as_pointer()
        flag = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        hints = map(flag, (0, 2, 1))  # to be read, soon, as data
        builder.call(function, [builder.inttoptr(arguments[0], pointer), *hints])

    return types.void(types.uintp), generate


@jit
def _step_length(loss: float, squared_norm: float, C: float, variant: int) -> float:
    if loss <= 0.0 or squared_norm == 0.0:
        return 0.0
    if variant == 2:
        squared_norm += 0.5 / C
    alpha = loss / max(squared_norm, 1e-220)  # the floor keeps the quotient finite
    return min(C, alpha) if variant == 1 else alpha


@jit
def _share(weight: float) -> float:
    """Return a row's weight in the statistics, clipped so that no product of them overflows."""
    return min(max(weight, 1e-60), 1e60)


@jit
def _settle(table: Array, s: Array) -> None:
    """Pay the pulls that are owed, which changes neither the weights nor their average."""
    if s[OWED_W] == 0.0 and s[OWED_W + 1] == 0.0:
        return
    for j in range(len(table)):
        negative = table[j, SUM]
        positive = table[j, SUM + 1]
        if negative != 0.0 or positive != 0.0:  # memory that was never written stays unclaimed
            table[j, W] += s[OWED_W] * negative + s[OWED_W + 1] * positive
            table[j, LAG] += s[OWED_LAG] * negative + s[OWED_LAG + 1] * positive
    s[OWED_W] = s[OWED_W + 1] = s[OWED_LAG] = s[OWED_LAG + 1] = 0.0


@jit
def _measure(table: Array, s: Array) -> None:
    """Compute afresh the summaries of a table that the sparse loop keeps up to date."""
    per_negative = 1.0 / s[TOTAL] if s[TOTAL] > 0.0 else 0.0
    per_positive = 1.0 / s[TOTAL + 1] if s[TOTAL + 1] > 0.0 else 0.0
    negative = positive = shifted = 0.0
    for j in range(len(table)):
        negative += (table[j, SUM] * per_negative) ** 2
        positive += (table[j, SUM + 1] * per_positive) ** 2
        shifted += table[j, ORIGIN] != 0.0
    s[NORM] = negative
    s[NORM + 1] = positive
    s[SHIFTED] = shifted


@jit
def _release(table: Array, s: Array, kept: Array) -> None:
    """Move the origin to zero in every column but those in ``kept``."""
    _settle(table, s)
    is_kept = np.zeros(len(table), dtype=np.bool_)
    for j in kept:
        is_kept[j] = True
    for j in range(len(table)):
        if table[j, ORIGIN] != 0.0 and not is_kept[j]:
            table[j, SUM] += s[TOTAL] * table[j, ORIGIN]
            table[j, SUM + 1] += s[TOTAL + 1] * table[j, ORIGIN]
            table[j, ORIGIN] = 0.0
    _measure(table, s)


@jit
def _scale_by_variances(p: Array, columns: Array, s: Array) -> bool:
    """Divide the mean difference ``p`` by the class variances, or say that there are none."""
    if min(s[COUNT], s[COUNT + 1]) < 2:
        return False
    negative = s[COUNT] / (s[COUNT] - 1) / s[TOTAL]
    positive = s[COUNT + 1] / (s[COUNT + 1] - 1) / s[TOTAL + 1]
    spread = size = 0.0
    for j in range(len(p)):
        spread += negative * columns[SQUARES, j] + positive * columns[SQUARES + 1, j]
        size += p[j] * p[j]
    if spread <= 1e-24 * size + 1e-280:  # nothing but rounding
        return False
    floor = 0.01 * spread / len(p)
    for j in range(len(p)):
        p[j] /= negative * columns[SQUARES, j] + positive * columns[SQUARES + 1, j] + floor
    return True


@jit
def learn_dense(
    X: Array,
    signs: Array,
    weights: Array,
    scores: Array,
    tables: Array,
    scalars: Array,
    C: float,
    pull: float,
    variant: int,
    one: float,
    average: bool,
    frozen: bool,
) -> None:
    """Learn dense rows. ``one`` is the constant feature: 1 with an intercept, 0 without."""
    n_problems, d, width = tables.shape
    room = d + -d % 4  # so that every row of ``columns`` starts on a vector's boundary
    columns = np.empty((width + 1, room))  # a table transposed, so that the loops vectorise
    w = columns[W]
    lag = columns[LAG]
    p = columns[width, :d]
    for problem in range(n_problems):
        table = tables[problem]
        s = scalars[problem]
        if width > SUM:
            _settle(table, s)
        for j in range(d):
            for column in range(width):
                columns[column, j] = table[j, column]

        for i in range(len(X)):
            for entry in range(i * d + AHEAD, (i + 1) * d + AHEAD, 8):  # 8 fill a cache line
                _prefetch(X.ctypes.data + np.uintp(8 * entry))  # type: ignore[call-arg]
            f = s[BIAS]
            behind = s[BIAS_LAG]
            squared_norm = one
            for j in range(d):
                f += w[j] * X[i, j]
                behind += lag[j] * X[i, j]
                squared_norm += X[i, j] * X[i, j]
            mass = s[MASS]
            scores[i, problem] = f - behind / mass if average and mass > 0.0 else f
            if weights[i] == 0.0:
                continue
            y = float(signs[i, problem])
            share = _share(weights[i])

            if width > SUM and not frozen:
                k = int(y > 0.0)
                if s[ROUNDS] == 0.0:
                    for j in range(d):
                        columns[ORIGIN, j] = X[i, j]
                total = s[TOTAL + k]
                if width > SQUARES and total > 0.0:  # Welford's recurrence
                    gain = 1.0 / (1.0 / share + 1.0 / total)
                    per_total = 1.0 / total
                    for j in range(d):
                        gap = X[i, j] - columns[ORIGIN, j] - columns[SUM + k, j] * per_total
                        columns[SQUARES + k, j] += gain * gap * gap
                for j in range(d):
                    columns[SUM + k, j] += share * (X[i, j] - columns[ORIGIN, j])
                s[COUNT + k] += 1.0
                s[TOTAL + k] += share
            s[ROUNDS] += 1.0
            s[MASS] += share * s[ROUNDS]
            if y * f >= 1.0:
                continue

            rho = p_bias = 0.0
            if pull > 0.0 and 1.0 - y * f > ROUNDING and min(s[COUNT], s[COUNT + 1]) > 0.0:
                negative = 1.0 / s[TOTAL]
                positive = 1.0 / s[TOTAL + 1]
                for j in range(d):
                    p[j] = positive * columns[SUM + 1, j] - negative * columns[SUM, j]
                if width <= SQUARES or _scale_by_variances(p, columns, s):
                    rho = pull
                    p_score = 0.0
                    for j in range(d):
                        middle = positive * columns[SUM + 1, j] + negative * columns[SUM, j]
                        middle = one * (columns[ORIGIN, j] + 0.5 * middle)
                        p_score += p[j] * (X[i, j] - middle)
                        p_bias -= p[j] * middle
                    f += rho * p_score
                    s[PULLED] += rho
            step = y * _step_length(1.0 - y * f, squared_norm, C * weights[i], variant)
            for j in range(d):
                change = step * X[i, j] + rho * p[j] if rho > 0.0 else step * X[i, j]
                w[j] += change
                lag[j] += mass * change
            change = step * one + rho * p_bias
            s[BIAS] += change
            s[BIAS_LAG] += mass * change

        for j in range(d):
            for column in range(width):
                table[j, column] = columns[column, j]
        if width > SUM:
            _measure(table, s)


@jit
def _place_origin(table: Array, s: Array, values: Array, indices: Array) -> None:
    """Start the origin at the first row, and later keep it within the columns of each row."""
    if s[ROUNDS] == 0.0:
        for at in range(len(values)):
            table[np.uintp(indices[at]), ORIGIN] = values[at]
            s[SHIFTED] += values[at] != 0.0
        return
    shifted = 0
    for at in range(len(values)):
        shifted += table[np.uintp(indices[at]), ORIGIN] != 0.0
    if shifted < s[SHIFTED]:
        _release(table, s, indices)


@jit
def _centred_products(table: Array, values: Array, indices: Array, products: Array) -> None:
    """Fill in ``products`` for a sparse row that has every column whose origin is not zero."""
    gap_negative = gap_positive = gap_gap = 0.0
    origin_negative = origin_positive = origin_gap = 0.0
    for at in range(len(values)):
        j = np.uintp(indices[at])
        origin = table[j, ORIGIN]
        gap = values[at] - origin
        gap_negative += gap * table[j, SUM]
        gap_positive += gap * table[j, SUM + 1]
        gap_gap += gap * gap
        origin_negative += origin * table[j, SUM]
        origin_positive += origin * table[j, SUM + 1]
        origin_gap += origin * gap
    _fill(products[OF_GAP], gap_negative, gap_positive, gap_gap)
    _fill(products[OF_ORIGIN], origin_negative, origin_positive, origin_gap)


@jit
def _fill(products: Array, with_negative: float, with_positive: float, with_gap: float) -> None:
    products[0] = with_negative
    products[1] = with_positive
    products[WITH_GAP] = with_gap


@jit
def _count_row(s: Array, products: Array, k: int, share: float) -> None:
    """Bring the scalars and the products to what they will be once class k's sum has the row."""
    total = s[TOTAL + k] + share
    old_part = s[TOTAL + k] / total
    new_part = share / total
    with_mean = products[OF_GAP, k] / s[TOTAL + k] if s[TOTAL + k] > 0.0 else 0.0
    growth = 2.0 * old_part * with_mean + new_part * products[OF_GAP, WITH_GAP]
    s[NORM + k] = old_part**2 * s[NORM + k] + new_part * growth
    s[COUNT + k] += 1.0
    s[TOTAL + k] = total
    products[OF_GAP, k] += share * products[OF_GAP, WITH_GAP]
    products[OF_ORIGIN, k] += share * products[OF_ORIGIN, WITH_GAP]


@jit
def _owe_pull(s: Array, products: Array, pull: float, one: float) -> float:
    """Pull the weights in constant time, and return the change in the row's score."""
    negative = 1.0 / s[TOTAL]
    positive = 1.0 / s[TOTAL + 1]
    p_gap = positive * products[OF_GAP, 1] - negative * products[OF_GAP, 0]
    p_origin = positive * products[OF_ORIGIN, 1] - negative * products[OF_ORIGIN, 0]
    middle = 0.5 * one * (s[NORM + 1] - s[NORM])
    p_bias = -middle - one * p_origin
    for k, multiple in ((0, -pull * negative), (1, pull * positive)):
        s[OWED_W + k] += multiple
        s[OWED_LAG + k] += s[MASS] * multiple
    s[BIAS] += pull * p_bias
    s[BIAS_LAG] += s[MASS] * pull * p_bias
    s[PULLED] += pull
    return pull * (p_gap - middle + (1.0 - one) * p_origin)


@jit
def learn_sparse(
    data: Array,
    all_indices: Array,
    indptr: Array,
    signs: Array,
    weights: Array,
    scores: Array,
    tables: Array,
    scalars: Array,
    C: float,
    pull: float,
    variant: int,
    one: float,
    average: bool,
    frozen: bool,
) -> None:
    """Learn CSR rows as :func:`learn_dense` would, in O(nnz). Not for ``"qlda"``.

    A row's entries are visited twice: once for the inner products, and once for every change.
    """
    means = tables.shape[2] > SUM
    counting = means and not frozen
    products = np.zeros((2, 3))
    for problem in range(len(tables)):
        table = tables[problem]
        s = scalars[problem]
        start = np.uintp(table.ctypes.data)
        stride = np.uintp(table.strides[0])
        reach = np.uintp(table.itemsize * min(table.shape[1], ORIGIN) - 1)  # the last byte needed
        last = len(data) - 1
        for i in range(len(weights)):
            values = data[indptr[i] : indptr[i + 1]]
            indices = all_indices[indptr[i] : indptr[i + 1]]
            f = s[BIAS]
            behind = s[BIAS_LAG]
            squares = negative = positive = 0.0
            ahead = indptr[i] + AHEAD
            for at in range(len(values)):
                j = np.uintp(indices[at])
                x = values[at]
                coming = start + stride * np.uintp(all_indices[np.uintp(min(ahead + at, last))])
                for address in coming, coming + reach:  # they may be in two cache lines
                    _prefetch(address)  # type: ignore[call-arg]  # numba supplies the context
                f += table[j, W] * x
                behind += table[j, LAG] * x
                squares += x * x
                if means:
                    negative += table[j, SUM] * x
                    positive += table[j, SUM + 1] * x
            f += s[OWED_W] * negative + s[OWED_W + 1] * positive
            behind += s[OWED_LAG] * negative + s[OWED_LAG + 1] * positive
            mass = s[MASS]
            scores[i, problem] = f - behind / mass if average and mass > 0.0 else f
            if weights[i] == 0.0:
                continue
            y = float(signs[i, problem])
            k = int(y > 0.0)
            share = _share(weights[i])

            if counting and (s[ROUNDS] == 0.0 or s[SHIFTED] > 0.0):
                _place_origin(table, s, values, indices)
                _centred_products(table, values, indices, products)  # the sums may have moved
            elif s[SHIFTED] > 0.0:
                _centred_products(table, values, indices, products)
            else:
                _fill(products[OF_GAP], negative, positive, squares)
                _fill(products[OF_ORIGIN], 0.0, 0.0, 0.0)
            if counting:
                _count_row(s, products, k, share)
                if abs(s[OWED_W + k]) * s[TOTAL + k] > 1e3 * s[PULLED]:
                    _settle(table, s)  # the debt would swamp the weights
            owed_w = s[OWED_W + k]  # earlier pulls must not act on this row's part of the sum
            owed_lag = s[OWED_LAG + k]
            if pull > 0.0 and 1.0 - y * f > ROUNDING and min(s[COUNT], s[COUNT + 1]) > 0.0:
                f += _owe_pull(s, products, pull, one)
            step = y * _step_length(1.0 - y * f, squares + one, C * weights[i], variant)

            if counting:
                shifted = s[SHIFTED] > 0.0
                own_sum = np.uintp(SUM + k)
                for at in range(len(values)):
                    j = np.uintp(indices[at])
                    x = values[at]
                    added = share * (x - table[j, ORIGIN] if shifted else x)
                    change = step * x
                    table[j, own_sum] += added
                    table[j, W] += change - owed_w * added
                    table[j, LAG] += mass * change - owed_lag * added
            elif step != 0.0:
                for at in range(len(values)):
                    j = np.uintp(indices[at])
                    change = step * values[at]
                    table[j, W] += change
                    table[j, LAG] += mass * change
            s[BIAS] += step * one
            s[BIAS_LAG] += mass * step * one
            s[ROUNDS] += 1.0
            s[MASS] += share * s[ROUNDS]


@jit
def score_sparse(data: Array, indices: Array, indptr: Array, tables: Array, mix: Array) -> Array:
    """Return the products of CSR rows with the weights that ``mix`` reads from the tables."""
    scores = np.zeros((len(indptr) - 1, len(tables)))
    for problem in range(len(tables)):
        for i in range(len(scores)):
            for at in range(indptr[i], indptr[i + 1]):
                weight = 0.0
                for column in range(tables.shape[2]):
                    weight += mix[problem, column] * tables[problem, indices[at], column]
                scores[i, problem] += weight * data[at]
    return scores
