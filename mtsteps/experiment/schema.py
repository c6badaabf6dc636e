"""Writes the config's JSON Schema, for editors: `python -m mtsteps.experiment.schema`.

The settings accept short forms that their types do not show, so those are added here.
"""

import json
from typing import Any

from mtsteps.experiment.settings import Config
from mtsteps.experiment.system_settings import SYSTEM_TYPES

TEXT, OBJECT = {"type": "string"}, {"type": "object"}
SHORT_FORMS = {
    "Cleaning": {"type": "boolean"},
    **dict.fromkeys(["Bilingual", "Corpus", "HeldSet", "Monolingual", "TranslationFile"], TEXT),
}
LONE = {"anyOf": [TEXT, *({"required": [key]} | OBJECT for key in ("file", "source", "holdout"))]}
BY_KEY = {
    **dict.fromkeys(["train", "monolingual", "test", "translations", "post_edits"], LONE),
    "source": {"const": False},  # YAML reads Norwegian so
    "target": {"const": False},
    **dict.fromkeys(["learning_rate", "train_size"], TEXT),  # and 3e-4 as text
    "embeddings": {"type": "boolean"},
    "vary": OBJECT,
}


def _widened(key: str, field: dict[str, Any]) -> dict[str, Any]:
    told = {name: field.pop(name) for name in ("description", "default") if name in field}
    field.pop("title", None)
    forms: list[Any] = [BY_KEY[key]] if key in BY_KEY else []
    if '"type": "array"' in json.dumps(field):
        forms.append(TEXT)  # a list of one
    return told | ({"anyOf": [field, *forms]} if forms else field)


def text() -> str:
    schema = Config.model_json_schema()
    systems = schema["properties"]["systems"]["additionalProperties"]
    systems["anyOf"] = [
        *systems.pop("oneOf"),
        {"enum": list(SYSTEM_TYPES)},
        {"required": ["vary"]} | OBJECT,
    ]
    for group in [schema, *schema["$defs"].values()]:
        group["properties"] = {key: _widened(key, own) for key, own in group["properties"].items()}
    for name, form in SHORT_FORMS.items():
        schema["$defs"][name] = {"anyOf": [schema["$defs"][name], form]}
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema"} | schema)


if __name__ == "__main__":
    print(text())
