# The dialect, warnings and sanitizers that apply to every C file of the project.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

add_compile_definitions(
    _GNU_SOURCE
    CENOTE_WITH_NETWORK=$<BOOL:${CENOTE_NETWORK}>
    CENOTE_WITH_SERVER=$<BOOL:${CENOTE_SERVER}>)
add_compile_options(
    -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2
    -ffunction-sections -fdata-sections -fno-semantic-interposition
    # Messages that name a source file then hold no trace of where it was built.
    -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
add_link_options(LINKER:--gc-sections LINKER:--as-needed)
include_directories(include src)

if(CENOTE_WERROR)
    add_compile_options(-Werror)
endif()

if(CENOTE_SANITIZE STREQUAL "address")
    set(sanitizer_flags -fsanitize=address,undefined -fno-sanitize-recover=all)
elseif(CENOTE_SANITIZE STREQUAL "fuzz")
    set(sanitizer_flags -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
elseif(CENOTE_SANITIZE STREQUAL "thread")
    set(sanitizer_flags -fsanitize=thread)
elseif(CENOTE_SANITIZE)
    message(FATAL_ERROR "CENOTE_SANITIZE is '${CENOTE_SANITIZE}': expected address, thread or fuzz")
endif()
if(CENOTE_SANITIZE)
    add_compile_options(${sanitizer_flags} -Og -fno-omit-frame-pointer)
    add_link_options(${sanitizer_flags})
endif()

if(CENOTE_SANITIZE STREQUAL "fuzz")
    # Clang takes minutes to optimise code that is instrumented three times over.
    add_compile_options(-O0 -gline-tables-only)
    # Its check of pointer arithmetic objects to NULL + 0, which is the end of every empty list here.
    add_compile_options(-fno-sanitize=pointer-overflow)
endif()

if(CENOTE_CCACHE)
    find_program(CCACHE_PROGRAM ccache)
    if(CCACHE_PROGRAM)
        # Paths are hashed relative to the source folder, so that every clone shares one cache.
        set(CMAKE_C_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${CCACHE_PROGRAM})
    endif()
endif()
