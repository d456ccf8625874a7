"""Keras layers for users' own models."""

from typing import Any

from pancfs._utils.errors import InputError
from pancfs.nn import backend  # noqa: F401  (Keras would otherwise load TensorFlow with its start-up chatter)

# isort: split
import keras


@keras.utils.register_keras_serializable(package="pancfs")
class FeatureSelection(keras.layers.Layer):
    """The selection layer of Mori et al. (2021): ``activation(w * x)``, with one weight ``w ≥ 0`` a feature.

    Put it straight after the input, and scale the features to a common range. After training, a larger
    weight marks a feature that the network relied on more. Import this class before
    ``keras.models.load_model``, so that Keras knows it.

    Parameters
    ----------
    activation
        A Keras activation or its name. The paper uses none.
    kernel_initializer
        The starting weights.
    kernel_regularizer
        A penalty on the weights, such as ``keras.regularizers.L1()``.

    Attributes
    ----------
    kernel
        The weights, one for each position of the input's last axis. Each optimiser step clips them at 0.
    """

    def __init__(
        self,
        activation: Any = None,
        *,
        kernel_initializer: Any = "ones",
        kernel_regularizer: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.activation = keras.activations.get(activation)
        self.kernel_initializer = keras.initializers.get(kernel_initializer)
        self.kernel_regularizer = keras.regularizers.get(kernel_regularizer)
        self.supports_masking = True

    def build(self, input_shape: tuple[int | None, ...]) -> None:
        features = input_shape[-1]
        if features is None:
            raise InputError(f"FeatureSelection needs a fixed number of features, not shape {input_shape}.")
        self.kernel = self.add_weight(
            name="kernel",
            shape=(features,),
            initializer=self.kernel_initializer,
            regularizer=self.kernel_regularizer,
            constraint=keras.constraints.NonNeg(),
        )
        self.input_spec = keras.InputSpec(min_ndim=2, axes={-1: features})

    def call(self, inputs: Any) -> Any:
        return self.activation(keras.ops.multiply(inputs, self.kernel))

    def compute_output_shape(self, input_shape: tuple[int | None, ...]) -> tuple[int | None, ...]:
        return input_shape

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "activation": keras.activations.serialize(self.activation),
            "kernel_initializer": keras.initializers.serialize(self.kernel_initializer),
            "kernel_regularizer": keras.regularizers.serialize(self.kernel_regularizer),
        }
