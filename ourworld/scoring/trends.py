"""Whether a weekly share has moved by more than sampling noise."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from ourworld.domain.scores import Share
from ourworld.scoring.exact import Floats

# In standard errors. Far above 1.96, because every week brings several new looks. See benchmarks/trends.py.
THRESHOLD = 3.85
BORNE_OUT = 3.0  # a flag is withdrawn if later weeks bring the two levels closer than this
LONGEST_RUN = 13  # weeks


@dataclass(frozen=True)
class Shift:
    """Positions in the series."""

    began: int
    noticed: int


def find_shifts(shares: Sequence[Share]) -> list[Shift]:
    """The alarms that later weeks have borne out, judged by the whole level on either side of each."""
    totals, noticed = _running_totals(shares), alarms(shares)
    while noticed:
        edges = np.array([0, *noticed, len(shares)])
        levels = np.diff(totals[:, edges])
        distances = _distance(levels[:, :-1], levels[:, 1:])
        if distances.min() >= BORNE_OUT:
            return [Shift(*alarm) for alarm in noticed.items()]
        del noticed[int(edges[1 + distances.argmin()])]
    return []


def alarms(shares: Sequence[Share]) -> dict[int, int]:
    """Where each shift began, and when it was noticed. Each week tests the latest few against all since the last."""
    totals, found, start = _running_totals(shares), {}, 0
    for end in range(2, len(shares) + 1):
        splits = np.arange(max(start + 1, end - LONGEST_RUN), end)
        distances = _distance(totals[:, splits] - totals[:, [start]], totals[:, [end]] - totals[:, splits])
        if distances.max() > THRESHOLD:
            start = int(splits[distances.argmax()])
            found[start] = end - 1
    return found


def levels_differ(before: Share, after: Share) -> bool:
    """Whether two levels are as far apart as a shift must be to stand."""
    levels = np.diff(_running_totals([before, after]))
    return bool(_distance(levels[:, 0], levels[:, 1]) >= BORNE_OUT)


def _running_totals(shares: Sequence[Share]) -> Floats:
    """A row of running counts and one of running sizes.

    Uncertain codes count as the smaller sample that they are worth.
    """
    return np.cumsum([(0, 0), *((share.share * share.effective_n, share.effective_n) for share in shares)], axis=0).T


def _distance(before: Floats, after: Floats) -> Floats:
    """How many standard errors part two levels, by the likelihood ratio, which holds up near 0% and 100%."""
    return np.sqrt(np.maximum(2 * (_fit(*before) + _fit(*after) - _fit(*(before + after))), 0))


def _fit(count: Floats, size: Floats) -> Floats:
    """The binomial log-likelihood at its best share."""
    share = np.clip(count / size, 0, 1)
    return np.asarray(size * (scipy.special.xlogy(share, share) + scipy.special.xlogy(1 - share, 1 - share)))
