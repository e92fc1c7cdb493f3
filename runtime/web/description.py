"""The OpenAPI description, with what FastAPI cannot see in a route's signature."""

from typing import Any

from fastapi import FastAPI
from pydantic import BaseModel

_IN_A_BODY = "{model}Input"
"""An answer may hold a type of the same name, with other fields required."""


class Refusal(BaseModel):
    detail: str
    faults: list[str] = []


def takes(model: type[BaseModel]) -> dict[str, Any]:
    """Describes the body of a route that reads it itself, so as to refuse a large one early."""
    schema = model.model_json_schema(ref_template=f"#/components/schemas/{_IN_A_BODY}")
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}


def gives(*media_types: str) -> dict[int | str, dict[str, Any]]:
    """Describes an answer that is not JSON."""
    return {200: {"content": {each: {} for each in media_types}}}


class DescribedApi(FastAPI):
    def openapi(self) -> dict[str, Any]:
        described = super().openapi()
        schemas = described["components"]["schemas"]
        schemas["Refusal"] = Refusal.model_json_schema()
        for unused in ("HTTPValidationError", "ValidationError"):
            schemas.pop(unused, None)
        refusal = {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}}
        for operation in (each for methods in described["paths"].values() for each in methods.values()):
            operation["responses"].pop("422", None)  # FastAPI's own form, which is never sent
            operation["responses"]["default"] = {"description": "A refusal, with its cause", "content": refusal}
            for body in operation.get("requestBody", {}).get("content", {}).values():
                for name, part in body["schema"].pop("$defs", {}).items():
                    schemas[_IN_A_BODY.format(model=name)] = part
        described["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        return described | {"security": [{"token": []}]}
