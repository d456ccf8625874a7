import numpy as np
import pytest

from pancfs.nn import FeatureSelection
from pancfs.nn.backend import tf
from pancfs.nn.selection_net import SelectionNet
from pancfs.nn.trainer import _compiled, to_tensors, train
from pancfs.nn.uniform import uniform

keras = tf.keras
SMALL = (60, 20)


def problem(samples=11, genes=2000, classes=2):
    x = np.random.default_rng(0).random((samples, genes), np.float32)
    codes = np.arange(samples) % classes
    x[codes == 1, :40] *= 0.1
    return x, codes


def keras_gate(network, data, x, codes, seed, epochs):
    """The gate of a plain Keras model after model.fit, given the trial's first weights and dropout masks."""
    start = network.start(to_tensors(data), tf.constant([seed, 0]))
    masks = [keras.Input((width,)) for width in network.hidden]
    values = genes = keras.Input((x.shape[1],))
    values = (gate := FeatureSelection(network.activation))(values)
    dense = [keras.layers.Dense(width, "relu") for width in network.hidden]
    for layer, mask in zip(dense, masks, strict=True):
        values = layer(values) * mask
    dense.append(keras.layers.Dense(codes.max() + 1, "softmax"))
    model = keras.Model((genes, *masks), dense[-1](values))
    kernels = [start["kernel"].value.numpy().T[: x.shape[1]], *(part.value for part in start["head"][::2])]
    for layer, kernel in zip(dense, kernels, strict=True):
        layer.kernel.assign(kernel)

    drawn = [network.dropout_masks(len(data["x"]), tf.constant([seed, 1 + epoch])) for epoch in range(epochs)]
    stacked = [np.concatenate([mask[: len(x)] for mask in layer]) for layer in zip(*drawn, strict=True)]
    model.compile(keras.optimizers.Adam(network.learning_rate), "categorical_crossentropy")
    targets = keras.utils.to_categorical(np.tile(codes, epochs))
    model.fit((np.tile(x, (epochs, 1)), *stacked), targets, batch_size=len(x), shuffle=False, verbose=0)
    return gate.kernel.numpy()


def test_gate_matches_keras_while_silent_units_are_left_out():
    network, (x, codes) = SelectionNet(), problem()
    data = network.prepare(x, codes, 2, 40)
    fit = train(network, data, seed=3, epochs=40)
    expected = keras_gate(network, data, x, codes, 3, 40)
    assert fit["live"].mean() < 0.7
    assert np.ptp(expected) > 0.02
    np.testing.assert_allclose(fit["gate"][: x.shape[1]], expected, atol=1e-5)
    assert not fit["gate"][x.shape[1] :].any()


def test_gate_matches_keras_with_three_classes_an_activation_and_clipping():
    network = SelectionNet(SMALL, dropout=0.2, learning_rate=0.1, activation="sigmoid")
    x, codes = problem(14, 50, 3)
    data = network.prepare(x, codes, 3, 25)
    expected = keras_gate(network, data, x, codes, 0, 25)
    assert (expected == 0).any()
    np.testing.assert_allclose(train(network, data, seed=0, epochs=25)["gate"][:50], expected, atol=1e-4)


def test_folds_share_a_loop_that_updates_the_kernel_in_place():
    network = SelectionNet()
    folds = [network.prepare(*problem(samples, genes), 2, 1) for samples, genes in ((11, 2000), (10, 1950))]
    assert folds[0]["x"].shape == folds[1]["x"].shape
    arguments = to_tensors(folds[0]), tf.constant(0), tf.constant(1)
    program = _compiled(network).experimental_get_compiler_ir(*arguments)(stage="optimized_hlo")
    loops = program[: program.index("\nENTRY")].splitlines()
    whole_kernel = [line for line in loops if "= f32[500,2048]" in line]
    assert whole_kernel
    assert not [line for line in whole_kernel if " copy(" in line]


def test_first_weights_are_glorot_for_the_real_number_of_genes():
    network = SelectionNet(SMALL)
    start = network.start(to_tensors(network.prepare(*problem(genes=1800), 2, 1)), tf.constant([0, 0]))
    for kernel in (start["kernel"].value.numpy()[:, :1800], start["head"][0].value.numpy()):
        limit = np.sqrt(6 / sum(kernel.shape))
        assert 0.99 * limit < np.abs(kernel).max() <= limit
        assert kernel.std() == pytest.approx(limit / np.sqrt(3), rel=0.05)


def test_random_numbers_are_uniform_and_unrelated():
    draws = [uniform(300, 512, tf.constant(seed), stream).numpy() for seed, stream in
             (([0, 0], 0), ([0, 0], 1), ([0, 1], 0), ([1, 0], 0))]  # fmt: skip
    first = draws[0]
    assert 0 <= first.min() < first.max() < 1
    assert np.abs(np.sort(first, axis=None) - np.linspace(0, 1, first.size)).max() < 2 / np.sqrt(first.size)
    series = [draw.ravel() for draw in (*draws, np.roll(first, 1, axis=0), np.roll(first, 1, axis=1))]
    assert np.abs(np.corrcoef(series) - np.eye(6)).max() < 4 / np.sqrt(first.size)
