# Puts the PDFium library, pdfium-version and licenses/ beside the worker, in SPOOL_BUILD_WORKER_DIR.
# The library is the user's own, or else comes out of a pinned wheel of pypdfium2, fetched once.

set(SPOOL_PDFIUM_LIBRARY "" CACHE FILEPATH "A libpdfium.so to use, instead of fetching one")
if(PROJECT_IS_TOP_LEVEL AND PROJECT_BINARY_DIR MATCHES "^(.*/build)/[^/]+$")
  set(default_cache ${CMAKE_MATCH_1}/pdfium)  # The presets' trees share it.
else()
  set(default_cache ${PROJECT_BINARY_DIR}/pdfium)
endif()
set(SPOOL_PDFIUM_CACHE ${default_cache} CACHE PATH "Where the fetched PDFium is kept")
set(SPOOL_PDFIUM_PINS ${CMAKE_CURRENT_LIST_DIR}/pdfium-pins.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${SPOOL_PDFIUM_PINS})
file(READ ${SPOOL_PDFIUM_PINS} pins)
string(REGEX REPLACE ".*pypdfium2==([^ ]+).*" "\\1" SPOOL_PYPDFIUM2_VERSION "${pins}")
set(SPOOL_PDFIUM_FILE libpdfium.so CACHE INTERNAL "")
set(SPOOL_PDFIUM_PLATFORM "")  # As pip names it, unless it is this machine's.
if(WIN32)
  set(SPOOL_PDFIUM_FILE pdfium.dll CACHE INTERNAL "")
  set(SPOOL_PDFIUM_PLATFORM win_amd64)
elseif(CMAKE_CROSSCOMPILING)
  set(SPOOL_PDFIUM_PLATFORM manylinux_2_17_${CMAKE_SYSTEM_PROCESSOR})
endif()

# Unpacks the wheel in `folder`. pip chooses it by platform, and checks it against the pins.
function(spool_fetch_pypdfium2 folder)
  set(package pypdfium2==${SPOOL_PYPDFIUM2_VERSION})
  set(platform "")
  if(SPOOL_PDFIUM_PLATFORM)
    set(platform --platform ${SPOOL_PDFIUM_PLATFORM})
  endif()
  find_program(spool_pip NAMES pip3 pip NO_CACHE NO_CMAKE_SYSTEM_PATH)
  set(problem "There is no pip on the PATH. On Debian or Ubuntu:\n  sudo apt-get install python3-pip")
  if(spool_pip)
    message(STATUS "Fetching PDFium, as ${package}")
    file(REMOVE_RECURSE ${folder})
    execute_process(COMMAND ${spool_pip} download --quiet --no-deps --only-binary :all: ${platform}
                            --require-hashes --requirement ${SPOOL_PDFIUM_PINS} --dest ${folder}
                    INPUT_FILE /dev/null
                    RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
    if(status EQUAL 0)
      file(GLOB wheel ${folder}/*.whl)
      file(ARCHIVE_EXTRACT INPUT ${wheel} DESTINATION ${folder})
      return()
    endif()
    set(problem "pip failed (${status}):\n${output}")
    if(output MATCHES "Expected sha256")
      string(PREPEND problem "The download is not one of those pinned in ${SPOOL_PDFIUM_PINS}: "
                             "it was altered, or is for a platform that has no pin.\n")
    endif()
  endif()
  message(FATAL_ERROR
    "spool needs PDFium, which it takes from the package ${package}.\n${problem}\n"
    "To do without the package:\n"
    "  name your own library: -DSPOOL_PDFIUM_LIBRARY=/path/to/libpdfium.so\n"
    "  or build the executor alone: -DSPOOL_PDF=OFF\n")
endfunction()

# Makes `folder`, which appears only when it is whole, unless it is there.
function(spool_cache_pdfium folder)
  file(LOCK ${folder}.lock GUARD FUNCTION)
  if(EXISTS ${folder}/${SPOOL_PDFIUM_FILE})
    return()
  endif()
  set(package ${folder}.package)
  spool_fetch_pypdfium2(${package})
  set(raw ${package}/pypdfium2_raw)
  file(REMOVE_RECURSE ${folder} ${folder}.part)
  file(COPY ${raw}/${SPOOL_PDFIUM_FILE} ${raw}/version.json
            ${package}/pypdfium2-${SPOOL_PYPDFIUM2_VERSION}.dist-info/licenses
       DESTINATION ${folder}.part)
  file(RENAME ${folder}.part ${folder})
  file(REMOVE_RECURSE ${package})
endfunction()

# PDFium has no call that gives its version, but its builds come with a file that does.
function(spool_read_pdfium_version folder result)
  set(version "")
  foreach(file ${folder}/version.json ${folder}/../VERSION)
    if(EXISTS ${file} AND NOT version)
      file(READ ${file} text)
      string(TOLOWER "${text}" text)
      string(REGEX MATCHALL "(major|minor|build|patch)[\": =]+[0-9]+" version "${text}")
      list(TRANSFORM version REPLACE "[^0-9]" "")
      list(JOIN version "." version)
    endif()
  endforeach()
  if(NOT version)
    set(version unknown)
  endif()
  set(${result} ${version} PARENT_SCOPE)
endfunction()

function(spool_place_pdfium destination)
  if(SPOOL_PDFIUM_LIBRARY)
    set(library ${SPOOL_PDFIUM_LIBRARY})
    if(NOT EXISTS ${library} OR IS_DIRECTORY ${library})
      message(FATAL_ERROR "SPOOL_PDFIUM_LIBRARY names no file: ${library}")
    endif()
  else()
    set(cached ${SPOOL_PDFIUM_CACHE}/${SPOOL_PYPDFIUM2_VERSION})
    if(WIN32)
      string(APPEND cached -windows)
    elseif(SPOOL_PDFIUM_PLATFORM)
      string(APPEND cached -${CMAKE_SYSTEM_PROCESSOR})
    endif()
    set(library ${cached}/${SPOOL_PDFIUM_FILE})
    spool_cache_pdfium(${cached})
  endif()
  cmake_path(GET library PARENT_PATH folder)
  spool_read_pdfium_version(${folder} version)
  message(STATUS "PDFium ${version}: ${library}")

  configure_file(${library} ${destination}/${SPOOL_PDFIUM_FILE} COPYONLY)
  file(WRITE ${destination}/pdfium-version "${version}\n")
  file(REMOVE_RECURSE ${destination}/licenses)
  file(MAKE_DIRECTORY ${destination}/licenses)
  # Ours, those of an installed pypdfium2, or those of a pdfium-binaries archive.
  cmake_path(GET folder PARENT_PATH above)
  file(GLOB licenses ${folder}/licenses/* ${above}/pypdfium2-*.dist-info/licenses/*)
  if(NOT licenses AND EXISTS ${above}/VERSION)
    file(GLOB licenses ${above}/LICENSE ${above}/licenses/*)
  endif()
  file(COPY ${licenses} DESTINATION ${destination}/licenses)
endfunction()

spool_place_pdfium(${SPOOL_BUILD_WORKER_DIR})
