cmake_minimum_required(VERSION 3.25)
project(pause C)

find_package(Weir REQUIRED)
weir_add_plugin(pause SOURCES pause.c)
