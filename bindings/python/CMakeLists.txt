# pip builds this as a part of spool. It is also a project of its own, which wraps a build tree that
# exists (-Dspool_DIR=build/release), so that the tests and the wheels compile spool only once.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.22)
  project(spool_python CXX)
  find_package(spool REQUIRED)
  set(tree ${spool_DIR})
else()
  set(tree ${PROJECT_BINARY_DIR})
endif()

if(WIN32)
  include(WindowsPython.cmake)
else()
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED NO_CMAKE_FIND_ROOT_PATH)

nanobind_add_module(spool_python STABLE_ABI NB_STATIC NB_SUPPRESS_WARNINGS NB_DOMAIN spool
                    native/batch.cpp native/module.cpp native/options.cpp native/results.cpp
                    native/task.cpp)
target_link_libraries(spool_python PRIVATE spool::pdf)
target_compile_definitions(spool_python PRIVATE SPOOL_PYTHON_VERSION="${spool_VERSION}")
target_compile_options(spool_python PRIVATE
  -Wall -Wextra -Wconversion $<$<BOOL:${SPOOL_WERROR}>:-Werror>)
set_target_properties(spool_python PROPERTIES OUTPUT_NAME _native SPOOL_RELOCATABLE ON)
if(NOT WIN32)
  # Another extension may hold its own copy of the core, or of the C++ library.
  target_link_options(spool_python PRIVATE LINKER:--exclude-libs,ALL)
endif()
if(TARGET spool_cli)
  add_dependencies(spool_python spool_cli)
endif()

# The package has the layout of an install, so that the command finds the worker as usual.
install(TARGETS spool_python LIBRARY DESTINATION spool COMPONENT python)
if(NOT WIN32)  # There, scripts/build-windows-wheel adds them.
  install(PROGRAMS ${tree}/bin/spool DESTINATION spool/bin COMPONENT python)
  install(DIRECTORY ${tree}/libexec DESTINATION spool COMPONENT python USE_SOURCE_PERMISSIONS)
endif()

# The licences of what nanobind compiles into the module.
if(SKBUILD_METADATA_DIR)
  file(GLOB license ${NB_DIR}/../nanobind-*.dist-info/licenses/LICENSE)
  file(READ ${NB_DIR}/ext/robin_map/include/tsl/robin_map.h header)
  string(FIND "${header}" "*/" end)
  string(SUBSTRING "${header}" 0 ${end} header)
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/robin-map.txt "${header}*/\n")
  set(bundled DESTINATION ${SKBUILD_METADATA_DIR}/licenses/bundled COMPONENT python)
  install(FILES ${license} ${bundled} RENAME nanobind.txt)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/robin-map.txt ${bundled})
endif()
