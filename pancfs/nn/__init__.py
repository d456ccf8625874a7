"""Every network, and the one compiled loop that trains them. Nothing else imports TensorFlow."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
