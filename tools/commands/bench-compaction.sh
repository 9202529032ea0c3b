# Race eight upserting writers at length, then measure 2,000 small commits and the memory of a large compaction
need_packages build python test
need_python
configure release
compile release cenote
CENOTE_RACE_COMMITS=25 isolated "$venv/bin/python" -m pytest -q --timeout 0 tests/e2e/test_concurrent_upserts.py -k eight
"$venv/bin/python" -m bench.compaction "$@"
