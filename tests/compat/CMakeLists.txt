# A user's project: the examples of the release in RELEASE, built against an installed spool.
cmake_minimum_required(VERSION 3.22)
project(released_examples LANGUAGES C CXX)
find_package(spool 0.1 REQUIRED COMPONENTS core pdf c)
set(examples ${RELEASE}/examples)

function(add_example name library)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE ${library})
endfunction()

foreach(part core pdf)
  file(GLOB sources ${examples}/${part}/*.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_example(${part}_${name} spool::${part} ${source})
  endforeach()
endforeach()

foreach(name tasks render)
  add_example(c_${name} spool::c ${examples}/c/${name}.c)
  # With the release's own header, this is the binary that a user built then.
  add_example(old_header_${name} $<TARGET_FILE:spool::c> ${examples}/c/${name}.c)
  target_include_directories(old_header_${name} PRIVATE ${RELEASE}/include)
  set_target_properties(old_header_${name} PROPERTIES BUILD_RPATH $<TARGET_FILE_DIR:spool::c>)
endforeach()

set(SPOOL_TESTS ON)  # So that a missing event loop is an error.
include(../../cmake/Loops.cmake)
foreach(loop IN LISTS SPOOL_LOOPS)
  add_example(loop_${loop} "spool::core;spool_loop_${loop}" ${examples}/loops/${loop}.cpp)
endforeach()

find_package(Qt6 REQUIRED COMPONENTS Widgets)
file(GLOB sources ${examples}/viewer/*.cpp)
add_example(viewer "spool::pdf;Qt6::Widgets" ${sources})
set_target_properties(viewer PROPERTIES UNITY_BUILD ON)
