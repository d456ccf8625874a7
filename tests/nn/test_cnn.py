import numpy as np
import pytest

from pancfs.nn import trainer
from pancfs.nn.cnn import BATCH, Cnn


def cohort(samples, genes):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(samples, genes)).astype(np.float32)
    labels = rng.integers(2, size=samples)
    x[:, :40] += labels[:, None]
    x[:, 60:150] = 0.5  # ties in every pool, as silent genes give
    return x, labels


def keras_fit(network, x, labels, drawn):
    """``model.fit`` on Keras's own layers, with the same first weights, batches and dropout."""
    import keras
    from keras import layers

    used, count = network.positions(x.shape[1]), drawn["count"]
    x = trainer.pad(x, len(x), used * 8**network.blocks)[..., None]
    h = profile = keras.Input(x.shape[1:])
    kept = keras.Input((2,))
    for _ in range(network.blocks):
        h = layers.MaxPool1D(4)(layers.Conv1D(network.filters, 4, 2, "same", activation="relu")(h))
    logits = layers.Dense(2)(layers.Flatten()(h))
    model = keras.Model([profile, kept], layers.Softmax()(layers.Multiply()([logits, kept])))
    model.set_weights(keras_weights(network, drawn, used))
    model.compile("rmsprop", "sparse_categorical_crossentropy")

    def batches():
        for order, keep in zip(drawn["order"][:, :count], drawn["kept"][:, :count], strict=True):
            for at in range(0, count, BATCH):
                rows = order[at : at + BATCH]
                yield (x[rows], keep[at : at + BATCH]), labels[rows]

    model.fit(batches(), steps_per_epoch=len(drawn["order"]) * -(-count // BATCH), shuffle=False, verbose=0)
    return model.get_weights(), *(np.asarray(out) for out in keras.Model(profile, [h, logits])(x))


def keras_weights(network, ours, used):
    convolutions = [ours[f"{part}{i + 1}"] for i in range(network.blocks) for part in ("kernel", "bias")]
    return [*convolutions, ours["dense"][:, :used].reshape(2, -1).T, ours["bias"]]


@pytest.mark.parametrize("network", [Cnn(2, 8), Cnn(1, 64)], ids=["wavelet_cnn", "swt_cnn"])
def test_weights_match_keras_from_the_same_start(network):
    x, labels = cohort(100, 523)  # padded samples and genes, and a second batch of 11
    rows, used = np.arange(5, 96), network.positions(523)
    inputs = network.inputs(x, labels)
    drawn = network.draw(inputs, rows, 3, 10)
    fit = network.fit(inputs, rows, seed=3, epochs=10)
    weights, pooled, logits = keras_fit(network, x, labels, drawn)
    starts = keras_weights(network, drawn, used)
    for ours, theirs, start in zip(keras_weights(network, fit, used), weights, starts, strict=True):
        assert np.abs(theirs - start).max() > 5e-4
        np.testing.assert_allclose(ours, theirs, atol=2e-5)
    np.testing.assert_allclose(fit["pooled"][:100, :used], pooled.mean(axis=2), atol=1e-4)
    np.testing.assert_allclose(fit["log_odds"][:100], logits[:, 1] - logits[:, 0], atol=1e-3)


def test_folds_of_other_sizes_share_one_compilation():
    network = Cnn(2, 8)
    traces = []
    for samples, genes in [(100, 523), (97, 600), (111, 640)]:
        network.fit(network.inputs(*cohort(samples, genes)), np.arange(samples // 2), seed=genes, epochs=10)
        traces.append(trainer._compiled(network).experimental_get_tracing_count())
    assert len(set(traces)) == 1


def test_other_samples_do_not_shape_the_weights():
    network, (x, labels), rows = Cnn(2, 8), cohort(100, 523), np.arange(1, 70)
    before = network.fit(network.inputs(x, labels), rows, seed=0, epochs=10)
    x[0], x[70:], labels[0], labels[70:] = 9, -9, 1 - labels[0], 0
    after = network.fit(network.inputs(x, labels), rows, seed=0, epochs=10)
    np.testing.assert_array_equal(before["log_odds"][rows], after["log_odds"][rows])
