#include <filesystem>
#include <string>

#include "warpline/test_shell/shell.h"

namespace warpline::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const std::string kOurSystemC = "SystemC " SYSTEMC_RELEASE " built as C++" SYSTEMC_STANDARD;
const std::string kNoSystemCPackage = "-DCMAKE_DISABLE_FIND_PACKAGE_SystemCLanguage=ON";

class Package : public ShellTest {
 protected:
  Package() {
    setenv("CXX", COMPILER, 1);
    setenv("CXXFLAGS", SANITIZERS, 1);
    setenv("CMAKE_GENERATOR", "Ninja", 1);
  }

  std::string output_of(const std::string& command) {
    EXPECT_EQ(shell(command), 0) << command << '\n' << out << err;
    return out;
  }

  /// Puts an installation first on the PATH, where CMake looks for packages too.
  void use(const std::string& name) {
    prefix = canonical(folder.path()) / name;
    setenv("PREFIX", prefix.c_str(), 1);
    setenv("PATH", (prefix + "/bin:" + std::getenv("PATH")).c_str(), 1);
  }

  void expect_workload_runs() {
    output_of(R"(warpline run --gpu tiny --out out "$PREFIX"/share/warpline/examples/vector_add/workload.yaml)");
    EXPECT_EQ(report()["kernels"][0]["name"], "vector_add");
  }

  void write_project(const std::string& body) {
    folder.write("project/CMakeLists.txt", "cmake_minimum_required(VERSION 3.22)\nproject(user CXX)\n" + body);
  }

  /// CMake folds a message's lines where it likes.
  std::string refusal_of_project(const std::string& options = "") {
    EXPECT_NE(shell("cmake -S project -B build " + options + " 2>errors"), 0);
    return output_of("rm -r build && tr -s ' \n' ' ' <errors");
  }

  std::string prefix;
};

class Installed : public Package {
 protected:
  void SetUp() override {
    ASSERT_EQ(shell("cmake --install '" BUILD_FOLDER "' --prefix first && mv first 'moved prefix'"), 0) << err;
    use("moved prefix");
  }

  /// A package in own/, whose library is own/lib/libsystemc.so.
  void write_systemc_package() {
    folder.write("own/lib/cmake/SystemCLanguage/SystemCLanguageConfig.cmake", R"(
      add_library(SystemC::systemc SHARED IMPORTED)
      get_filename_component(library ${CMAKE_CURRENT_LIST_DIR}/../../libsystemc.so ABSOLUTE)
      set_target_properties(SystemC::systemc PROPERTIES
        IMPORTED_LOCATION ${library} INTERFACE_INCLUDE_DIRECTORIES ")" SYSTEMC_HEADERS R"("))");
  }
};

TEST_F(Installed, NamesNeitherTheCheckoutNorTheBuildTree) {
  EXPECT_EQ(output_of(R"(find "$PREFIX" -type l \( -lname '/*' -o -xtype l \))"), "");
  const std::string ours = " -F -e '" SOURCE_FOLDER "/' -e '" BUILD_FOLDER "/' -e \"$PWD/first\"";
  EXPECT_EQ(shell("grep -rI \"$PREFIX\"" + ours), 1) << out;
  const std::string search_paths = output_of(R"(cd "$PREFIX" && readelf -d bin/* libexec/* lib/*.so lib/warpline/*)");
  EXPECT_THAT(search_paths, AllOf(HasSubstr("NEEDED"), Not(HasSubstr(BUILD_FOLDER "/"))));
}

TEST_F(Installed, KeepsTheCudaLibrariesFromTheLoader) {
  EXPECT_THAT(output_of(R"(ls "$PREFIX"/lib)"), AllOf(HasSubstr("libwarpline.so"), Not(HasSubstr("cuda"))));
}

