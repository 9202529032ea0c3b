# Run every test; with arguments, only pytest on those (./dev test tests/interop -k java)
need_packages build python test
need_python
need_outside_programs
configure release -DCENOTE_TESTS=ON -DCENOTE_PYTHON=ON
compile release all test_tools

reports=$PWD/build/reports
rm -rf "$reports"
mkdir -p "$reports"
summary=()

# run_unit_tests PRESET TARGET [CTEST ARGUMENT]...
run_unit_tests() {
    local preset=$1 target=$2
    shift 2
    configure "$preset" -DCENOTE_TESTS=ON
    compile "$preset" "$target"
    summary+=(--ctest "$reports/$preset.xml")
    sanitized ctest --test-dir "$(build_folder "$preset")" --parallel "$jobs" --progress \
        --output-on-failure --output-junit "$reports/$preset.xml" \
        --test-output-size-passed 10000000 --test-output-size-failed 10000000 "$@" || status=1
}

status=0
if (($# == 0)); then
    run_unit_tests asan unit_tests
    run_unit_tests tsan thread_tests --label-regex threads
    set -- --numprocesses "$((jobs < 4 ? jobs : 4))"
fi
summary+=(--pytest "$reports/pytest.xml")
isolated "$venv/bin/python" -m pytest --junitxml "$reports/pytest.xml" "$@" || status=1
"$venv/bin/python" tools/count_tests.py "${summary[@]}" || status=1
exit $status
