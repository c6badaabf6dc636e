"""The workflow and the profiles: inside the package when it is installed, beside it in a clone."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

SNAKEFILE = _ROOT / "workflow" / "Snakefile"
PIPELINE = _ROOT / "workflow" / "rules" / "pipeline.smk"
PROFILES = _ROOT / "profiles"
DEFAULT_CONFIG = _ROOT / "config" / "config.yaml"
