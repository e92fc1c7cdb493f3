"""Installs packages from conda-forge: python -m tests.support.conda FOLDER SPEC..."""

import asyncio
import sys

from runtime.embedded import install_from_conda_forge

asyncio.run(install_from_conda_forge(sys.argv[1], sys.argv[2:]))
