"""Builds in a new folder each time. The rest of the packaging is in pyproject.toml.

setuptools would reuse `build/`, and so install modules and word lists that an earlier release left in the clone.
"""

from tempfile import TemporaryDirectory

from setuptools import setup

with TemporaryDirectory() as folder:
    setup(options={"build": {"build_base": folder}})
