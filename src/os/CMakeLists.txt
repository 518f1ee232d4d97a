# Each file wraps one group of system calls. A static library, so a program links only those it uses.
file(GLOB sources CONFIGURE_DEPENDS posix/*.cpp linux/*.cpp)
add_library(spool_os STATIC ${sources})
spool_target(spool_os)
target_link_libraries(spool_os PUBLIC Threads::Threads PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(spool_os PROPERTIES EXPORT_NAME os)
