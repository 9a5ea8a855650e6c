"""Screen, train and design across a network, and compare the rows with those of a local run.

    sudo python benchmarks/several_hosts.py [CANDIDATES]

The command, the scheduler, two workers and the object store each get a network namespace. Their bridge lies
in one more, so nothing touches this machine's own network. It needs `ip` and SeaweedFS's `weed`.
"""

import io
import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import psutil
from harness import POLYSCREEN
from pools import structures, write_pool

HOSTS = {name: f"10.77.0.{n}" for n, name in enumerate(("command", "scheduler", "objects", "w1", "w2"), 1)}
SCHEDULER, DASK = f"tcp://{HOSTS['scheduler']}:8786", str(Path(POLYSCREEN).with_name("dask"))
ENVIRONMENT = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()} | {
    "AWS_ACCESS_KEY_ID": "benchmark",
    "AWS_SECRET_ACCESS_KEY": "benchmark",
    "AWS_ENDPOINT_URL": f"http://{HOSTS['objects']}:8333",
    "AWS_EC2_METADATA_DISABLED": "true",
    "OMP_NUM_THREADS": "1",
}
MAKE_BUCKET = """
import s3fs
objects = s3fs.S3FileSystem()
objects.makedirs("bench", exist_ok=True)
objects.pipe_file("bench/first", bytes(10_000))
"""


def namespace(host):
    return f"polyscreen-{os.getpid()}-{host}"


def ip(host, *arguments):
    return subprocess.check_output(["ip", "-n", namespace(host), *arguments], text=True)


def on(host, *command):
    return ["ip", "netns", "exec", namespace(host), *map(str, command)]


def connect_hosts(stack):
    for host in ("switch", *HOSTS):
        subprocess.check_call(["ip", "netns", "add", namespace(host)])
        stack.callback(subprocess.call, ["ip", "netns", "delete", namespace(host)])
        ip(host, "link", "set", "lo", "up")
    ip("switch", "link", "add", "hub", "up", "type", "bridge")
    for host, address in HOSTS.items():
        ip("switch", "link", "add", host, "type", "veth", "peer", "name", "eth0", "netns", namespace(host))
        ip("switch", "link", "set", host, "master", "hub", "up")
        ip(host, "address", "add", f"{address}/24", "dev", "eth0")
        ip(host, "link", "set", "eth0", "up")


def start(stack, folder, host, *command):
    log = stack.enter_context((folder / f"{host}.log").open("w"))
    process = psutil.Popen(on(host, *command), cwd=folder, env=ENVIRONMENT, stdout=log, stderr=log)
    stack.callback(end, process)
    return process


def end(process):
    with suppress(psutil.Error):
        for one in (*process.children(recursive=True), process):
            one.kill()
    process.wait()


def start_services(stack, folder):
    address = HOSTS["objects"]
    weed = (
        "weed",
        "server",
        "-s3",
        "-dir=.",
        f"-ip={address}",
        "-master.telemetry=false",
        "-master.peers=none",
    )
    sockets = ("-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock")
    sizes = ("-master.volumeSizeLimitMB=256", "-volume.minFreeSpace=0")
    services = {
        "objects": start(stack, folder, "objects", *weed, *sockets, *sizes),
        "scheduler": start(stack, folder, "scheduler", DASK, "scheduler", "--host", HOSTS["scheduler"]),
    }
    for host in ("w1", "w2"):
        options = ("--nthreads", 1, "--host", HOSTS[host], "--preload", "polylib.tasks.jobs.preload")
        services[host] = start(stack, folder, host, DASK, "worker", SCHEDULER, *options)
    for _ in range(30):
        if not subprocess.call(
            on("command", sys.executable, "-c", MAKE_BUCKET), env=ENVIRONMENT, stderr=subprocess.DEVNULL
        ):
            return services
        time.sleep(2)
    raise SystemExit((folder / "objects.log").read_text())


def bytes_sent():
    ports = json.loads(ip("switch", "-json", "-statistics", "link"))
    return pd.Series({p["ifname"]: p["stats64"]["rx"]["bytes"] for p in ports if p["ifname"] in HOSTS})


def processor_seconds(services):
    def seconds(process):
        return sum(sum(one.cpu_times()[:2]) for one in (process, *process.children(recursive=True)))

    return pd.Series({host: seconds(process) for host, process in services.items()})


def run(*arguments, meanwhile=lambda process: None):
    command = on("command", POLYSCREEN, *arguments)
    with subprocess.Popen(
        command, env=ENVIRONMENT, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        meanwhile(process)
        output, errors = process.communicate()
    if process.returncode:
        raise SystemExit(errors)
    return output


def rows(query, store):
    return pd.read_csv(io.StringIO(run("sql", query, "--store", store, "--format", "csv")))


def cut_w2(process):
    """Once it has sent the store a megabyte of results."""
    before = bytes_sent()["w2"]
    while bytes_sent()["w2"] < before + 1e6:
        assert process.poll() is None, "the run ended before the link was cut"
        time.sleep(0.1)
    ip("switch", "link", "set", "w2", "down")


def main(count):
    candidates = "SELECT * EXCLUDE (run_id) FROM candidates ORDER BY polymer_id"
    with TemporaryDirectory() as name, ExitStack() as stack:
        folder = Path(name)
        connect_hosts(stack)
        services = start_services(stack, folder)
        screen = ("screen", write_pool(folder / "pool.csv", structures("smipoly", count)))
        labels = Path(__file__).parents[1] / "docs/tutorial/measurements.csv"
        train = ("train", labels, "--target", pd.read_csv(labels).columns[-1], "--name", "own")
        design = ("design", "--recipe", "hot-capacitor", "--comonomers", 1, "--budget", 3000)
        jobs = {
            "train": (train, "SELECT model_id, rmse FROM models WHERE name = 'own'", {}),
            "design": (design, candidates, {}),
            "screen": (screen, candidates, {}),
            "cut": (screen, candidates, {"meanwhile": cut_w2}),
        }
        for job, (arguments, query, options) in jobs.items():
            remote, local = f"s3://bench/{job}", folder / arguments[0]
            sent, used, began = bytes_sent(), processor_seconds(services), time.perf_counter()
            run(*arguments, "--store", remote, "--scheduler", SCHEDULER, **options)
            seconds, sent, used = (
                time.perf_counter() - began,
                bytes_sent() - sent,
                processor_seconds(services) - used,
            )
            if not local.exists():
                run(*arguments, "--store", local)
            found = rows(query, remote)
            pd.testing.assert_frame_equal(found, rows(query, local), rtol=1e-4, atol=1e-4)
            print(f"\n{job}: {len(found):,} rows as in a local run, in {seconds:.0f} s", flush=True)
            print(pd.DataFrame({"bytes sent a row": sent / len(found), "processor seconds": used}).round(2))
            if job == "screen":
                print(run("sql", "SELECT seconds FROM runs", "--store", remote, "--format", "csv"))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 50_000)
