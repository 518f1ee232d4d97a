# Stands in for FindPython in a cross build. It could not ask a Python for Windows about itself.
# SPOOL_WINDOWS_PYTHON is the folder of one, and Python_EXECUTABLE is this machine's, with nanobind.
#
# The module has MinGW's C runtime, and python.exe has Microsoft's. So no FILE, descriptor, errno,
# long double or memory from malloc may pass between them.

set(Python_INCLUDE_DIRS ${SPOOL_WINDOWS_PYTHON}/include)
file(STRINGS ${Python_INCLUDE_DIRS}/patchlevel.h minor REGEX "#define PY_MINOR_VERSION")
string(REGEX MATCH "[0-9]+" minor "${minor}")
set(Python_VERSION 3.${minor})
set(Python_INTERPRETER_ID Python)
set(SKBUILD_SOABI cp3${minor}-win_amd64)
set(NB_SUFFIX .${SKBUILD_SOABI}.pyd)
set(NB_SUFFIX_S .pyd)

function(spool_import_python target library)
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE ${Python_INCLUDE_DIRS})
  target_link_libraries(${target} INTERFACE ${SPOOL_WINDOWS_PYTHON}/libs/${library}.lib)
  # Older headers define it only for Microsoft's compiler, and would take sizes for 32 bits wide.
  target_compile_definitions(${target} INTERFACE MS_WIN64=)
endfunction()

add_executable(Python::Interpreter IMPORTED)
spool_import_python(Python::Module python3${minor})
spool_import_python(Python::SABIModule python3)
