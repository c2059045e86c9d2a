"""Which way the well-known metrics point."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from stats_engine.options.base import Better

#: What stands between the parts of a column's name.
SEPARATOR = r"[\s_/:.|~-]"
_HIGHER = """
    acc accuracy auc auroc aucpr auprc roc rocauc prauc ap map averageprecision precision recall
    sens sensitivity spec specificity ppv npv tpr tnr f1 f2 fbeta fmeas fmeasure fscore kap kappa
    qwk mcc matthews jindex jaccard iou miou dice r2 rsq rsquared d2 explainedvariance ccc ndcg dcg
    mrr bleu rouge rouge1 rouge2 rougel meteor chrf exactmatch psnr ssim silhouette mutualinfo
    randscore vmeasure concordance cindex loglik loglikelihood elpd
"""
_LOWER = """
    err error errors loss losses logloss mlogloss crossentropy nll deviance brier misclassification
    mse rmse mae medae msle rmsle mape smape wape mase sse rss mmce merror crps perplexity ppl
    wer cer ece fpr fnr fid aic bic latency regret
"""
_DIRECTIONS: dict[str, Better] = {}
_DIRECTIONS.update(dict.fromkeys(_HIGHER.split(), "higher"))
_DIRECTIONS.update(dict.fromkeys(_LOWER.split(), "lower"))
#: Words that leave a metric's direction alone. Any other word may reverse it: `accuracy_drop`.
_NEUTRAL = frozenset(
    """
    test val valid validation eval train training cv oob holdout mean avg average median mn root
    squared square absolute abs percentage percent pct log balanced bal weighted macro micro samples
    ovr ovo top k at score scores rate value class classif classification regr regression binary
    multi categorical sparse adjusted adj normalized normalised max word character prediction zero
    one hinge huber pinball hamming poisson gamma tweedie cohen cohens s corrcoef trad pr pos
    positive neg negative
    """.split()  # noqa: SIM905
)
_SHARE = re.compile(
    r"acc|auc|auroc|auprc|precision|recall|sens|spec|f1|fbeta|iou|dice|jaccard|exactmatch"
    r"|errorrate|misclassification"
)
_DISTANCE = re.compile(
    r"mse|mae|medae|msle|mape|mase|err|logloss|crossentropy|brier|perplexity|ppl|sse$|rss|crps|wape"
    r"|mmce|wer$|cer$|ece$|fpr|fnr|fid|latency|hinge|huber|pinball|hamming|zeroone"
    r"|(?:poisson|gamma|tweedie)deviance"
)
_LIKELIHOODS = ("loglik", "loglikelihood", "elpd")
#: Losses that are built on a density, which may exceed 1.
_SIGNED_LOSSES = ("nll", "aic", "bic")
#: Scores that are reported for each class, so that `negative` beside them names a class.
_OF_A_CLASS = re.compile(r"precision|recall|f1|f2|fbeta|fmeas(?:ure)?|fscore|iou|dice|jaccard")
_SYNONYMS = {
    "acc": "accuracy",
    "rocauc": "auc",
    "roc": "auc",
    "rsq": "r2",
    "rsquared": "r2",
    "kap": "kappa",
    "mnlogloss": "logloss",
    "meansquarederror": "mse",
    "rootmeansquarederror": "rmse",
    "meanabsoluteerror": "mae",
}


class _Meaning(NamedTuple):
    #: The known metric that the name is built on.
    base: str
    better: Better
    negated: bool


def direction_of(metric_name: str) -> Better | None:
    """Which scores of a metric are better, or None where its name leaves any doubt.

    >>> [direction_of(name) for name in ("val_RMSE", "neg_log_loss", "score", "1 - AUC")]
    ['lower', 'higher', None, None]
    """
    meaning = _meaning(metric_name)
    return meaning.better if meaning else None


@lru_cache(maxsize=1024)
def _meaning(metric_name: str) -> _Meaning | None:
    if len(metric_name) > 80 or re.search(r"^\W*[\d.]*\s*[-\u2212/]", metric_name):
        return None
    words = re.findall(r"[^\W_]+", metric_name.lower().replace("²", "2"))
    found: list[str] = []
    neg_before = neg_after = False
    while words:
        length = next((n for n in (3, 2, 1) if "".join(words[:n]) in _DIRECTIONS), 0)
        if length:
            found.append("".join(words[:length]))
        elif words[0] in ("neg", "negative") and words[1:2] != ["class"]:
            neg_before, neg_after = neg_before ^ (not found), bool(found)
        elif words[0] not in _NEUTRAL and not re.fullmatch(r"(top)?\d+", words[0]):
            return None
        words = words[length or 1 :]
    # scikit-learn's d2_absolute_error_score is a share explained, not an error.
    directions = {_DIRECTIONS[word] for word in found}
    if len(directions) != 1 and not (found and metric_name.startswith("d2_")):
        return None
    base, better = found[0], _DIRECTIONS[found[0]]
    if neg_before and (better == "lower" or base in _LIKELIHOODS):
        return _Meaning(base, opposite(better), negated=True)
    if (neg_before or neg_after) and better == "higher" and not _OF_A_CLASS.fullmatch(base):
        return None  # neg_auc: of the negative class, or negated for a minimiser?
    return _Meaning(base, better, negated=False)


def opposite(better: Better) -> Better:
    return "lower" if better == "higher" else "higher"


def may_be_negative(metric_name: str) -> bool:
    """Whether scores below zero are normal for a known metric, rather than a sign of negation."""
    meaning = _meaning(metric_name)
    return meaning is not None and (
        meaning.negated
        or meaning.base in _SIGNED_LOSSES
        or (meaning.better == "higher" and not has_one_sign(metric_name))
    )


def is_share(metric_name: str) -> bool:
    """Whether a metric runs from 0 to 1, or to 100 as a percentage."""
    return bool(direction_of(metric_name) and _SHARE.search(_plain(metric_name)))


def has_one_sign(metric_name: str) -> bool:
    """Whether a metric is never negative or, if negated, never positive."""
    plain = _plain(metric_name)
    is_signed = re.match(r"d2|adj|log(?!loss)", plain)
    return not is_signed and bool(
        is_share(metric_name) or (direction_of(metric_name) and _DISTANCE.search(plain))
    )


def find_metric(wanted: str, names: Sequence[str]) -> str | None:
    """The one of a table's metrics that is meant: `mae` finds `test_MAE` and `neg_mae`."""
    if wanted in names:
        return wanted
    for key in (str.casefold, _plain):
        found = [name for name in names if key(name) == key(wanted)]
        if len(found) == 1:
            return found[0]
    return None


def name_splits(name: str) -> list[tuple[str, str]]:
    """Each way to read a model and a metric in a name such as `forest_log_loss` or `auc v1`."""
    gaps = re.finditer(rf"{SEPARATOR}+", name[:200])
    ends = [(name[: gap.start()], name[gap.end() :]) for gap in gaps]
    return ends + [(model, metric) for metric, model in reversed(ends)]


def _plain(name: str) -> str:
    words = re.findall(r"[^\W_]+", name.casefold())
    # f1_neg is another metric than f1, whereas neg_mae is mae with another sign.
    meaning = _meaning(name)
    idle = ("test", "score", "neg") if meaning and meaning.negated else ("test", "score")
    plain = "".join(word for word in words if word not in idle)
    return _SYNONYMS.get(plain, plain)
