"""Builds the library with CMake, and puts it into the Python package."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


class BuildLibrary(build_ext):
    def get_ext_filename(self, fullname: str) -> str:
        return str(Path(*fullname.split("."))) + ".so"

    def build_extension(self, ext: Extension) -> None:
        subprocess.run(["cmake", "-S", ".", "-B", self.build_temp, "-G", "Ninja"], check=True)
        jobs = str(os.cpu_count() or 1)
        build = ["cmake", "--build", self.build_temp, "-j", jobs, "--target", "faultline_api"]
        subprocess.run(build, check=True)
        built = Path(self.build_temp, "api", "libfaultline.so")
        shutil.copyfile(built, self.get_ext_fullpath(ext.name))


setup(
    version=re.findall(r"faultline VERSION (\S+)", Path("CMakeLists.txt").read_text())[0],
    ext_modules=[Extension("faultline.libfaultline", [])],
    cmdclass={"build_ext": BuildLibrary},
    options={"build": {"build_base": "build-pip"}},
)
