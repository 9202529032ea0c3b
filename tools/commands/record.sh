# Add what is newly public to the record of released names in tests/release
need_packages build python test
need_python
configure release -DCENOTE_TESTS=ON -DCENOTE_PYTHON=ON
compile release
isolated env PYTHONPATH=tests:build/python "$venv/bin/python" -m release.recording
