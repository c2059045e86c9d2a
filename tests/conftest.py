import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
REFERENCE = Path(os.environ.get("LEANPICK_REFERENCE", ROOT.parent / "shared" / "reference"))


@pytest.fixture(scope="session")
def reference():
    """The folder of public data with values from R and NIST. Its licences keep it out of here."""
    if not REFERENCE.is_dir():
        pytest.skip("the reference data is absent")
    return REFERENCE


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"
