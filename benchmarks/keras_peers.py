"""The papers' networks as plain Keras, trained by ``model.fit``."""

import numpy as np

import pancfs as pf
from pancfs.nn.backend import tf
from pancfs.nn.cnn import BATCH, DROPOUT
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
