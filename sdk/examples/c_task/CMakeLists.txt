cmake_minimum_required(VERSION 4.4)
project(pause C)

find_package(Weir REQUIRED)
weir_add_plugin(pause SOURCES pause.c)
