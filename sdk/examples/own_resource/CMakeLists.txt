cmake_minimum_required(VERSION 3.25)
project(postbox CXX)

find_package(Weir REQUIRED)
weir_add_plugin(postbox SOURCES postbox.cpp LIBRARIES Weir::kit)
