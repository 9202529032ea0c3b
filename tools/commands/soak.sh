# Run a long test by name: `replicas` kills catalog servers under 16 writers for a minute
[[ $* == replicas ]] || fail "usage: ./dev soak replicas"
need_packages build python test
need_python
need_peers
configure release
compile release cenote
CENOTE_SOAK=1 isolated "$venv/bin/python" -m pytest -q -s --timeout 0 tests/interop/test_served_replicas.py
