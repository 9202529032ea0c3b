# Race 64 processes for one name on each store 300 times (or ROUNDS), race PyPaimon, and kill the gateway
need_packages build python test
need_python
need_peers
need_minio || fail "MinIO is not available: put minio or micromamba on the PATH"
configure release -DCENOTE_TESTS=ON
compile release cenote store_shell
RACE_ROUNDS=${1:-300} RACE_COMMITS=20 RACE_KILLS=40 isolated "$venv/bin/python" -m pytest -vv -s --timeout 0 \
    tests/stores/test_create_race.py tests/gateway -k 'test_create_race or racing_pypaimon or sigkill'
