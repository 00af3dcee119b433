#!/usr/bin/python3
"""Prints the polynomials of the shaders, with their errors.

A CPU rasteriser evaluates a polynomial several times faster than pow() or a table in a texture.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def minimax(basis: Floats, values: Floats, tolerance: Floats) -> tuple[Floats, float]:
    """Lawson's reweighted least squares: the coefficients and the worst error / tolerance."""
    weights = np.ones(len(values))
    for _ in range(200):
        scale = np.sqrt(weights) / tolerance
        fit = np.linalg.lstsq(basis * scale[:, None], values * scale, rcond=None)[0]
        error = np.abs(basis @ fit - values) / tolerance
        weights *= error / np.average(error, weights=weights)
    return fit, float(error.max())


def ggx_albedo(roughness: float, n_dot_v: float) -> tuple[float, float]:
    """What a GGX surface reflects of uniform light: with F = 1, and with F = (1 - v.h)^5."""
    alpha2 = roughness**4
    u, turn = np.meshgrid((np.arange(512) + 0.5) / 512, (np.arange(64) + 0.5) * np.pi / 64)
    n_dot_h = np.sqrt((1 - u) / (1 + (alpha2 - 1) * u))
    v_dot_h = np.sqrt((1 - n_dot_v**2) * (1 - n_dot_h**2)) * np.cos(turn) + n_dot_v * n_dot_h
    n_dot_l = np.maximum(2 * v_dot_h * n_dot_h - n_dot_v, 0)
    visibility = 0.5 / (
        n_dot_l * np.sqrt(n_dot_v**2 * (1 - alpha2) + alpha2)
        + n_dot_v * np.sqrt(n_dot_l**2 * (1 - alpha2) + alpha2)
    )
    weight = 4 * visibility * n_dot_l * v_dot_h / n_dot_h
    return float(weight.mean()), float((weight * (1 - v_dot_h) ** 5).mean())


def charlie_shadowing(cosine: Floats, alpha: float) -> Floats:
    """Lambda of Conty and Kulla (2017), as KHR_materials_sheen has it."""
    rough = np.array([21.5473, 3.82987, 0.19823, -1.97760, -4.32054])
    smooth = np.array([25.3245, 3.32435, 0.16801, -1.27393, -4.85967])
    a, b, c, d, e = rough + (smooth - rough) * (1 - alpha) ** 2
    near, middle = (a / (1 + b * x**c) + d * x + e for x in (np.minimum(cosine, 1 - cosine), 0.5))
    return np.asarray(np.exp(np.where(cosine < 0.5, near, 2 * middle - near)))


def sheen_albedo(roughness: float, n_dot_v: float) -> float:
    """What white sheen reflects of uniform light."""
    alpha = roughness**2
    n_dot_l, turn = np.meshgrid((np.arange(256) + 0.5) / 256, (np.arange(64) + 0.5) * np.pi / 64)
    v_dot_l = np.sqrt((1 - n_dot_v**2) * (1 - n_dot_l**2)) * np.cos(turn) + n_dot_v * n_dot_l
    sine2 = np.maximum(1 - (n_dot_v + n_dot_l) ** 2 / (2 + 2 * v_dot_l), 0)
    shadowing = 1 + charlie_shadowing(np.array(n_dot_v), alpha) + charlie_shadowing(n_dot_l, alpha)
    weight = (2 + 1 / alpha) * sine2 ** (0.5 / alpha) / (4 * n_dot_v * shadowing)
    return min(float(weight.mean()), 1)


def show(title: str, fit: Floats, error: float) -> None:
    print(f"{title}, worst error {error:.2g}:\n  " + ", ".join(f"{c:.8g}" for c in fit))


def fit_sheen() -> None:
    grid = np.meshgrid(np.linspace(0.1, 1, 19), np.linspace(0.03, 1, 33))
    roughness, n_dot_v = (a.ravel() for a in grid)
    values = np.array([sheen_albedo(r, c) for r, c in zip(roughness, n_dot_v)])
    powers = np.vander(1 / (roughness + 0.2), 4, increasing=True)
    basis = np.hstack([powers * n_dot_v[:, None] ** (p / 2) for p in range(4)])
    weights = values + 0.002
    fit = np.linalg.lstsq(basis * weights[:, None], np.log(values + 1e-4) * weights, rcond=None)[0]
    error = np.abs(np.exp(basis @ fit) - values)
    title = f"log sheen albedo, cubic in 1 / (r + 0.2) x sqrt(n.v), mean error {error.mean():.2g}"
    show(title, fit, float(error.max()))


def main() -> None:
    linear = np.geomspace(0.0031308, 1, 2000)
    encoded = 1.055 * linear ** (1 / 2.4) - 0.055
    levels = np.full(len(linear), 1 / 255)
    roots = np.vander(linear**0.25, 6, increasing=True)
    show("sRGB encoding in powers of x^(1/4), in levels", *minimax(roots, encoded, levels))
    powers = np.vander(encoded, 7, increasing=True)
    show("sRGB decoding in powers of x, relative", *minimax(powers, linear, linear))

    grid = np.meshgrid(np.linspace(0, 1, 33), np.linspace(0.05, 1, 39), indexing="ij")
    roughness, n_dot_v = (a.ravel() for a in grid)
    total, fresnel = np.array([ggx_albedo(r, c) for r, c in zip(roughness, n_dot_v)]).T
    rough, grazing = roughness[:, None], 1 - n_dot_v[:, None]
    for title, values, rough_powers, grazing_powers in (
        ("1 - albedo", 1 - total, [2, 3, 4, 5], [0, 1, 3, 8]),
        ("Fresnel albedo", fresnel, [0, 2, 3, 4], [1, 3, 5, 8]),
    ):
        basis = np.hstack([rough ** np.array(rough_powers) * grazing**p for p in grazing_powers])
        fit = np.linalg.lstsq(basis, values, rcond=None)[0]
        error = np.abs(basis @ fit - values)
        title += f" in r^{rough_powers} x (1 - n.v)^{grazing_powers}, mean error {error.mean():.2g}"
        show(title, fit, float(error.max()))
    fit_sheen()


if __name__ == "__main__":
    main()