TEST_F(Installed, RunsAWorkloadAndTheOtherCommands) {
  expect_workload_runs();
  EXPECT_THAT(output_of("warpline report out 2>&1"), HasSubstr("vector_add"));
  EXPECT_THAT(output_of("warpline compare out out 2>&1"), HasSubstr("vector_add"));
  EXPECT_THAT(output_of("warpline metrics"), HasSubstr("global_hit_rate"));
  output_of(R"(cd "$PREFIX"/share/warpline/gpus && cp tiny.yaml only_here.yaml)");
  EXPECT_THAT(output_of("warpline gpus"), HasSubstr("only_here"));
  EXPECT_THAT(output_of(R"(cat "$PREFIX"/share/man/man1/warpline.1)"), HasSubstr(".TH WARPLINE 1"));
  output_of(R"(source "$PREFIX"/share/bash-completion/completions/warpline && complete -p warpline)");
}

TEST_F(Installed, RunsAndBuildsCudaPrograms) {
  if (!HAVE_CUDA) GTEST_SKIP() << "no CUDA toolkit";
  const std::string sgemm = R"( "$PREFIX"/share/warpline/examples/sgemm/sgemm.cu )";
  EXPECT_EQ(output_of("warpline run" + sgemm), "PASS\n");
  output_of("cp \"$PREFIX\"/share/warpline/examples/sgemm/* . && warpline build -- nvcc sgemm.cu -lcuda -o sgemm");
  EXPECT_EQ(output_of("warpline run --out out -- env LD_DEBUG=files ./sgemm"), "PASS\n");
  EXPECT_THAT(err, HasSubstr(prefix + "/lib/warpline/libwarpline-cuda.so"));
  EXPECT_THAT(report()["kernels"][0]["name"].get<std::string>(), testing::StartsWith("sgemm("));
}

TEST_F(Installed, BuildsTheSocExample) {
  if (!HAVE_SOC) GTEST_SKIP() << "no Unicorn, clang or lld";
  output_of(R"(cmake -S "$PREFIX"/share/warpline/examples/soc -B soc -DCMAKE_PREFIX_PATH=')" SYSTEMC_HEADERS
            "/..' && cmake --build soc");
  EXPECT_THAT(output_of("soc/soc --shared"), HasSubstr("\nPASS\n"));
}

TEST_F(Installed, FindsNvccOnThePathOrInCudaHome) {
  folder.write("toolkit/bin/nvcc", "#!/bin/sh\necho \"the user's nvcc\" >&2\nexit 1\n");
  folder.write("main.cu", "int main() {}\n");
  output_of("chmod +x toolkit/bin/nvcc");
  expect_ending("PATH=$PWD/toolkit/bin:$PATH warpline run main.cu", 2, {"the user's nvcc"});
  expect_ending("PATH=$PREFIX/bin CUDA_HOME=$PWD/toolkit warpline run main.cu", 2, {"the user's nvcc"});
}

TEST_F(Installed, SaysWhatIsWrongWithItsPlace) {
  expect_ending(R"(cp "$PREFIX"/bin/warpline . && ./warpline gpus)", 2, {"holds share/warpline"});
  expect_ending(R"(mv "$PREFIX" a:b && a:b/bin/warpline build -- true)", 2, {"no colon"});
}

