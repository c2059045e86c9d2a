"""What models' names say about their size."""

import re
from collections.abc import Sequence

import numpy as np

from stats_engine.arrays import Floats

_NUMBER = re.compile(r"((?:(?<=[= ])-)?\d+(?:\.\d+)?(?:e[-+]?\d+)?|(?<=[=_ ])None$)")
#: Families differ on where `base` stands, so it is less than a step from its neighbours.
_STEPS = {"nano": 0, "micro": 0, "tiny": 0, "mini": 0, "small": 1, "base": 1.5, "medium": 2}
_STEPS |= {"large": 3, "big": 3, "xl": 4, "xlarge": 4, "huge": 4, "xxl": 5, "xxlarge": 5}
_SIZE_WORD = re.compile(rf"(?<![a-z])({'|'.join(_STEPS)})(?![a-z])")
_COUNT = re.compile(r"(?<![\d.])(\d{1,9}(?:\.\d+)?)([kmb])(?![a-z\d])")
_SIZED = re.compile(
    r"(?i)(?:net(?:[\W_]?b)?|resnext|vgg|mlp|hidden|width|layers?|units?|size)[\W_]*#"
    r"|#[\W_]*(?:layer|unit|param|tree|leaves|feature|[mb]\b)"
)


def numbered(models: Sequence[str]) -> tuple[str, list[str], str] | None:
    """For names that differ only by a number: the text before it, the numbers, the text after."""
    if len(models) < 2 or len(first := _NUMBER.split(models[0])) == 1:
        return None
    second = _NUMBER.split(models[1])
    differing = [i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b]
    if len(differing) != 1 or differing[0] % 2 == 0:
        return None
    before, after = "".join(first[: differing[0]]), "".join(first[differing[0] + 1 :])
    numbers = [model[len(before) : len(model) - len(after)] for model in models]
    if not all(
        model == before + number + after
        and (number.isdecimal() or _NUMBER.fullmatch(f"={number}", 1))
        for model, number in zip(models, numbers, strict=True)
    ):
        return None
    return before, numbers, after


def counts_size(before: str, after: str) -> bool:
    """Whether the number between these is a size, as in `resnet50` or `8 layers`."""
    return bool(_SIZED.search(f"{before[-20:]}#{after[:20]}"))


def version_ranks(before: str, numbers: Sequence[str]) -> Floats | None:
    """The order of version numbers, in which 1.10 follows 1.9."""
    if not re.search(r"(?i)(?<![a-z])v(?:er|ersion)?[\W_]?$", before) or not all(
        re.fullmatch(r"\d{1,6}\.\d{1,6}", number) for number in numbers
    ):
        return None
    keys = [int(major) * 10**6 + int(minor) for major, minor in (n.split(".") for n in numbers)]
    return np.unique(keys, return_inverse=True)[1] + 1.0


def larger_first(models: Sequence[str]) -> tuple[str, str, bool] | None:
    """A model that stands before a smaller one, and whether the two differ by nothing else.

    Sizes are words (`small`, `xl`) or counts of parameters (`350m`, `7b`).
    """
    found = None
    for pattern in (_SIZE_WORD, _COUNT):
        # The largest so far of each family, and under None of all.
        largest: dict[str | None, tuple[float, str]] = {}
        for model in models:
            if not (match := pattern.search(name := model.lower())):
                continue
            is_word = pattern is _SIZE_WORD
            size = _STEPS[match[1]] if is_word else float(match[1]) * 1e3 ** "kmb".index(match[2])
            for family in (name[: match.start()] + name[match.end() :], None):
                most, holder = largest.get(family, (size, model))
                if most - size > 0.5 * is_word:
                    if family is not None:
                        return holder, model, True
                    found = found or (holder, model, False)
                largest[family] = max((most, holder), (size, model))
    return found
