# Functions that ./dev's commands call to get what they need. Each is quick when there is nothing to do.
# What is downloaded goes under $cache; what is built goes under build/ and build-*/.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/cenote
venv=$cache/venv
jobs=${CENOTE_JOBS:-$(getconf _NPROCESSORS_ONLN)}
PATH=$PATH:/usr/sbin:/sbin

say() { printf '==> %s\n' "$*" >&2; }

fail() {
    printf './dev: %s\n' "$*" >&2
    exit 1
}

# Runs a command, and shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        printf '%s\n' "$output" >&2
        return 1
    }
}

# is_present PROBE: see tools/packages.txt.
is_present() {
    local name=${1#*:}
    case $1 in
    command:*) command -v "$name" ;;
    module:*) pkg-config --exists "$name" ;;
    header:*) cc -E -include "$name" -x c /dev/null ;;
    file:*) compgen -G "$name" ;;
    python:venv) python3 -c 'import ensurepip, venv' ;;
    python:headers) python3 -c 'import sysconfig; open(sysconfig.get_path("include") + "/Python.h")' ;;
    *) false ;;
    esac >/dev/null 2>&1
}

# need_packages GROUP...: installs the groups' missing packages on Debian and Ubuntu, and names them elsewhere.
need_packages() {
    local group package probe missing=() as_root=()
    while read -r group package probe; do
        if [[ " $* " == *" $group "* ]] && ! is_present "$probe"; then missing+=("$package"); fi
    done <tools/packages.txt
    ((${#missing[@]})) || return 0

    is_present command:apt-get || fail "install your system's equivalents of these Debian packages: ${missing[*]}"
    if ((EUID != 0)); then
        is_present command:sudo || fail "as root, run: apt-get update && apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    say "Installing ${missing[*]}"
    quietly "${as_root[@]}" apt-get update || say "The package lists could not all be updated"
    quietly "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
}

# need_environment FOLDER REQUIREMENTS: a Python environment that keeps a copy of the list it was made from.
need_environment() {
    local folder=$1 requirements=$2
    if cmp -s "$requirements" "$folder/installed.txt" && "$folder/bin/python" -c '' 2>/dev/null; then return; fi
    need_packages build python || return
    say "Installing $requirements into $folder"
    "$folder/bin/python" -m pip --version >/dev/null 2>&1 || python3 -m venv --clear "$folder" || return
    if "$folder/bin/python" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))'; then
        "$folder/bin/python" -m pip install --quiet --requirement "$requirements" || return
    else
        say "The pinned versions are for Python 3.11 to 3.13: taking the newest that this Python can run"
        sed 's/==[^ ;]*//' "$requirements" >"$folder/unpinned.txt"
        "$folder/bin/python" -m pip install --quiet --requirement "$folder/unpinned.txt" || return
    fi
    cp "$requirements" "$folder/installed.txt"
}

need_python() {
    need_environment "$venv" requirements/dev.txt
    export PYTHONPATH=$PWD/build/python${PYTHONPATH:+:$PYTHONPATH}
}

need_peers() { need_environment "$cache/peers" requirements/peers.txt; }

# fetch_jars SOURCE JARS MAVEN-OPTION: copies what SOURCE/pom.xml names into the folder JARS.
fetch_jars() {
    if [[ -d $2 ]]; then return; fi
    say "Fetching Java Paimon into $2"
    quietly mvn --batch-mode --file "$1/pom.xml" "$3" dependency:copy-dependencies -DoutputDirectory="$2.partial" || return
    mv "$2.partial" "$2"
}

# fetch_jar NAME VERSION: copies one of Paimon's jars, and nothing that it depends on, to $cache/java/NAME-VERSION.jar.
fetch_jar() {
    if [[ -f $cache/java/$1-$2.jar ]]; then return; fi
    say "Fetching $1 $2 into $cache/java"
    quietly mvn --batch-mode org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy \
        -Dartifact="org.apache.paimon:$1:$2" -DoutputDirectory="$cache/java"
}

# compile_java NAME MAIN-CLASS CLASS-PATH SOURCE...: afterwards `java @build/NAME/driver.args` starts it.
compile_java() {
    local output=$PWD/build/$1 main=$2 classes=$3
    shift 3
    if grep -qsF "$classes" "$output/driver.args" && [[ -z $(find "$@" -newer "$output/driver.args") ]]; then return; fi
    say "Compiling the Java driver in $output"
    rm -rf "$output"
    mkdir -p "$output"
    javac -Xlint:all,-path,-try -Werror -proc:none -cp "${classes#:}" -d "$output" "$@" || return
    printf -- '-cp "%s%s"\n%s\n' "$output" "$classes" "$main" >"$output/driver.args"
}

# The REST test server has a class path of its own, since its jar registers test doubles with Paimon.
# The S3 plug-in is loaded apart from the bundle, so their versions may differ.
need_java() {
    local source=tests/interop/java rest=tests/rest/java s3_version=1.3.1 jars rest_jars
    jars=$cache/java/$(cksum <$source/pom.xml | cut -d' ' -f1)
    rest_jars=$cache/java/$(cksum <$rest/pom.xml | cut -d' ' -f1)
    need_packages java &&
        fetch_jars $source "$jars" --quiet &&
        fetch_jar paimon-s3 $s3_version &&
        compile_java java Driver "$(printf ':%s' "$jars"/*.jar "$cache/java/paimon-s3-$s3_version.jar")" \
            $source/*.java &&
        fetch_jars $source "$jars-oldest" -Dpaimon.version=0.4.0-incubating &&
        compile_java java-oldest Driver "$(printf ':%s' "$jars-oldest"/*.jar)" \
            $source/{Driver,Request,Values}.java $source/oldest/*.java &&
        fetch_jars $rest "$rest_jars" --quiet &&
        compile_java java-rest Servers "$(printf ':%s' "$jars"/*.jar "$rest_jars"/*.jar)" $rest/*.java
}

# MinIO comes from conda-forge, when it is not on the PATH already.
need_minio() {
    PATH=$PATH:$cache/minio/bin
    if is_present command:minio; then return; fi
    is_present command:micromamba || return
    say "Installing MinIO into $cache/minio"
    quietly micromamba create --yes --prefix "$cache/minio" --channel conda-forge minio-server
}

# Sets up the other people's programs that tests and the benchmark run. What needs a missing one says that it is skipped.
need_outside_programs() {
    need_peers || say "PyPaimon and pypaimon-rust are not available"
    need_java || say "Java Paimon is not available"
    need_minio || say "MinIO is not available: put minio or micromamba on the PATH"
}

build_folder() { [[ $1 == release ]] && echo build || echo "build-$1"; }

# configure PRESET [-DOPTION=VALUE]...: options stay on once a command has turned them on.
# A first build needs neither cmocka nor Python, and a newer compiler's new warnings do not stop it.
configure() {
    local preset=$1 folder
    folder=$(build_folder "$preset")
    shift
    if [[ ! -f $folder/build.ninja ]]; then
        quietly cmake --preset "$preset" -DCENOTE_WERROR="${CI:-OFF}" -DCENOTE_TESTS=OFF -DCENOTE_PYTHON=OFF "$@"
    elif (($#)); then
        quietly cmake -B "$folder" "$@"
    fi
}

# compile PRESET [TARGET]...
compile() {
    local folder
    folder=$(build_folder "$1")
    shift
    say "Building $folder/"
    if [[ -t 1 ]]; then ninja -C "$folder" -j "$jobs" "$@"; else quietly ninja -C "$folder" -j "$jobs" -k 0 "$@"; fi
}

# Runs a command on loopback alone where the system allows that. Elsewhere, whatever would start other people's
# programs is skipped, since those are only ever started through tools/loopback-only.
isolated() {
    if tools/loopback-only true; then tools/loopback-only "$@"; else "$@"; fi
}

# The same for a program with a sanitizer. Those of GCC 12 and 13 and of Clang 14 cannot start under the wide address
# randomisation of newer kernels.
sanitized() {
    if setarch --addr-no-randomize true 2>/dev/null; then set -- setarch --addr-no-randomize "$@"; fi
    isolated "$@"
}
