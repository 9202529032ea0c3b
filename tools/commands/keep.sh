# Keep tables and server state of this version in tests/release, for every later one to open
need_packages build python test
need_python
configure release -DCENOTE_TESTS=ON -DCENOTE_PYTHON=ON
compile release
isolated env PYTHONPATH=tests:build/python "$venv/bin/python" -m release.keeping
