cmake_minimum_required(VERSION 3.25)
project(RackPower LANGUAGES CXX)

find_package(Berth 0.1 REQUIRED)

add_executable(berth main.cc)
target_link_libraries(berth PRIVATE Berth::berth)
