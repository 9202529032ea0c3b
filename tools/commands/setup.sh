# Install what the other commands need, or only the parts named: python, peers, java, minio
if (($# == 0)); then
    need_packages build python test lint
    need_python
    need_outside_programs
fi
for part in "$@"; do
    [[ $part =~ ^(python|peers|java|minio)$ ]] || fail "there is no part \"$part\": expected python, peers, java or minio"
    "need_$part"
done
