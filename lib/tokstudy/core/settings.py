"""Reading settings from YAML files, strictly."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict
from ruamel.yaml import YAML, YAMLError


class Settings(BaseModel):
    """Frozen and strict: an unknown name is an error, and "3" is no number."""

    model_config = ConfigDict(frozen=True, strict=True, extra="forbid", allow_inf_nan=False)


def read_yaml(file: Path) -> dict[str, Any]:
    """YAML 1.2, in which `no` is a language and `1e-3` a number. A repeated key is an error."""
    try:
        content = YAML(typ="safe", pure=True).load(file)
    except YAMLError as error:
        raise ValueError(f"{file} is not valid YAML: {error}") from None
    if not isinstance(content, dict):
        raise ValueError(f"{file} should hold lines of the form `name: value`")
    return content
