# Build a self-contained wheel and a Debian package into dist/, and try them
need_packages build python test package
need_python
configure release
compile release
rm -rf dist build/wheel
mkdir dist

say "Building the wheel"
quietly "$venv/bin/python" -m pip wheel --no-build-isolation --no-deps --no-index --wheel-dir build/wheel \
    --config-settings cmake.define.CENOTE_BUNDLE=ON .
PATH=$venv/bin:$PATH quietly auditwheel repair --wheel-dir build/wheel/repaired build/wheel/*.whl
"$venv/bin/python" tools/add_licences.py build/wheel/repaired/*.whl dist

say "Building the Debian package"
quietly cpack --config build/CPackConfig.cmake -B build/debian
mv build/debian/*.deb dist/

isolated "$venv/bin/python" -m pytest -q tests/python/packages.py
ls dist/*
