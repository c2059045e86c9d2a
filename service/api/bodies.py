"""Read a request's tables and options: from a file, a multipart form or JSON."""

import codecs
import contextlib
import io
import tempfile
from collections.abc import AsyncGenerator, AsyncIterator
from dataclasses import dataclass
from typing import IO, Any

from fastapi import HTTPException, Request
from starlette.formparsers import MultiPartException, MultiPartParser

from service.api import envelope
from service.api.backend import Backend
from stats_engine.errors import InputError, quote

#: Larger bodies wait on disk, and larger JSON is split in a child process.
SMALL_BODY_BYTES = 2**18
#: Room in a body for the options and a form's framing.
OVERHEAD_BYTES = 2**21


@dataclass
class Body:
    options: list[tuple[str, Any]]
    sources: list[IO[bytes]]

    @property
    def size(self) -> int:
        return sum(source.seek(0, io.SEEK_END) for source in self.sources)


@contextlib.asynccontextmanager
async def read_body(request: Request, backend: Backend) -> AsyncIterator[Body]:
    """The request's tables, and its options from the query and the body alike."""
    limit = backend.limits.max_input_bytes
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    stream = _limited_stream(request, limit)
    with contextlib.ExitStack() as files:
        if media_type == "multipart/form-data":
            body = await _read_form(request, stream, files)
        else:
            file = files.enter_context(tempfile.SpooledTemporaryFile(SMALL_BODY_BYTES))
            async for chunk in stream:
                file.write(chunk)  # To the page cache, which is quicker than a thread's turn.
            body = await _interpret(file, media_type, backend)
        if body.size > limit:
            raise _too_large(limit)
        body.options[:0] = request.query_params.multi_items()
        yield body


async def _limited_stream(request: Request, limit: int) -> AsyncGenerator[bytes]:
    # FastAPI's own limit answers in plain text, and does not say what the limit is.
    if int(request.headers.get("content-length", 0)) > limit + OVERHEAD_BYTES:
        raise _too_large(limit)
    size = 0
    async for chunk in request.stream():
        if (size := size + len(chunk)) > limit + OVERHEAD_BYTES:
            raise _too_large(limit)
        yield chunk


async def _read_form(
    request: Request, stream: AsyncGenerator[bytes], files: contextlib.ExitStack
) -> Body:
    try:
        form = await MultiPartParser(request.headers, stream, max_files=2, max_fields=500).parse()
    except MultiPartException as error:
        raise HTTPException(400, f"The form can't be read. {error.message}") from None
    body = Body([], [])
    for name, value in form.multi_items():
        if not isinstance(value, str):
            body.sources.append(files.enter_context(value.file))
            if name != "file":
                raise InputError(f"The form's part {quote(name)} holds a file: name it 'file'.")
        elif name == "file":
            body.sources.append(io.BytesIO(value.encode(errors="replace")))
        else:
            body.options.append((name, value))
    if not body.sources:
        raise InputError("The form has no part named 'file'. With curl: -F file=@table.csv")
    return body


async def _interpret(file: IO[bytes], media_type: str, backend: Backend) -> Body:
    size = file.tell()
    file.seek(0)
    head = file.read(SMALL_BODY_BYTES)
    if not size:
        raise InputError(
            "The request has no body. Send a table as the body (curl --data-binary @table.csv),"
            " as the part 'file' of a form, or as JSON under \"data\"."
        )
    if head.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"{") and media_type != "text/csv":
        if size <= SMALL_BODY_BYTES:
            parts = envelope.split(head)
        else:
            parts = await backend.in_child(envelope.split, file)
        if parts:
            return Body(parts[0], [io.BytesIO(parts[1])])
    return Body([], [file])


def _too_large(limit: int) -> HTTPException:
    return HTTPException(
        413,
        f"The input is over the limit of {limit:,} bytes. Send fewer rows or columns, or raise"
        " LEANPICK_MAX_INPUT_BYTES on the server.",
    )
