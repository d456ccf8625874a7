import numpy as np
import pandas as pd
import pytest
import pywt
from hypothesis import given
from hypothesis import strategies as st

import pancfs as pf
from pancfs.wavelets import BASES, approximation, distortion, lowpass
from pancfs.wavelets.bases import distinct_bases
from pancfs.wavelets.order import arrange, order_from_var

FEJER_KOROVKIN = [name for name in BASES if name.startswith("fk")]


def pywavelets(x, name, level):
    """``pywt.swt``'s approximation, at the input's scale."""
    basis = pywt.Wavelet(name, [lowpass(name)] * 4) if name in FEJER_KOROVKIN else pywt.Wavelet(name)
    return pywt.swt(x, basis, level)[0][0] / np.sum(basis.dec_lo) ** level


def test_the_56_bases_give_43_transforms():
    x = np.random.default_rng(0).normal(size=512)
    outputs = {name: approximation(x, name) for name in BASES}
    assert len(set(pf.wavelets.BASES)) == 56
    assert len(set(distinct_bases().values())) == 43
    for name, first in distinct_bases().items():
        assert first == next(other for other in BASES if np.allclose(outputs[other], outputs[name]))


@pytest.mark.parametrize("level", [1, 2, 3])
def test_every_basis_is_pywavelets_moved_back_by_its_delay(level):
    x, spike = np.random.default_rng(0).normal(size=1024), np.eye(1024)[512]
    for name in BASES:
        shift = int(np.floor(round(pywavelets(spike, name, level) @ np.arange(-512, 512), 6)))
        ours, theirs = approximation(x, name, level), pywavelets(x, name, level)
        assert any(np.allclose(ours, np.roll(theirs, -near)) for near in (shift, shift + 1)), name
        assert abs(approximation(spike, name, level) @ np.arange(-512, 512)) <= 0.5 + 1e-6, name


def test_known_values_of_bior15():
    coefficients = [5, 6.3125, 9, 11.6875, 13, 11.6875, 9, 6.3125]
    np.testing.assert_allclose(approximation(np.arange(1, 9)), np.roll(coefficients, 2) / 2)


def test_passes_repeat_the_one_level_transform():
    x = thrice = np.random.default_rng(0).normal(size=64)
    for _ in range(3):
        thrice = pywavelets(thrice, "sym4", 1)
    ours = approximation(x, "sym4", 1, passes=3)
    assert any(np.allclose(ours, np.roll(thrice, shift)) for shift in range(-4, 5))


@pytest.mark.r("waveslim")
def test_fejer_korovkin_filters_match_waveslim(rscript):
    names = [name for name in FEJER_KOROVKIN if name != "fk18"]  # which waveslim lacks
    printed = rscript("\n".join(f"cat(waveslim::wave.filter('{name}')$lpf, '\\n')" for name in names))
    for name, line in zip(names, printed.splitlines(), strict=True):
        np.testing.assert_allclose(lowpass(name)[::-1], np.array(line.split(), float), atol=1e-4)


@pytest.mark.parametrize("name", FEJER_KOROVKIN)
def test_fejer_korovkin_filters_are_orthonormal(name):
    taps = lowpass(name)
    assert len(taps) == int(name[2:])
    even_lags = np.correlate(taps, taps, "full")[len(taps) - 1 :: 2]
    np.testing.assert_allclose(even_lags, np.eye(len(even_lags))[0], atol=1e-6)


def test_fk18_starts_as_published():
    start = [0.2214515, 0.6335564, 0.6509831, 0.1423452, -0.2461980]
    np.testing.assert_allclose(lowpass("fk18")[::-1][:5], start, atol=1e-4)


@given(st.sampled_from(BASES), st.integers(1, 4), st.integers(1, 70), st.integers(0, 70))
def test_any_length_acts_as_a_repeating_signal(name, level, length, shift):
    x = np.random.default_rng(length).normal(size=(2, length))
    smooth = approximation(x, name, level)
    np.testing.assert_allclose(smooth, approximation(np.tile(x, 16), name, level)[:, :length], atol=1e-9)
    moved = approximation(np.roll(x, shift, axis=1) + 7, name, level)
    np.testing.assert_allclose(moved, np.roll(smooth, shift, axis=1) + 7, atol=1e-9)


def test_haar_distorts_white_noise_as_a_moving_average_does():
    x = 3 * np.random.default_rng(0).normal(size=(50, 2000))
    found, expected = distortion(x, "haar", [1, 2, 3]), 1 - 1 / np.array([2, 4, 8])
    np.testing.assert_allclose(found["distortion"], expected, atol=0.01)
    np.testing.assert_allclose(found["rmse"], 3 * np.sqrt(expected), rtol=0.01)


@given(st.permutations(["a1", "B2", "c3", "D4", "e5"]))
def test_no_gene_order_depends_on_the_columns(names):
    genes, reference = pd.Index(names), pd.Index(["a1", "B2", "c3", "D4", "e5"])
    var = pd.DataFrame({"place": [2, np.nan, 1, 2, 0]}, reference).loc[genes]
    assert list(genes[arrange(genes, "name")]) == list(reference)
    assert list(genes[arrange(genes, "shuffled", 1)]) == list(reference[arrange(reference, "shuffled", 1)])
    assert list(genes[arrange(genes, order_from_var(var, "place"))]) == ["e5", "c3", "a1", "D4", "B2"]


@given(st.sampled_from(BASES), st.integers(2, 70), st.integers(1, 4))
def test_distortion_is_the_mean_square_that_smoothing_removes(basis, length, level):
    x = np.random.default_rng(length).normal(8, 2, (3, length))
    error = np.mean((x - approximation(x, basis, level)) ** 2)
    found = distortion(x, basis, [level]).loc[level]
    np.testing.assert_allclose(found, [np.sqrt(error), error / x.var(axis=1).mean()], atol=1e-9)
