"""The papers' networks as plain Keras, trained by ``model.fit``."""

import numpy as np

import pancfs as pf
from pancfs.nn.backend import tf
from pancfs.nn.cnn import BATCH, DROPOUT
from pancfs.nn.trainer import to_tensors
from pancfs.selectors._cnn_repeats import hold_out

keras = tf.keras
layers = keras.layers


def selection_layer(x, codes, epochs):
    model = keras.Sequential([keras.Input(x.shape[1:]), pf.FeatureSelection()])
    for _ in range(3):
        model.add(layers.Dense(500, "relu"))
        model.add(layers.Dropout(0.5))
    model.add(layers.Dense(2, "softmax"))
    model.compile("adam", "categorical_crossentropy")
    model.fit(x, keras.utils.to_categorical(codes), batch_size=len(x), epochs=epochs, verbose=0)
    return model.layers[0].get_weights()


def replayed_trial(network, data, x, codes, seed):
    """The selection layer's weights when Keras is given a pancfs trial's first weights and dropout masks."""
    start = network.start(to_tensors(data), tf.constant([seed, 0]))
    genes, gate = keras.Input(x.shape[1:]), pf.FeatureSelection()
    masks = [keras.Input((width,)) for width in network.hidden]
    *hidden, last = [layers.Dense(width, "relu") for width in network.hidden] + [layers.Dense(2, "softmax")]
    values = gate(genes)
    for layer, mask in zip(hidden, masks, strict=True):
        values = layer(values) * mask
    model = keras.Model((genes, *masks), last(values))
    hidden[0].kernel.assign(start["kernel"].value.numpy().T[: x.shape[1]])
    for layer, kernel in zip([*hidden[1:], last], start["head"][::2], strict=True):
        layer.kernel.assign(kernel.value)
    model.compile("adam", "categorical_crossentropy")
    for epoch in range(data["epochs"]):
        drawn = network.dropout_masks(len(data["x"]), tf.constant([seed, epoch + 1]))
        model.train_on_batch((x, *(mask[: len(x)] for mask in drawn)), keras.utils.to_categorical(codes, 2))
    return gate.kernel.numpy()


def cnn(x, codes, blocks, filters, epochs):
    keras.backend.clear_session()
    model = keras.Sequential([keras.Input((x.shape[1], 1))])
    for _ in range(blocks):
        model.add(layers.Conv1D(filters, 4, 2, "same", activation="relu"))
        model.add(layers.MaxPool1D(4))
    for layer in (layers.Flatten(), layers.Dense(2), layers.Dropout(DROPOUT), layers.Softmax()):
        model.add(layer)
    model.compile("rmsprop", "sparse_categorical_crossentropy")
    model.fit(x[..., None], codes, BATCH, epochs, verbose=0)


def training_part(codes, seed=0):
    return ~hold_out(codes, np.arange(len(codes)), seed)
