"""Builds the kernels. Everything else about the package is in pyproject.toml."""

import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

KERNELS = Path("src/onoma/_kernels")
# No -march: vectors.h picks the instruction set when the program runs.
FLAGS = ["/O2"] if sys.platform == "win32" else ["-O3", "-g0", "-fno-math-errno", "-fno-wrapv"]

setup(
    ext_modules=cythonize(
        [
            Extension(
                f"onoma._kernels.{source.stem}",
                [source.as_posix()],
                include_dirs=[KERNELS.as_posix()],
                depends=[header.as_posix() for header in KERNELS.glob("*.h")],
                extra_compile_args=FLAGS,
            )
            for source in sorted(KERNELS.glob("*.pyx"))
        ],
        build_dir="build",
        include_path=["src"],
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "cdivision": True,
            "initializedcheck": False,
        },
    ),
    options={"build_ext": {"parallel": True}},
)
