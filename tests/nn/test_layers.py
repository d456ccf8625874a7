import numpy as np
import pytest

from pancfs._utils.errors import InputError
from pancfs.nn import FeatureSelection
from pancfs.nn.backend import tf

keras = tf.keras


def test_output_is_the_activation_of_the_product():
    x = np.random.default_rng(0).normal(size=(4, 2, 3)).astype(np.float32)
    layer = FeatureSelection("tanh")
    np.testing.assert_allclose(layer(x), np.tanh(x), atol=1e-6)
    layer.kernel.assign([0, 0.5, 2])
    np.testing.assert_allclose(layer(x), np.tanh(x * [0, 0.5, 2]), atol=1e-6)


def test_a_users_model_trains_saves_and_loads(tmp_path):
    x = np.random.default_rng(0).normal(size=(200, 3)).astype(np.float32)
    layer = FeatureSelection(kernel_regularizer=keras.regularizers.L1(1e-4), name="gate")
    total = keras.layers.Dense(1, kernel_initializer="ones", trainable=False)
    model = keras.Sequential([keras.Input((3,)), layer, total])
    model.compile(keras.optimizers.SGD(0.1), "mse")
    model.fit(x, 2 * x[:, 0] - x[:, 1], epochs=60, batch_size=200, verbose=0)
    best = np.linalg.lstsq(x[:, [0, 2]], 2 * x[:, 0] - x[:, 1])[0].clip(0)
    np.testing.assert_allclose(layer.kernel.numpy(), [best[0], 0, best[1]], atol=0.02)
    assert layer.kernel.numpy().min() == 0

    model.save(tmp_path / "model.keras")
    loaded = keras.models.load_model(tmp_path / "model.keras")
    np.testing.assert_array_equal(loaded(x), model(x))
    assert loaded.get_layer("gate").get_config() == layer.get_config()
    assert isinstance(loaded.get_layer("gate").kernel.constraint, keras.constraints.NonNeg)


def test_an_activation_layer_survives_the_config():
    copy = FeatureSelection.from_config(FeatureSelection(keras.layers.LeakyReLU(0.25)).get_config())
    np.testing.assert_allclose(copy(np.array([[-4.0, 4.0]])), [[-1, 4]])


def test_the_number_of_features_is_fixed():
    with pytest.raises(InputError, match="fixed number"):
        FeatureSelection().build((None, None))
    layer = FeatureSelection()
    layer(np.ones((2, 3)))
    with pytest.raises(ValueError, match="incompatible"):
        layer(np.ones((2, 1)))
