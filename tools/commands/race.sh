# Race 64 processes for one name on each store, 300 times (./dev race ROUNDS for another number)
need_packages build python test
need_python
need_minio || fail "MinIO is not available: put minio or micromamba on the PATH"
configure release -DCENOTE_TESTS=ON
compile release cenote store_shell
RACE_ROUNDS=${1:-300} isolated "$venv/bin/python" -m pytest --verbose --durations 0 --timeout 0 tests/stores/test_create_race.py
