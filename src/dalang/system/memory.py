"""How much room the machine has for another agent."""

import psutil


def available_mib() -> int:
    return psutil.virtual_memory().available // 2**20
