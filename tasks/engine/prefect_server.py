"""A Prefect server for one command: on loopback, behind a random password, with a throwaway database.

Run as a service. It starts in a third of the time of Prefect's own temporary server, since it creates its
tables directly, where that one replays every migration, and runs none of the background services.
"""

import asyncio
import gc
import os
import secrets
import socket

from polylib.tasks.engine.services import follow_parent


async def serve() -> None:
    scratch, announce = follow_parent()
    os.chdir(scratch)  # Prefect would read settings files in the user's working folder
    password = f"polyscreen:{secrets.token_urlsafe()}"
    os.environ.update(
        PREFECT_HOME=str(scratch),
        PREFECT_SERVER_DATABASE_CONNECTION_URL=f"sqlite+aiosqlite:///{scratch}/prefect.db",
        PREFECT_SERVER_API_AUTH_STRING=password,
    )
    import uvicorn
    from fastapi import FastAPI
    from prefect.server.api import admin, csrf_token, events, flow_runs, flows
    from prefect.server.api.server import create_api_app
    from prefect.server.database import provide_database_interface
    from sqlalchemy.schema import CreateIndex, CreateTable

    database = provide_database_interface()
    async with (await database.engine()).begin() as connection:
        for table in database.Base.metadata.tables.values():
            await connection.execute(CreateTable(table))
            for index in table.indexes:  # Prefect declares some twice, which `create_all` refuses
                await connection.execute(CreateIndex(index, if_not_exists=True))
    app, api = FastAPI(), create_api_app()
    # FastAPI rebuilds each included route at its first request, so those that a flow uses come before them.
    for part in (admin, csrf_token, events, flow_runs, flows):
        api.router.routes[:0] = part.router.routes
    app.mount("/api", api)
    gc.freeze()
    gc.enable()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        announce({"url": f"http://127.0.0.1:{listener.getsockname()[1]}/api", "password": password})
        await uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="off")).serve([listener])


if __name__ == "__main__":
    gc.disable()  # importing makes millions of objects and no garbage
    asyncio.run(serve())
