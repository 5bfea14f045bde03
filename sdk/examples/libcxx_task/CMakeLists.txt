# Configure it with -DCMAKE_CXX_COMPILER=clang++-22.
cmake_minimum_required(VERSION 4.4)
project(from_roman CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

find_package(Weir REQUIRED)
# Not Weir::kit, which was compiled with libstdc++. The rest of the SDK is headers.
weir_add_plugin(from_roman SOURCES from_roman.cpp)
target_compile_options(from_roman PRIVATE -stdlib=libc++)
# With a copy of its own, its exceptions never meet the host's C++ library.
target_link_options(from_roman PRIVATE -stdlib=libc++ -static-libstdc++)
