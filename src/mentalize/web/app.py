"""The server: free play and review, or else one study and nothing besides."""

import asyncio
import hashlib
import re
from base64 import b64encode
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from fastapi import FastAPI, Request, WebSocket
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from mentalize.errors import InputError, located
from mentalize.formats.study import load_study
from mentalize.views.replay import STATIC as SHARED
from mentalize.views.scene import VOCABULARY
from mentalize.web.free_play import free_play_routes
from mentalize.web.guard import Access, Guard
from mentalize.web.lobby import MAX_OPEN_GAMES, Lobby, prepare
from mentalize.web.menu import Menu
from mentalize.web.review import Shelf, review_routes
from mentalize.web.sockets import attend
from mentalize.web.study import Course, round_name, study_orders, study_routes

STATIC = Path(__file__).parent / "static"


@dataclass(frozen=True)
class Settings:
    out: Path  # where games are saved
    served: Path = Path()  # whose files Review offers
    study: Path | None = None
    kitchen: str | None = None  # for games in those files that do not carry their own
    assistants: tuple[str, ...] = ()  # offered beside the built-in ones
    minds: tuple[str, ...] = ()
    seed: int | None = None  # of every game; by default each draws its own
    access: Access = field(default_factory=Access)


def make_app(settings: Settings) -> FastAPI:
    """For a study, every condition is loaded and compiled here, before anybody can come."""
    scratch = TemporaryDirectory()
    about: dict[str, Any] = {"vocabulary": VOCABULARY, "study": None}
    if settings.study:
        study = load_study(settings.study)
        orders = study_orders(study, settings.study)
        for name, order in orders.items():
            with located(settings.study, round_name(name)):
                prepare(order)
        lobby = Lobby(settings.out, {name for order in orders.values() for name in order.names})
        routers = [study_routes(Course(study, orders, lobby, settings.seed))]
        about["study"] = {"title": study.title, "idParameter": study.id_parameter}
    else:
        menu = Menu.offering(settings.assistants, settings.minds)
        lobby = Lobby(settings.out, menu.names)
        shelf = Shelf(lobby, settings.served, Path(scratch.name), settings.kitchen)
        routers = [free_play_routes(lobby, menu, settings.seed), review_routes(shelf, menu)]

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        # A thread for each game's step and one for its file, so that no key waits in a queue.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(2 * MAX_OPEN_GAMES))
        with scratch:
            yield
            await lobby.close()

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.state.lobby = lobby
    page = (STATIC / "index.html").read_text(encoding="utf-8")
    app.add_middleware(Guard, access=settings.access, script_hash=_import_map_hash(page))
    app.get("/")(lambda: HTMLResponse(page))
    app.get("/api/about")(lambda: about)
    for router in routers:
        app.include_router(router)
    app.mount("/shared", StaticFiles(directory=SHARED))
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.websocket("/play/{key}")
    async def play(socket: WebSocket, key: str) -> None:
        await attend(socket, lobby, key)

    @app.exception_handler(InputError)
    def refuse(_: Request, error: InputError) -> JSONResponse:
        return JSONResponse({"error": str(error).encode(errors="replace").decode()}, 400)

    @app.exception_handler(RequestValidationError)
    def refuse_form(request: Request, error: RequestValidationError) -> JSONResponse:
        first = error.errors()[0]
        return refuse(request, InputError(first["msg"], *first["loc"][1:2]))

    return app


def _import_map_hash(page: str) -> str:
    """The page's one inline script, as a content security policy names it."""
    [script] = re.findall(r'<script type="importmap">(.*?)</script>', page)
    return "sha256-" + b64encode(hashlib.sha256(script.encode()).digest()).decode()
