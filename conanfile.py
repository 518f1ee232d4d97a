"""The Conan 2 recipe for the executor, spool::core. `scripts/test conan` tries it."""

import re
from pathlib import Path

from conan import ConanFile
from conan.errors import ConanInvalidConfiguration
from conan.tools.build import check_min_cppstd
from conan.tools.cmake import CMake, CMakeToolchain, cmake_layout
from conan.tools.files import copy, rm, rmdir


class SpoolRecipe(ConanFile):
    name = "spool"
    description = "A C++20 executor for programs that have a main thread"
    license = "MIT"
    topics = ("executor", "thread-pool", "coroutines", "cancellation")
    package_type = "static-library"
    settings = ("os", "arch", "compiler", "build_type")
    exports_sources = (
        *("CMakeLists.txt", "LICENSE", "NOTICE", "cmake/*", "include/*"),
        *(f"src/{part}/*" for part in ("base", "os", "core", "capi")),
    )

    def set_version(self):
        project = Path(self.recipe_folder, "CMakeLists.txt").read_text(encoding="utf-8")
        self.version = re.search(r"project\(spool VERSION ([0-9.]+)", project)[1]

    def validate(self):
        check_min_cppstd(self, 20)
        if self.settings.os not in ("Linux", "Windows"):
            raise ConanInvalidConfiguration(f"spool has no port to {self.settings.os}")

    def layout(self):
        cmake_layout(self)

    def generate(self):
        toolchain = CMakeToolchain(self)
        toolchain.cache_variables.update(SPOOL_PDF=False, CMAKE_UNITY_BUILD=True)
        toolchain.generate()

    def build(self):
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def package(self):
        CMake(self).install()
        package = Path(self.package_folder)
        copy(self, "LICENSE", self.source_folder, package / "licenses")
        # Conan writes its own files for CMake, and the C interface is a shared library.
        for folder in "bin", "share", "lib/cmake":
            rmdir(self, package / folder)
        for pattern in "libspool.*", "spool.def", "spool.pc", "spool.h", "pdf.h":
            rm(self, pattern, package, recursive=True)

    def package_info(self):
        self.cpp_info.set_property("cmake_target_name", "spool::core")
        self.cpp_info.set_property("pkg_config_name", "spool-core")
        # What to link depends on the system and the compiler, and the build has written it down.
        written = Path(self.package_folder, "lib/pkgconfig/spool-core.pc").read_text("utf-8")
        for flag in re.search(r"^Libs:(.*)", written, re.MULTILINE)[1].split():
            if flag.startswith("-lspool"):
                self.cpp_info.libs.append(flag[2:])
            elif flag.startswith("-l"):
                self.cpp_info.system_libs.append(flag[2:])
            elif not flag.startswith("-L"):
                self.cpp_info.exelinkflags.append(flag)
                self.cpp_info.sharedlinkflags.append(flag)
