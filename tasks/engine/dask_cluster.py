"""A local Dask cluster for one command: one single-threaded process a core, on loopback, behind TLS.

Run as a service. In a process of its own it starts while the command imports Prefect, leaves the caller's
environment alone, and does not import the caller's script again in each worker.
"""

import asyncio
import gc
import multiprocessing
import sys

from polylib.tasks.engine.services import follow_parent


async def serve(workers: int) -> None:
    scratch, announce = follow_parent()
    sys.modules["pandas"] = None  # type: ignore[assignment]  # Dask would import it here, and never use it
    import dask
    from distributed import LocalCluster, Security
    from distributed.utils import get_mp_context

    fits_a_socket = len(bytes(scratch)) <= 70  # a fork server's is made in it, and has 104 bytes at most
    dask.config.set(
        {
            "temporary-directory": str(scratch),
            # These only feed a dashboard, and would take the workers' cores fifty times a second.
            "distributed.admin.tick.interval": "1s",
            "distributed.admin.system-monitor.interval": "1h",
            # Or a worker that is restarting 15 s after an earlier crash is given up for good.
            "distributed.deploy.lost-worker-timeout": "1000d",
            "distributed.scheduler.allowed-failures": 1,
            "distributed.scheduler.http.routes": [],
            "distributed.worker.http.routes": [],
            "distributed.worker.multiprocessing-method": "forkserver" if fits_a_socket else "spawn",
            "distributed.worker.profile.enabled": False,
        }
    )
    get_mp_context()  # it sets a list of its own, which ours must replace
    multiprocessing.set_forkserver_preload(["polylib.tasks.jobs.preload"])
    security = Security.temporary()
    cluster = await LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        memory_limit=0,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        security=security,
        asynchronous=True,
    )
    keys = {name: getattr(security, name) for name in ("tls_ca_file", "tls_client_cert", "tls_client_key")}
    announce({"address": cluster.scheduler_address, "security": keys})
    gc.freeze()
    gc.enable()
    await asyncio.Event().wait()


if __name__ == "__main__":
    gc.disable()  # importing makes millions of objects and no garbage
    asyncio.run(serve(int(sys.argv[1])))
