cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX)

find_package(spool CONFIG REQUIRED)
add_executable(user user.cpp)
target_link_libraries(user PRIVATE spool::core)
