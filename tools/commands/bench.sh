# Time Cenote beside its peers and print the ratios (--help lists the cases)
need_packages build python test bench
need_python
need_outside_programs
configure release -DCENOTE_PYTHON=ON
compile release
PYTHONPATH=$PYTHONPATH:$PWD/tests PATH=$venv/bin:$PATH isolated "$venv/bin/python" -m bench "$@"
