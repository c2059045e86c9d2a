"""What requests may carry beside a table, and its description in OpenAPI."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from fastapi import Path, Request
from pydantic import Field

from service.api.backend import found
from stats_engine.errors import InputError
from stats_engine.options.base import Options

JOB_ID = "^[0-9a-f]{32}$"
PRINTABLE = r"^[^\x00-\x1f\x7f]*$"
WAIT = "Seconds to wait for the job to end before answering."

# The pattern is only declared: a malformed id is a job that does not exist, not a bad option.
type JobId = Annotated[str, Path(alias="id", json_schema_extra={"pattern": JOB_ID})]

IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "A repeat of this key returns the first job, or 422 if the content differs.",
    "schema": {"type": "string", "minLength": 1, "maxLength": 255},
}
PREFER = {
    "name": "Prefer",
    "in": "header",
    "description": "`wait=SECONDS` does what the parameter `wait` does.",
    "schema": {"type": "string"},
}


class RequestOptions(Options):
    """The options of a submission that are not the engine's."""

    wait: float | None = Field(None, ge=0, description=WAIT)
    label: str | None = Field(
        None, max_length=200, pattern=PRINTABLE, description="Your own name for the job."
    )


def checked_id(job_id: str) -> str:
    return found(re.fullmatch(JOB_ID, job_id))[0]


def preferred_wait(request: Request) -> float:
    match = re.search(
        r'(?:^|[,;])\s*wait\s*=\s*"?([0-9]+)', request.headers.get("prefer", ""), re.I
    )
    return float(match[1]) if match else 0


def idempotency_key(request: Request) -> str | None:
    key = request.headers.get("idempotency-key")
    if key is not None and not 0 < len(key) <= 255:
        raise InputError("Idempotency-Key should have 1 to 255 characters. A UUID does well.")
    return key


def describe_upload(
    models: Iterable[type[Options]], headers: Iterable[Mapping[str, Any]] = (), files: int = 1
) -> dict[str, Any]:
    """The OpenAPI of a route that takes a table, and options in the query or in the body."""
    options: dict[str, Any] = {}
    required = []
    for model in models:
        schema = model.model_json_schema()
        options |= _inline(schema["properties"], schema.get("$defs", {}))
        required += schema.get("required", [])
    query = []
    for name, option in options.items():
        _drop_null(option)
        if name in required:
            option["description"] = (
                f"**Required**, in the query or the body. {option['description']}"
            )
        text = option.get("description", "")
        query.append({"name": name, "in": "query", "description": text, "schema": option})

    file: dict[str, Any] = {"type": "string", "format": "binary"}
    part = file
    if files > 1:
        text = "One table, or two: the baseline's and then the candidate's."
        part = {"type": "array", "items": file, "minItems": 1, "maxItems": 2, "description": text}
    data = {
        "type": ["object", "array", "string"],
        "description": "A map of columns, a list of records, pandas' split form, or a file's text.",
    }

    def beside(name: str, table: dict[str, Any]) -> dict[str, Any]:
        properties = {name: table, **options}
        return {"schema": {"type": "object", "properties": properties, "required": [name]}}

    content = {
        "multipart/form-data": beside("file", part),
        "application/json": beside("data", data),
        "application/octet-stream": {"schema": file},
        "text/csv": {"schema": {"type": "string"}},
    }
    return {"parameters": [*query, *headers], "requestBody": {"required": True, "content": content}}


def _drop_null(option: dict[str, Any]) -> None:
    """A query has no null: an option that is not wanted is left out."""
    if option.get("default", ...) is None:
        del option["default"]
    branches = [branch for branch in option.pop("anyOf", []) if branch != {"type": "null"}]
    option |= {"anyOf": branches} if len(branches) > 1 else next(iter(branches), {})


def _inline(schema: Any, definitions: Mapping[str, Any]) -> Any:
    """Replace each reference by what it names."""
    if isinstance(schema, list):
        return [_inline(item, definitions) for item in schema]
    if not isinstance(schema, dict):
        return schema
    rest = {key: _inline(value, definitions) for key, value in schema.items() if key != "$ref"}
    if "$ref" not in schema:
        return rest
    return _inline(definitions[schema["$ref"].rpartition("/")[2]], definitions) | rest
