"""Every failure leaves as `{"error": {"code", "message"}}`."""

import errno
from http import HTTPStatus

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, HTTPConnection

from dalang.core.database import StorageUnavailable
from dalang.core.errors import DalangError, InvalidInput, TooLarge
from dalang.core.routing import ErrorBody, ErrorDetail
from dalang.core.validation import InvalidFields
from dalang.server.request_log import witness_refusal


def error_response(error: DalangError, status: int | None = None) -> JSONResponse:
    status = status or error.status
    headers = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}.get(status)
    detail = ErrorDetail(code=error.code, message=error.message, retryable=status == 503 or None)
    if isinstance(error, InvalidFields):
        detail.fields = error.fields
    return JSONResponse(ErrorBody(error=detail).model_dump(exclude_none=True), status, headers)


async def _respond(connection: HTTPConnection, error: Exception) -> JSONResponse:
    match error:
        case DalangError():
            witness_refusal(connection, error)
            return error_response(error)
        case RequestValidationError():
            return error_response(InvalidFields(error.errors()))
        case HTTPException(status_code=413):
            return error_response(TooLarge(error.detail))
        case HTTPException():
            code = HTTPStatus(error.status_code).name.lower()
            return error_response(DalangError(error.detail, code=code), error.status_code)
        case ClientDisconnect():
            return error_response(InvalidInput("The caller hung up."))
        case OSError(errno=errno.ENOSPC | errno.EDQUOT):
            return error_response(StorageUnavailable("The disk is full. Free some space."))
    return error_response(DalangError("Dalang failed unexpectedly. See logs/server.jsonl."))


def handle_errors(api: FastAPI) -> None:
    for kind in (DalangError, RequestValidationError, HTTPException, ClientDisconnect, Exception):
        api.add_exception_handler(kind, _respond)
