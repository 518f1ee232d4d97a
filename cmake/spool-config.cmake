# find_package(spool) gives spool::core, spool::c and, unless it was built without, spool::pdf.
# The components have the same names.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/spool-targets.cmake")

foreach(_spool_component IN LISTS spool_FIND_COMPONENTS)
  if(TARGET spool::${_spool_component})
    set(spool_${_spool_component}_FOUND TRUE)
  elseif(spool_FIND_REQUIRED_${_spool_component})
    set(spool_FOUND FALSE)
    set(spool_NOT_FOUND_MESSAGE "This spool has no component \"${_spool_component}\".")
  endif()
endforeach()
unset(_spool_component)