TEST_F(Installed, EachHeaderCompilesAlone) {
  folder.write("alone.sh", R"(set -e
    cd "$PREFIX"/include
    options=(-I . -fsyntax-only -Wall -Wextra -Wpedantic -Wshadow -Werror)
    [[ $1 -ef /usr/include ]] || options+=(-isystem "$1")
    for header in $(find warpline -type f); do
      echo "$header"
      for standard in 17 20; do
        echo "#include <$header>" | $CXX -std=c++$standard "${options[@]}" -x c++ -
      done
      if [[ $header == warpline/@(firmware|command|isa)/* ]]; then
        echo "#include <$header>" | cc -std=c99 -ffreestanding "${options[@]}" -x c -
      fi
    done)");
  EXPECT_THAT(output_of("bash alone.sh '" SYSTEMC_HEADERS "'"),
              AllOf(HasSubstr("warpline/gpu.h"), HasSubstr("warpline/firmware/driver.h")));
}

TEST_F(Installed, EmbedPassesOnTheUsersOwnSystemC) {
  write_systemc_package();
  output_of("cp '" SYSTEMC_LIBRARY "' own/lib/libsystemc.so && /sbin/ldconfig -n own/lib");
  output_of(R"(cp -r "$PREFIX"/share/warpline/examples/embed . &&
               CXXFLAGS+=' -Wall -Wextra -Wpedantic -Werror' cmake -S embed -B build -DCMAKE_PREFIX_PATH=$PWD/own &&
               cmake --build build)");
  // The kernel reads and writes 512 lines.
  EXPECT_THAT(output_of("build/embed"),
              AllOf(HasSubstr("carried 1024 "), Not(HasSubstr("served 0")), testing::EndsWith("PASS\n")));
  EXPECT_THAT(output_of("ldd build/embed"), AllOf(HasSubstr(prefix + "/lib/libwarpline.so"), HasSubstr("/own/lib/")));
  EXPECT_THAT(output_of(R"(ldd "$PREFIX"/lib/libwarpline.so)"), Not(HasSubstr("libsystemc")));
}

TEST_F(Installed, RunsAPlatformLibraryThatWasBuiltAgainstIt) {
  folder.write("project/mine.cpp", R"(
    #include <warpline/platform.h>
    WARPLINE_PLATFORM(platform) { std::cout << platform.config("sm.count") << " SMs" << std::endl; })");
  write_project(R"(
    find_package(warpline REQUIRED)
    add_library(mine MODULE mine.cpp)
    target_link_libraries(mine warpline::platform)
    add_custom_target(try warpline::warpline run --gpu tiny --set sm.count=3 --platform $<TARGET_FILE:mine>
                      $ENV{PREFIX}/share/warpline/examples/vector_add/workload.yaml VERBATIM))");
  EXPECT_THAT(output_of("cmake -S project -B build && cmake --build build --target try"),
              AllOf(HasSubstr("3 SMs"), HasSubstr("PASS")));
}

TEST_F(Installed, RefusesAnotherReleaseOrStandardOfSystemC) {
  write_project("find_package(warpline REQUIRED)");
  write_systemc_package();
  folder.write("own/lib/libsystemc.so", "sc_api_version_2_3_3_cxx201402L\n");
  EXPECT_THAT(refusal_of_project("-DCMAKE_PREFIX_PATH=$PWD/own"),
              AllOf(HasSubstr("needs " + kOurSystemC), HasSubstr("has SystemC 2.3.3 built as C++14"),
                    HasSubstr("build Warpline against yours")));

  output_of(
      "rm -r own/lib/cmake && mkdir own/include && touch own/include/systemc.h && mv own/lib own/lib-linux64 &&"
      "echo sc_api_version_" SYSTEMC_RELEASE "_cxx201103L | tr . _ >own/lib-linux64/libsystemc.so");
  EXPECT_THAT(refusal_of_project("-DCMAKE_PREFIX_PATH=$PWD/own " + kNoSystemCPackage),
              HasSubstr("has SystemC " SYSTEMC_RELEASE " built as C++11"));
}

TEST_F(Installed, JudgesASystemCThatTheProjectBuildsItself) {
  folder.write("project/sysc/kernel/sc_ver.h",
               "#define SC_VERSION_MAJOR 4\n#define SC_VERSION_MINOR 1\n#define SC_VERSION_PATCH 0\n");
  const std::string own = R"(
    add_library(own sysc/kernel/sc_ver.h)
    set_target_properties(own PROPERTIES CXX_STANDARD 20 LINKER_LANGUAGE CXX)
    add_library(SystemC::systemc ALIAS own)
  )";
  write_project(own + "find_package(warpline REQUIRED)");
  EXPECT_THAT(refusal_of_project(), HasSubstr("has SystemC 4.1.0 built as C++20"));
  write_project("find_package(warpline REQUIRED)" + own);
  EXPECT_THAT(refusal_of_project(kNoSystemCPackage), HasSubstr("add your SystemC before Warpline"));
}

TEST_F(Installed, AnswersOnlyToItsOwnVersion) {
  write_project("find_package(warpline 99 REQUIRED)");
  EXPECT_THAT(refusal_of_project(), HasSubstr("version: " VERSION));
  write_project("find_package(warpline " VERSION " REQUIRED)\nfind_package(warpline REQUIRED)");
  output_of("cmake -S project -B build");
}

TEST_F(Package, TheDebRunsAndNamesItsDependencies) {
  output_of("cpack --config '" BUILD_FOLDER "/CPackConfig.cmake' -B made && dpkg-deb -x made/warpline_" VERSION
            "_*.deb root");
  const std::string depends = output_of("dpkg-deb -f made/*.deb Depends");
  EXPECT_THAT(depends, AllOf(HasSubstr("libc6"), HasSubstr("libyaml-cpp"), HasSubstr("libfmt"), HasSubstr("libelf")));
  EXPECT_EQ(depends.find("libsystemc-dev") != std::string::npos, std::string(SYSTEMC_LIBRARY).starts_with("/usr/lib/"));
  use("root/usr");
  expect_workload_runs();
  if (HAVE_CUDA) {
    EXPECT_EQ(output_of(R"(warpline run "$PREFIX"/share/warpline/examples/sgemm/sgemm.cu)"), "PASS\n");
  }
}

// Compiling all of the library again takes minutes, and is left to scripts/check-install.
TEST_F(Package, ASubprojectLeavesItsParentAlone) {
  output_of("git init -q origin && cd origin && git --work-tree='" SOURCE_FOLDER
            "' add -A && git -c user.name=test -c user.email= commit -qm all");
  folder.write("project/main.cpp", R"(
    #include <warpline/firmware/driver.h>
    #include <warpline/gpu.h>
    #if __cplusplus != 201703L || defined NDEBUG || defined __OPTIMIZE__ || defined __POPCNT__
    #error "Warpline's flags reached its parent"
    #endif
    int sc_main(int, char**) {
      const wl_platform nothing{nullptr, [](void*, uint32_t) { return 0U; }};
      wl_properties properties;
      return wl_probe(&nothing, &properties) == WL_NO_DEVICE ? 0 : 1;
    })");
  write_project(R"(
    include(FetchContent)
    FetchContent_Declare(warpline GIT_REPOSITORY file://${CMAKE_SOURCE_DIR}/../origin GIT_TAG HEAD)
    FetchContent_MakeAvailable(warpline)
    add_executable(parent main.cpp)
    target_link_libraries(parent warpline::platform warpline::firmware)
    add_executable(with_gpu main.cpp)
    target_link_libraries(with_gpu warpline::gpu warpline::firmware))");
  output_of("cmake -S project -B build -DCMAKE_PREFIX_PATH='" SYSTEMC_HEADERS
            "/..' "
            "-DCMAKE_DISABLE_FIND_PACKAGE_{CLI11,GTest}=ON && cmake --build build --target parent && build/parent");

  EXPECT_THAT(folder.read("build/CMakeCache.txt"),
              AllOf(HasSubstr("CMAKE_BUILD_TYPE:STRING=\n"), Not(HasSubstr("CUDAToolkit")), Not(HasSubstr("libelf"))));
  EXPECT_THAT(output_of("ls build"), AllOf(Not(HasSubstr("compile_commands")), Not(HasSubstr("CPack"))));
  const std::string steps = output_of("ninja -C build -t commands");
  EXPECT_THAT(steps, HasSubstr("libwarpline.so"));
  for (const char* unwanted : {"sc_tests/", "examples/", "platform/cli/"}) EXPECT_THAT(steps, Not(HasSubstr(unwanted)));
  EXPECT_THAT(output_of("ninja -C build -t commands | grep 'c .*/timing_wheel.cpp'"), HasSubstr(" -O2 "));
}

}  // namespace
}  // namespace warpline::test
