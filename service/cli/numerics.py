"""Load NumPy as suits a short command."""

import importlib.util
import os
import sys


def load_numpy() -> None:
    # Idle BLAS threads only spin: the engine spreads its work by threads of its own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    numpy = importlib.import_module("numpy")
    # SciPy's import touches every name in NumPy. These two take a tenth of a second, and go unused.
    for name in ("f2py", "testing"):
        spec = importlib.util.find_spec(f"numpy.{name}")
        if spec and spec.loader and spec.name not in sys.modules:
            spec.loader = importlib.util.LazyLoader(spec.loader)
            sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(numpy, name, module)
