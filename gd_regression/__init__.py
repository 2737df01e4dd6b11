"""A learning-rate laboratory: gradient descent on regression, held against the exact answer."""

import lazy_loader

from gd_regression.support.version import VERSION

__version__ = VERSION

# The public names are listed in __init__.pyi. Each is imported when first used, which keeps `import` and --help quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
