# pip shows little of a build, so this names all that is missing in one message, before anything is
# fetched or compiled.

set(missing "")
find_package(PkgConfig QUIET)
if(NOT PKG_CONFIG_FOUND)
  list(APPEND missing pkg-config)
endif()
foreach(pair libisal=libisal-dev libdeflate=libdeflate-dev libjpeg=libjpeg-dev libwebp=libwebp-dev
             libtiff-4=libtiff-dev libhwy=libhwy-dev libseccomp=libseccomp-dev
             fribidi=libfribidi-dev libutf8proc=libutf8proc-dev libqpdf=libqpdf-dev
             nettle=nettle-dev zlib=zlib1g-dev)
  string(REPLACE "=" ";" pair ${pair})
  list(POP_FRONT pair module package)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(SPOOL_HAS_${module} QUIET ${module})
  endif()
  if(NOT SPOOL_HAS_${module}_FOUND)
    list(APPEND missing ${package})
  endif()
endforeach()
foreach(pair fmt/format.h=libfmt-dev nlohmann/json.hpp=nlohmann-json3-dev
             xxhash.h=libxxhash-dev stb_truetype.h=libstb-dev)
  string(REPLACE "=" ";" pair ${pair})
  list(POP_FRONT pair header package)
  unset(folder)
  find_path(folder ${header} PATH_SUFFIXES stb NO_CACHE)
  if(NOT folder)
    list(APPEND missing ${package})
  endif()
endforeach()

find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  list(APPEND missing python3-dev)
endif()

if(missing)
  list(JOIN missing " " missing)
  message(FATAL_ERROR "spool needs system libraries that are not installed. On Debian or Ubuntu:\n"
                      "  sudo apt-get install ${missing}\n"
                      "Elsewhere, install the development packages of the same libraries.")
endif()
