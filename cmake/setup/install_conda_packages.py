"""Install conda-forge packages without conda. The arguments are a prefix, then the packages."""

import asyncio
import os
import sys

import rattler


async def install(prefix: str, specs: list[str]) -> None:
    """Make `prefix` hold exactly the packages of `specs` and their dependencies."""
    # As in conda, this variable names another machine's packages.
    platform = os.environ.get("CONDA_SUBDIR") or str(rattler.Platform.current())
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        platforms=[platform, "noarch"],
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, platform=rattler.Platform(platform), show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(sys.argv[1], sys.argv[2:]))
    # Rattler's own threads can still call into Python while it shuts down, and crash it.
    os._exit(0)
