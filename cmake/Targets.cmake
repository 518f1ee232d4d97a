# What every target of ours has in common.

# The build tree has the layout of an install, so that programs find their parts alike in both.
set(SPOOL_WORKER_SUBDIR libexec/spool)
if(WIN32)
  set(SPOOL_WORKER_SUBDIR bin)
endif()
set(SPOOL_BUILD_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(SPOOL_BUILD_WORKER_DIR ${PROJECT_BINARY_DIR}/${SPOOL_WORKER_SUBDIR})

if(WIN32)
  if(NOT MINGW)
    message(WARNING "On Windows spool is tested only with MinGW-w64, and src/os/windows uses its "
                    "extensions. Any compiler can use a spool.dll that was built with it.")
  endif()
  # Windows looks for a DLL beside the program.
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${SPOOL_BUILD_BIN_DIR})
  # For the linker. See lifetime.cpp and fd.cpp in src/os/windows.
  set(SPOOL_WINDOWS_WRAPS --wrap=exit)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    string(APPEND SPOOL_WINDOWS_WRAPS ,--wrap=_ZNKSt7codecvtIwciE5do_inERiPKcS3_RS3_PwS5_RS5_)
  endif()
endif()

# A 32-bit Windows program has the renderer's library alone, and starts the 64-bit worker.
set(SPOOL_PROGRAMS ${SPOOL_PDF})
if(WIN32 AND CMAKE_SIZEOF_VOID_P EQUAL 4)
  set(SPOOL_PROGRAMS OFF)
endif()

# No compiler is refused: each gets those of our flags that it takes. docs/limits.md names the tested ones.
set(flags -Wall -Wextra -Wconversion -fno-semantic-interposition -Werror -Wthread-safety)
if(MSVC)
  set(flags /W4 /WX /utf-8)  # There, -Wall means every warning that exists.
endif()
if(NOT SPOOL_WERROR)
  list(REMOVE_ITEM flags -Werror /WX)
endif()
include(CheckCXXCompilerFlag)
set(SPOOL_COMPILE_FLAGS "")
foreach(flag IN LISTS flags)
  string(MAKE_C_IDENTIFIER SPOOL_TAKES${flag} taken)
  check_cxx_compiler_flag(${flag} ${taken})
  if(${taken})
    list(APPEND SPOOL_COMPILE_FLAGS ${flag})
  endif()
endforeach()

if(NOT DEFINED SPOOL_ASSERTIONS)
  set(SPOOL_ASSERTIONS ${SPOOL_TESTS})
endif()

# Gives a target our language level, warnings, sanitizers and private include path.
function(spool_target target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE ${SPOOL_COMPILE_FLAGS})
  target_compile_definitions(${target} PRIVATE
    $<$<OR:$<BOOL:${SPOOL_ASSERTIONS}>,$<CONFIG:Debug>>:SPOOL_ASSERTIONS>)
  # GCC's "unique" symbols are shared by all plug-ins, even with RTLD_LOCAL, and prevent unloading.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-gnu-unique>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 at -O3 sees an overlap inside libstdc++'s "literal" + std::string (its bug 105329).
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
    # For the same results as on x86-64, where char has a sign and a product is rounded before it
    # is added. GCC would also remark on each call whose convention changed in its version 10.
    target_compile_options(${target} PRIVATE -fsigned-char -ffp-contract=off -Wno-psabi)
  endif()
  if(WIN32)
    target_compile_definitions(${target} PRIVATE _WIN32_WINNT=0x0A00)
    # Only what is shipped is optimised, which keeps the cross build short.
    file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
    if(MINGW AND NOT folder MATCHES "^src/")
      target_compile_options(${target} PRIVATE -O0 -Wa,-mbig-obj)
    endif()
  endif()
  if(SPOOL_SANITIZE)
    target_compile_options(${target} PRIVATE
      -fsanitize=${SPOOL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(${target} PRIVATE -fsanitize=${SPOOL_SANITIZE})
  endif()
endfunction()

# On Windows, makes a program's narrow paths UTF-8 and lets them be long. It also gets the stack of
# a Linux program, which deeply nested PDF files need.
function(spool_add_manifest target)
  if(WIN32)
    target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/program.rc)
    target_include_directories(${target} PRIVATE $<$<COMPILE_LANGUAGE:RC>:${PROJECT_SOURCE_DIR}/cmake>)
    target_link_options(${target} PRIVATE LINKER:--stack,8388608)
  endif()
endfunction()
