"""Install conda-forge packages without conda. The arguments are a prefix, then the packages."""

import asyncio
import os
import sys

import rattler


async def install(prefix: str, specs: list[str]) -> None:
    """Make `prefix` hold exactly the packages of `specs` and their dependencies."""
    records = await rattler.solve(
        ["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(sys.argv[1], sys.argv[2:]))
    # Rattler's own threads can still call into Python while it shuts down, and crash it.
    os._exit(0)
