# Fuzz every parser for 600 seconds; or ./dev fuzz SECONDS [TARGET...]
seconds=${1:-600}
[[ $seconds =~ ^[1-9][0-9]*$ ]] || fail "usage: ./dev fuzz [SECONDS] [TARGET...]"
shift || true
need_packages build python test fuzz
configure fuzz -DCENOTE_TESTS=ON
compile fuzz fuzz

if [[ ! -d build-fuzz/seeds ]]; then
    need_python
    need_java
    configure release -DCENOTE_PYTHON=ON
    compile release
    say "Writing seeds"
    PYTHONPATH=tests:build/python isolated "$venv/bin/python" tests/fuzz/seeds.py build-fuzz/new-seeds
    mv build-fuzz/new-seeds build-fuzz/seeds
fi

mapfile -t known < <(sanitized build-fuzz/fuzz)
(($#)) || set -- "${known[@]}"
mkdir -p build-fuzz/{findings,logs}
status=0
for target in "$@"; do
    [[ -d tests/fuzz/cases/$target ]] || fail "there is no fuzz target $target: ${known[*]}"
    log=build-fuzz/logs/$target
    mkdir -p build-fuzz/{corpus,seeds}/"$target"
    TIMEFORMAT='%0U %0S'
    verdict=clean
    { time CENOTE_FUZZ_TARGET=$target sanitized build-fuzz/fuzz -max_total_time="$seconds" -timeout=60 \
        -malloc_limit_mb=1024 -rss_limit_mb=3072 -print_final_stats=1 -artifact_prefix="build-fuzz/findings/$target-" \
        build-fuzz/{corpus,seeds}/"$target" "tests/fuzz/cases/$target" &>"$log"; } 2>"$log.time" ||
        verdict="FAILED: see $log" status=1
    read -r user system <"$log.time"
    runs=$(sed -n 's/^stat::number_of_executed_units: *//p' "$log")
    printf '%-12s %5d CPU seconds %10d inputs  %s\n' "$target" $((user + system)) "${runs:-0}" "$verdict"
done
exit $status
