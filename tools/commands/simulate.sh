# Play 100,000 simulated histories; or pass flags to the simulator, such as --from SEED --trace
need_packages build test
configure release -DCENOTE_TESTS=ON
compile release simulate
[ $# -gt 0 ] || set -- --count 100000 --failures 20
build/tools/simulate "$@"
