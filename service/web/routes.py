"""Serve the page, the API reference and their files. None needs a key: they hold no job."""

from importlib import resources
from pathlib import Path

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse

router = APIRouter(include_in_schema=False)

_STATIC = Path(__file__).with_name("static")
_SWAGGER = resources.files("fastapi_offline") / "static"
_FILES = {
    file.name: str(file)
    for file in (
        *_STATIC.iterdir(),
        resources.files("stats_engine.reports.formats") / "report.css",
        _SWAGGER / "swagger-ui-bundle.js",
        _SWAGGER / "swagger-ui.css",
    )
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self';"
    " img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none';"
    " frame-ancestors 'none'"
}


@router.api_route("/", methods=["GET", "HEAD"])
async def page() -> FileResponse:
    return await static_file("index.html")


@router.api_route("/docs", methods=["GET", "HEAD"])
async def api_reference() -> FileResponse:
    return await static_file("docs.html")


@router.get("/static/{name}")
async def static_file(name: str) -> FileResponse:
    if name not in _FILES:
        raise HTTPException(404, "There is no such file.")
    return FileResponse(_FILES[name], headers=_HEADERS)
