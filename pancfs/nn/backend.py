"""TensorFlow, loaded without its start-up chatter. The rest of ``nn`` takes ``tf`` from here."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from pancfs._utils.libraries import require_libraries


@contextmanager
def _native_logs_hidden() -> Iterator[None]:
    """TensorFlow's C++ writes to standard error before it reads its own log level."""
    try:
        saved = os.dup(2)
    except OSError:  # a windowed program, such as pythonw or Rgui, has no standard error
        saved = None
    if saved is None:
        yield
        return
    try:
        with open(os.devnull, "w") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


require_libraries("tensorflow", purpose="A neural network")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
with _native_logs_hidden():
    import tensorflow as tf

    # Finding the devices and the first compilation each log once more.
    tf.function(tf.negative, jit_compile=True, autograph=False)(tf.constant(0.0))
tf.get_logger().setLevel("ERROR")  # each new shape of data is compiled on purpose

__all__ = ["describe", "tf"]


def describe() -> str:
    """TensorFlow's version, and where it trains."""
    gpus = len(tf.config.list_physical_devices("GPU"))
    return f"{tf.__version__}, on {'the GPU' if gpus else 'the CPU'}"
