# Time the gateway beside MinIO, and count requests beside PyPaimon (--help lists the cases)
need_packages build python test
need_python
need_peers
need_minio || fail "MinIO is not available: put minio or micromamba on the PATH"
configure release
compile release cenote
PYTHONPATH=$PWD/tests tools/loopback-only "$venv/bin/python" -m bench.stores "$@"
