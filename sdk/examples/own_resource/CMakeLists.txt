cmake_minimum_required(VERSION 4.4)
project(postbox CXX)

find_package(Weir REQUIRED)
weir_add_plugin(postbox SOURCES postbox.cpp LIBRARIES Weir::kit)
