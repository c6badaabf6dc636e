"""A check of the config file that its loader does not make."""

from pathlib import Path

import yaml

from mtsteps.errors import UserError


def refuse_repeated_keys(path: str | Path) -> None:
    """YAML lets the last of two equal keys win, which would drop a corpus or a system unseen."""
    try:
        nodes = [yaml.compose(Path(path).read_bytes(), yaml.SafeLoader)]
    except yaml.YAMLError:  # JSON, then, which Snakemake has read already
        return
    for node in nodes:
        if isinstance(node, yaml.MappingNode):
            seen = set()
            for key, value in node.value:
                if str(key.value) in seen:
                    line = key.start_mark.line + 1
                    raise UserError(f"{path}, line {line}: `{key.value}` is given twice.")
                seen.add(str(key.value))
                if value not in nodes:
                    nodes.append(value)
