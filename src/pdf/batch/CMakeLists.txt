# Includes point from this folder to resume, output, naming and inputs, in that order only.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
target_sources(spool_pdf PRIVATE ${sources})
