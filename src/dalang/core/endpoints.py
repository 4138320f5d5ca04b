"""The endpoint of a route that only calls a service: see `Router.serve`."""

import inspect
from collections.abc import Callable
from types import GenericAlias
from typing import Annotated, Any, get_args, get_origin

from fastapi import Query, Response

from dalang.core.actors import Actor
from dalang.core.app import App
from dalang.core.http import CurrentActor, CurrentApp, CurrentPaging, listed
from dalang.core.unit_of_work import Page, Paging, UnitOfWork

_SUPPLIED: dict[object, object] = {Actor: CurrentActor, Paging: CurrentPaging}


def endpoint_of(service: Callable[..., Any], method: str, path: str) -> Callable[..., Any]:
    signature = inspect.signature(service, eval_str=True)
    first, *asked = signature.parameters.values()
    if first.annotation not in (App, UnitOfWork):
        raise TypeError(f"{service.__name__} must take the app or a unit of work first.")

    async def endpoint(app: App, response: Response, **arguments: object) -> object:
        if first.annotation is App:
            result = await service(app, **arguments)
        else:
            result = await (app.db.read if method == "GET" else app.db.write)(service, **arguments)
        return listed(response, result) if isinstance(result, Page) else result

    def declared(parameter: inspect.Parameter) -> inspect.Parameter:
        kind = parameter.annotation
        if kind in _SUPPLIED:
            kind = _SUPPLIED[kind]
        elif method == "GET" and f"{{{parameter.name}" not in path:
            kind = Annotated[kind, Query()]
        return parameter.replace(annotation=kind, kind=parameter.KEYWORD_ONLY)

    own = [
        inspect.Parameter(name, first.KEYWORD_ONLY, annotation=kind)
        for name, kind in (("app", CurrentApp), ("response", Response))
    ]
    reply = signature.return_annotation
    if get_origin(reply) is Page:
        reply = GenericAlias(list, get_args(reply))
    vars(endpoint)["__signature__"] = inspect.Signature(
        [*own, *map(declared, asked)], return_annotation=reply
    )
    return endpoint
