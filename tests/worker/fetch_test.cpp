// cmake/Pdfium.cmake, in a project of its own, with a PATH and a package that the test makes.

#include <gtest/gtest.h>

#include "support/files.hpp"
#include "worker/shell.hpp"

namespace spool::test {
namespace {

class FetchingPdfium : public testing::Test {
 protected:
  void SetUp() override {
    scratch.write("CMakeLists.txt",
                  "cmake_minimum_required(VERSION 3.22)\nproject(fetch NONE)\n"
                  "set(SPOOL_BUILD_WORKER_DIR ${PROJECT_BINARY_DIR}/worker)\n"
                  "include(Pdfium.cmake)\n");
    std::filesystem::copy_file(SPOOL_SOURCE_DIR "/cmake/Pdfium.cmake", scratch / "Pdfium.cmake");
    pin(std::string(64, '0'));
    add_program("ninja", "echo 1.11.1");
  }

  void pin(const std::string& hash) {
    scratch.write("pdfium-pins.txt", "pypdfium2==1.0 \\\n  --hash=sha256:" + hash + "\n");
  }

  void add_program(const std::string& name, const std::string& script) {
    permissions(scratch.write("bin/" + name, "#!/bin/sh\n" + script + "\n"),
                std::filesystem::perms::owner_all);
  }

  // The real pip, which may look only in a folder with one wheel.
  void add_pip_and_wheel() {
    const Finished python =
        run_program({"python3", "-c", "import pip, sys; print(sys.executable)"});
    if (python.status != 0) GTEST_SKIP() << "there is no pip: " << python.output;
    add_program("pip3", "export PIP_NO_INDEX=1 PIP_CONFIG_FILE=/dev/null PIP_FIND_LINKS='" +
                            (scratch / "wheels").string() + "'\nexec '" +
                            python.output.substr(0, python.output.size() - 1) + "' -m pip \"$@\"");
    const std::string info = "package/pypdfium2-1.0.dist-info";
    scratch.write(info + "/METADATA", "Metadata-Version: 2.1\nName: pypdfium2\nVersion: 1.0\n");
    scratch.write(info + "/WHEEL",
                  "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n");
    scratch.write(info + "/licenses/BUILD_LICENSES/pdfium.txt", "licence");
    scratch.write("package/pypdfium2_raw/version.json",
                  R"({"major": 1, "minor": 2, "build": 3, "patch": 4, "n_commits": 5})");
    scratch.write("package/pypdfium2_raw/libpdfium.so", "library");
    std::filesystem::create_directory(scratch / "wheels");
    ASSERT_EQ(run_program({SPOOL_TEST_CMAKE, "-E", "chdir", scratch / "package", SPOOL_TEST_CMAKE,
                           "-E", "tar", "cf", wheel, "--format=zip", "pypdfium2_raw",
                           "pypdfium2-1.0.dist-info"})
                  .status,
              0);
  }

  Finished configure(const std::string& preset, const std::string& library = "") {
    return run_program({"env", "-i", "PATH=" + (scratch / "bin").string(), SPOOL_TEST_CMAKE,
                        "-GNinja", "-S", scratch.path(), "-B", scratch / "build" / preset,
                        "-DSPOOL_PDFIUM_LIBRARY=" + library});
  }

  std::string placed(const std::string& preset, const std::string& name) {
    return read_file(scratch / "build" / preset / "worker" / name);
  }

  static bool says(const Finished& finished, const std::string& words) {
    return finished.output.find(words) != std::string::npos;
  }

  ScratchDir scratch;
  const std::filesystem::path wheel = scratch / "wheels/pypdfium2-1.0-py3-none-any.whl";
};

TEST_F(FetchingPdfium, ServesEveryPresetFromOneCopy) {
  add_pip_and_wheel();
  if (IsSkipped()) return;
  pin(run_program({SPOOL_TEST_CMAKE, "-E", "sha256sum", wheel}).output.substr(0, 64));
  const Finished first = configure("release");
  ASSERT_EQ(first.status, 0) << first.output;
  std::filesystem::remove(scratch / "bin/pip3");
  const Finished second = configure("debug");
  ASSERT_EQ(second.status, 0) << second.output;
  for (const char* preset : {"release", "debug"}) {
    EXPECT_EQ(placed(preset, "libpdfium.so"), "library");
    EXPECT_EQ(placed(preset, "pdfium-version"), "1.2.3.4\n");
    EXPECT_EQ(placed(preset, "licenses/BUILD_LICENSES/pdfium.txt"), "licence");
  }
}

TEST_F(FetchingPdfium, RefusesAWheelThatIsNotPinned) {
  add_pip_and_wheel();
  if (IsSkipped()) return;
  const Finished finished = configure("release");
  EXPECT_NE(finished.status, 0);
  EXPECT_TRUE(says(finished, "The download is not one of those pinned")) << finished.output;
  EXPECT_FALSE(exists(scratch / "build/pdfium/1.0"));
}

TEST_F(FetchingPdfium, WithNoClientSaysWhatToInstall) {
  const Finished finished = configure("release");
  EXPECT_NE(finished.status, 0);
  EXPECT_TRUE(says(finished, "sudo apt-get install python3-pip")) << finished.output;
  EXPECT_TRUE(says(finished, "-DSPOOL_PDFIUM_LIBRARY="));
}

TEST_F(FetchingPdfium, QuotesAClientThatFails) {
  add_program("pip", "echo offline >&2; exit 1");
  const Finished finished = configure("release");
  EXPECT_NE(finished.status, 0);
  EXPECT_TRUE(says(finished, "offline")) << finished.output;
}

TEST_F(FetchingPdfium, TakesTheUsersLibraryWithNoClient) {
  scratch.write("mine/VERSION", "MAJOR=9\nMINOR=0\nBUILD=8\nPATCH=7\n");
  scratch.write("mine/LICENSE", "terms");
  const Finished finished = configure("release", scratch.write("mine/lib/libpdfium.so", "mine"));
  ASSERT_EQ(finished.status, 0) << finished.output;
  EXPECT_EQ(placed("release", "libpdfium.so"), "mine");
  EXPECT_EQ(placed("release", "pdfium-version"), "9.0.8.7\n");
  EXPECT_EQ(placed("release", "licenses/LICENSE"), "terms");
  EXPECT_TRUE(says(configure("release", scratch / "nowhere.so"), "names no file"));
}

}  // namespace
}  // namespace spool::test
