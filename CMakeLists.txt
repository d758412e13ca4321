cmake_minimum_required(VERSION 3.16)
project(perch VERSION 0.1.0 LANGUAGES C)

option(PERCH_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(PERCH_WERROR "Treat warnings as errors" OFF)
option(PERCH_TESTS "Build the tests" OFF)
option(PERCH_ZYDIS "Build the timer source, if Zydis is there" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(cmake/dependencies.cmake)
include(cmake/embed.cmake)

add_compile_definitions(_GNU_SOURCE PERCH_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=")
if(PERCH_WERROR)
  add_compile_options(-Werror)
endif()

# The allocation tracker runs inside other programs, so it takes none of the flags below.
include(src/heap/heap.cmake)

# Everything below cli/. The program, the unit tests and the fuzz targets link it.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER core_sources EXCLUDE REGEX "/src/(cli|heap|manual)/[^/]*$")
if(NOT HAVE_ZYDIS)
  list(FILTER core_sources EXCLUDE REGEX "/arch/x86/(decode|disassemble)\\.c$")
endif()
embed_folders(embedded_sources data)
add_library(core STATIC ${core_sources} ${embedded_sources})
target_include_directories(core PUBLIC src "${PROJECT_BINARY_DIR}/generated")
target_compile_definitions(core PUBLIC HAVE_ZYDIS=$<BOOL:${HAVE_ZYDIS}>)
target_link_libraries(core PUBLIC ${PERCH_LIBRARIES})
target_link_options(core PUBLIC LINKER:--as-needed)
if(PERCH_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_compile_options(core PUBLIC ${sanitizers})
  target_link_options(core PUBLIC ${sanitizers})
  target_compile_definitions(core PUBLIC PERCH_SANITIZE)
endif()

# Each src/cli/cmd_NAME.c is a command.
file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
string(REGEX MATCHALL "/cmd_[a-z0-9_]+\\.c" command_names "${cli_sources}")
list(TRANSFORM command_names REPLACE "/cmd_(.*)\\.c" "X(\\1)")
list(JOIN command_names " " command_names)
file(GENERATE OUTPUT generated/command_names.h
     CONTENT "#define COMMAND_NAMES(X) ${command_names}\n")
list(FILTER cli_sources EXCLUDE REGEX "/main\\.c$")
add_library(cli STATIC ${cli_sources})
target_link_libraries(cli PUBLIC core)

add_executable(perch src/cli/main.c)
target_link_libraries(perch PRIVATE cli)
add_dependencies(perch perch-heap)

include(cmake/install.cmake)

if(PERCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
