# Build the optimised command and libraries into build/
need_packages build
configure release
compile release "$@"
