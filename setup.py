"""Builds the kernels. Everything else about the package is in pyproject.toml."""

import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

KERNELS = Path("src/onoma/_kernels")
# No -march: vectors.h picks the instruction set when the program runs.
FLAGS = ["/O2"] if sys.platform == "win32" else ["-O3", "-g0", "-fno-math-errno", "-fno-wrapv"]
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "initializedcheck": False,
}


class BuildKernels(build_ext):
    """Runs Cython only for a build, since making an sdist or reading the metadata needs no C."""

    def run(self):
        in_c = cythonize(
            self.extensions, build_dir="build", include_path=["src"], compiler_directives=DIRECTIVES
        )
        sources = {kernel.name: kernel.sources for kernel in in_c}
        for kernel in self.extensions:
            kernel.sources = sources[kernel.name]
        self.parallel = True  # as an option, it is lost in an editable install
        super().run()


setup(
    ext_modules=[
        Extension(
            f"onoma._kernels.{source.stem}",
            [source.as_posix()],
            include_dirs=[KERNELS.as_posix()],
            depends=[header.as_posix() for header in KERNELS.glob("*.h")],
            extra_compile_args=FLAGS,
        )
        for source in sorted(KERNELS.glob("*.pyx"))
    ],
    cmdclass={"build_ext": BuildKernels},
)
