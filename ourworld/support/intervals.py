"""The interval of a share."""

from statistics import NormalDist

Z_95 = NormalDist().inv_cdf(0.975)


def wilson(count: float, n: float, z: float = Z_95) -> tuple[float, float]:
    """Wilson's interval for `count` of `n`, reaching `z` standard errors. Neither need be whole."""
    centre, spread = count + z**2 / 2, z * (max(count * (n - count), 0) / n + z**2 / 4) ** 0.5
    low, high = ((centre + side * spread) / (n + z**2) for side in (-1, 1))
    return low if count > 0 else 0.0, high if count < n else 1.0
