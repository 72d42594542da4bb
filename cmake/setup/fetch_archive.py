"""Download one file from the indexes that pip is configured with.

`pip download` would run a source archive's build system to read its metadata. This uses pip's
internals instead, which is why conda-packages.txt pins pip.
"""

import argparse
import hashlib
import sys
from pathlib import Path

from pip._internal.commands.download import DownloadCommand


def fetch(project: str, filename: str) -> bytes:
    """Return the contents of a project's file, with pip's proxy, certificates and credentials."""
    command = DownloadCommand("download", "")
    options, _ = command.parse_args([])
    with command.main_context():
        session = command.get_default_session(options)
        finder = command._build_package_finder(options, session, ignore_requires_python=True)
        for candidate in finder.find_all_candidates(project):
            if candidate.link.filename == filename:
                response = session.get(candidate.link.url, headers={"Accept-Encoding": "identity"})
                response.raise_for_status()
                return bytes(response.content)
    sys.exit(f"pip's indexes do not offer {filename}")


def main() -> None:
    """Write the file, if its digest is right."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project")
    parser.add_argument("file", type=Path, help="where to write; its name is the one looked for")
    parser.add_argument("sha256")
    args = parser.parse_args()
    contents = fetch(args.project, args.file.name)
    digest = hashlib.sha256(contents).hexdigest()
    if digest != args.sha256:
        sys.exit(f"{args.file.name} has SHA-256 {digest}, not {args.sha256}")
    args.file.write_bytes(contents)


if __name__ == "__main__":
    main()
