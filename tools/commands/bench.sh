# Time Cenote beside its peers and print the ratios (--help lists the cases)
need_packages build python test bench
need_python
need_outside_programs
# Java's S3 plug-in, which the tests do not need. It is loaded apart from the bundle, so their versions may differ.
s3_plugin=$cache/java/paimon-s3-1.3.1.jar
[[ -f $s3_plugin ]] || quietly mvn --batch-mode org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy \
    -Dartifact=org.apache.paimon:paimon-s3:1.3.1 -DoutputDirectory="$cache/java"
sed "1s|\"\$|:$s3_plugin\"|" build/java/driver.args >build/java/bench.args
configure release -DCENOTE_PYTHON=ON
compile release
PYTHONPATH=$PYTHONPATH:$PWD/tests PATH=$venv/bin:$PATH isolated "$venv/bin/python" -m bench "$@"
