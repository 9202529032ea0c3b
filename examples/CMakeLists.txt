# A project of its own, built against an installed Cenote:
#     cmake -S examples -B build/examples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build/examples
cmake_minimum_required(VERSION 3.21)
project(cenote_examples LANGUAGES C)
find_package(cenote REQUIRED)

add_executable(orders orders.c)
target_link_libraries(orders PRIVATE cenote::cenote)

add_executable(orders_static orders.c)
target_link_libraries(orders_static PRIVATE cenote::static)

add_executable(own_store own_store.c)
target_link_libraries(own_store PRIVATE cenote::cenote)
