# Start a real Apache Ozone from Maven Central, and race commits on it (./dev ozone ROUNDS; default 8)
need_packages build python test java
need_python
pom=tests/stores/ozone/pom.xml
jars=$cache/ozone/$(cksum <$pom | cut -d' ' -f1)
if [[ ! -d $jars ]]; then
    say "Fetching Apache Ozone into $jars"
    quietly mvn --batch-mode --file $pom dependency:copy-dependencies -DincludeScope=runtime \
        -DoutputDirectory="$jars.partial"
    mv "$jars.partial" "$jars"
fi
configure release -DCENOTE_TESTS=ON
compile release cenote store_shell
OZONE_JARS=$jars RACE_ROUNDS=${1:-8} isolated "$venv/bin/python" -m pytest --verbose --timeout 0 tests/stores/test_ozone.py
