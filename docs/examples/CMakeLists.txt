cmake_minimum_required(VERSION 3.22)
project(solvers LANGUAGES C)

find_package(halograph REQUIRED)
find_package(MPI REQUIRED COMPONENTS C)
add_executable(solvers solvers.c)
target_link_libraries(solvers PRIVATE halograph::halograph MPI::MPI_C)
add_executable(game game.c)
target_link_libraries(game PRIVATE halograph::halograph)
