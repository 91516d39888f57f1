"""A second Python environment, made without installing again what this one has."""

import site
import venv


def layer_over_ours(prefix):
    """It imports our packages where it has none of its own, and lacks our commands and data."""
    venv.create(prefix, symlinks=True)
    [packages] = prefix.glob("lib/*/site-packages")
    ours = site.getsitepackages()[0]
    (packages / "ours.pth").write_text(f"import site; site.addsitedir({ours!r})")
