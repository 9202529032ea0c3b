# Check format, lint, compiler warnings, types and layering, of everything or of the files named
need_packages build python test lint
need_python
configure release -DCENOTE_WERROR=ON -DCENOTE_TESTS=ON -DCENOTE_PYTHON=ON

for path in "$@"; do [[ -e $path ]] || fail "$path does not exist (paths are relative to the top of the project)"; done
c_files=() c_sources=() python_files=() typed_files=()
while read -r file; do
    [[ -f $file ]] || continue
    case $file in *.c | *.h) c_files+=("$file") ;; esac
    case $file in *.c) c_sources+=("$file") ;; esac
    case $file in *.py | *.pyi) python_files+=("$file") ;; esac
    case $file in tests/*) ;; *.py | *.pyi) typed_files+=("$file") ;; esac
done < <(git ls-files --cached --others --exclude-standard -- "$@")
((${#c_files[@]} + ${#python_files[@]})) || fail "found no C or Python file to check"

failed=()
# check NAME COMMAND...: every check runs, so that one run shows all that is wrong.
check() {
    local name=$1
    shift
    say "$name"
    "$@" || failed+=("$name")
}

# Each file's findings are printed together, and only when there are some.
run_clang_tidy() {
    export -f quietly
    printf '%s\0' "$@" | xargs -0 -n 1 -P "$jobs" bash -c \
        'quietly clang-tidy --quiet -p build --extra-arg=-Wno-unknown-warning-option "$1"' clang-tidy
}

# Compiles the files, warnings being errors, and links nothing. The build has no rule for an example.
compile_sources() {
    local file targets=()
    for file in "$@"; do
        if grep -qF "$PWD/$file\"" build/compile_commands.json; then
            targets+=("$PWD/$file^")
        else
            cc -std=c11 -Wall -Wextra -Werror -Iinclude -fsyntax-only "$file" || return
        fi
    done
    ((${#targets[@]} == 0)) || compile release "${targets[@]}"
}

if ((${#c_files[@]})); then
    check clang-format clang-format --dry-run --Werror "${c_files[@]}"
    check layering "$venv/bin/python" tools/check_layers.py "${c_files[@]}"
fi
if ((${#c_sources[@]})); then
    check warnings compile_sources "${c_sources[@]}"
    check clang-tidy run_clang_tidy "${c_sources[@]}"
fi
if ((${#python_files[@]})); then
    check "ruff check" "$venv/bin/ruff" check --quiet "${python_files[@]}"
    check "ruff format" "$venv/bin/ruff" format --quiet --diff "${python_files[@]}"
fi
if ((${#typed_files[@]})); then
    check mypy "$venv/bin/mypy" --no-error-summary "${typed_files[@]}"
fi
((${#failed[@]} == 0)) || fail "these checks failed: $(printf '%s, ' "${failed[@]}" | sed 's/, $//')"
say "All checks passed"
