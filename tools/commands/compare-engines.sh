# Give Cenote and Java Paimon the same writes, in 10 (or N) seeded histories for each kind of key table
need_packages build python test
need_python
need_java || fail "Java Paimon is not available"
configure release
compile release cenote
CENOTE_ENGINE_SEEDS=${1:-10} isolated "$venv/bin/python" -m pytest -q tests/interop/test_interop_engines.py
