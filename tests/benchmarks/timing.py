"""Taking times, and saying how they stand against a budget."""

import statistics
import time

# The budget is 340 MB together with three editors' MCP servers, which `doors` measures, and 50 more during an import.
WORKER_MEGABYTES, WORKER_PEAK_MEGABYTES = 300, 350


def milliseconds(action, *arguments, **options):
    started = time.perf_counter()
    action(*arguments, **options)
    return 1000 * (time.perf_counter() - started)


def p50_and_p95(times):
    return statistics.median(times), statistics.quantiles(times, n=20)[-1]


def verdict(value, budget):
    return f"(budget {budget:.4g}: {'met' if value <= budget else 'MISSED'})"


def peak_megabytes(pid):
    """The most that a living process has had resident. Linux alone tells this."""
    with open(f"/proc/{pid}/status") as lines:
        return int(next(line for line in lines if line.startswith("VmHWM")).split()[1]) / 1024
