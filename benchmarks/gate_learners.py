"""Least squares, CART and nearest neighbours that fit many resamples of one data set at once.

The calibration study needs millions of fits, which would take scikit-learn hours. Each learner
takes `x` (rows, features), `y` (rows,), `counts` (resamples, rows) of how often a row trains, and
`test`, the (resample, row) indices to predict.
"""

import numpy as np


def least_squares(x, y, counts, test):
    design = np.column_stack([np.ones(len(x)), x])
    weighted = counts[:, None, :] * design.T
    slopes = np.linalg.solve(weighted @ design, (weighted @ y)[..., None])[..., 0]
    return (slopes @ design.T)[test]


def neighbours(x, y, counts, test, k):
    order = np.square(x[:, None] - x).sum(axis=-1).argsort(axis=1)
    resample, row = test
    wanted, total = np.full(len(row), k), np.zeros(len(row))
    short = np.arange(len(row))
    for rank in range(len(y)):
        neighbour = order[row[short], rank]
        taken = np.minimum(counts[resample[short], neighbour], wanted[short])
        total[short] += taken * y[neighbour]
        wanted[short] -= taken
        short = short[wanted[short] > 0]
        if not len(short):
            break
    return total / k


def tree(x, y, counts, test, depth):
    """Grown level by level. A node of resample r at a level is r * 2**level + its path in bits."""
    resamples, rows = counts.shape
    weights, sums = counts.astype(float), counts * y
    node = np.repeat(np.arange(resamples), rows).reshape(counts.shape)
    for level in range(depth):
        nodes = resamples << level
        best, feature, cut = np.zeros(nodes), np.zeros(nodes, int), np.full(nodes, np.inf)
        for index, column in enumerate(x.T):
            gain, at = _best_cuts(column, node, weights, sums, nodes)
            wins = gain > best + 1e-12
            best[wins], feature[wins], cut[wins] = gain[wins], index, at[wins]
        node = 2 * node + (x[np.arange(rows), feature[node]] > cut[node])
    leaves, reached = node.ravel(), node[test]
    return (
        np.bincount(leaves, sums.ravel())[reached] / np.bincount(leaves, weights.ravel())[reached]
    )


def _best_cuts(column, node, weights, sums, nodes):
    """Per node, the largest fall in squared error from one cut of `column`, and that cut."""
    order = column.argsort()
    resample, rank = np.nonzero(weights[:, order])
    cell = resample * len(order) + order[rank]
    by_node = node.ravel()[cell].astype(np.uint16).argsort(kind="stable")
    cell, value = cell[by_node], column[order][rank[by_node]]
    owner, weight, total = node.ravel()[cell], weights.ravel()[cell], sums.ravel()[cell]
    node_weight, node_total = np.bincount(owner, weight, nodes), np.bincount(owner, total, nodes)
    left_weight = weight.cumsum() - (node_weight.cumsum() - node_weight)[owner]
    left_total = total.cumsum() - (node_total.cumsum() - node_total)[owner]
    share = left_weight / node_weight[owner]
    spread = np.where(share < 1, left_weight * (1 - share), np.inf)
    gain = np.square(left_total - share * node_total[owner]) / spread
    best, cut = np.zeros(nodes), np.full(nodes, np.inf)
    np.maximum.at(best, owner, gain)
    winners = np.flatnonzero((gain == best[owner]) & (gain > 0))
    cut[owner[winners]] = (value[winners] + value[winners + 1]) / 2
    return best, cut
