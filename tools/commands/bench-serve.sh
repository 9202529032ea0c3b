# Measure table loads and commits a second on `cenote serve`, with 100 and 10,000 tables (--help lists the flags)
need_packages build python test bench
need_python
configure release
compile release cenote
PYTHONPATH=$PWD/tests isolated "$venv/bin/python" -m bench.serve "$@"
