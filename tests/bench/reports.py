"""The benchmark's two large text inputs, made from one real hs_err file."""

import re
from pathlib import Path

REPORTS = 1000
LOG_BYTES = 500 << 20
SERVICE_LINES = (
    "INFO  [http-{n}] c.e.shop.OrderController - GET /orders/{n} 200 in 12 ms (cache=hit, region=eu-1)",
    "DEBUG [pool-2-thread-{n}] c.e.shop.Store - select * from orders where id = {n} and state = 'OPEN'",
    "WARN  [http-{n}] c.e.shop.Payment - retry #{n} after java.net.SocketTimeoutException: Read timed out",
    "\tat com.example.shop.Payment.charge(Payment.java:{n})",
    "[gc] GC({n}) Pause Young (Normal) (G1 Evacuation Pause) 412M->37M(1024M) 3.114ms",
)


def many_reports(hs_err: Path, folder: Path, count: int = REPORTS) -> Path:
    """The same crash in `count` processes, each with its own ids and addresses."""
    text = hs_err.read_text(encoding="utf-8", errors="replace")
    ids = re.search(r"pid=(\d+), tid=(\d+)", text)
    assert ids, f"{hs_err} is not an hs_err file"
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        pid = 100_000 + 20 * number
        own = text.replace(f"pid={ids[1]}", f"pid={pid}").replace(f"id={ids[2]}", f"id={pid + 11}")
        own = own.replace("0x00007f", f"0x0000{0x70 + number % 16:x}")
        (folder / f"hs_err_pid{pid}.log").write_text(own, encoding="utf-8")
    return folder


def long_log(hs_err: Path, file: Path, size: int = LOG_BYTES) -> Path:
    """A service's log with a container's time stamps, and the crash in the middle of it."""
    stamp = "2025-03-14T09:26:53.589793238Z stdout F "
    block = "".join(f"{stamp}{line.format(n=n)}\n" for n in range(2000) for line in SERVICE_LINES).encode()
    crash = b"".join(stamp.encode() + line for line in hs_err.read_bytes().splitlines(keepends=True))
    blocks = size // len(block) + 1
    with file.open("wb") as log:
        for number in range(blocks):
            log.write(crash + block if number == blocks // 2 else block)
    return file
