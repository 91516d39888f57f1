"""JupyterLab as the launcher runs it, which starts in about half the time."""

import gc
import sys

from .deferring import defer

# It builds parsers on import, for a format that none of Jupyter's own schemas has.
defer("rfc3987_syntax", "is_valid_syntax")
# Imports make many objects and little garbage, so collecting during them only costs time.
gc.disable()
from jupyterlab.labapp import main  # noqa: E402

gc.freeze()
gc.enable()
sys.exit(main())  # type: ignore[no-untyped-call]
