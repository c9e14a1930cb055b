"""What the parts of the HTTP API share. A caller sends texts and never names a path, and no text is kept."""

from typing import Annotated

from fastapi import APIRouter, Depends
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from comarker.errors import ComarkerError
from comarker.runtime.cache import Cache
from comarker.runtime.executor import Executor
from comarker.wording import Message, joined

# JSON can spell half of a surrogate pair.
Text = Annotated[str, AfterValidator(lambda text: text.encode(errors="replace").decode())]
Id = Annotated[Text, Field(min_length=1)]
Fast = Annotated[bool, Field(description="No encoder and no download; less accurate.")]  # not translated
_STATUSES = {
    400: "Unusable input",
    401: "No key",
    404: "No such model or standard",
    422: "A wrong field",
}  # not translated
_FIELD_FAULTS = {
    "missing": Message("it is required"),
    "extra_forbidden": Message("there is no such field"),
    "json_invalid": Message("it is not valid JSON"),
    "string_too_short": Message("it is empty"),
    "too_short": Message("it is empty"),
}


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Fault(Body):
    detail: str
    """In the language that Accept-Language asks for."""
    setting: str = ""
    """The field of the request that it concerns, where there is one."""


def uncached() -> Executor:
    return Executor(cache=Cache(writes=False))


def wrong_fields(error: RequestValidationError) -> ComarkerError:
    """Pydantic's own sentences are English."""
    faults, other = error.errors(), Message("its type or value is wrong")
    paths = [".".join(map(str, fault["loc"])).encode(errors="replace").decode() for fault in faults]
    lines = [
        Message("{field}: {cause}.", field=path, cause=_FIELD_FAULTS.get(fault["type"], other))
        for path, fault in zip(paths[:5], faults, strict=False)
    ]
    field = "" if faults[0]["type"] == "json_invalid" else [*paths[0].split("."), ""][1]
    return ComarkerError(joined(lines), setting=field)


def versioned(*parts: APIRouter) -> APIRouter:
    whole = APIRouter(
        prefix="/api/v1",
        dependencies=[
            Depends(HTTPBearer(auto_error=False))
        ],  # for the description; the guard checks the token
        responses={status: {"model": Fault, "description": text} for status, text in _STATUSES.items()},
        generate_unique_id_function=lambda route: route.name,
    )
    for part in parts:
        whole.include_router(part)
    return whole
